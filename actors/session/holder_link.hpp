// The supervisor's side of its link to one holder.
#pragma once

#include "actors/runtime/scope.hpp"
#include "core/protocol/envelope.hpp"
#include "transports/transport.hpp"

namespace detach {

class HolderLink {
public:
  HolderLink(Scope& scope, const Paths& paths, std::function<void(holder::Observation)> observe)
      : scope_(scope), paths_(paths), observe_(std::move(observe)) {}

  /// Links to that run's holder, and keeps trying for as long as it lives.
  void open(const Meta& meta, const Run& run);
  void close();
  bool is_wanted() const { return run_.has_value(); }
  /// A new connection for one request. A holder that cannot be reached is asked to mend that.
  Result<Channel> reach() const;
  /// Lets a holder that was stopped go on.
  void revive() const;

  /// A command waits for the link if that is down.
  template <class Command>
  void send(const Command& command) {
    commands_.push_back(protocol::request_body(command).dump());
    pump();
  }

  /// For a command that holds until the next of its kind. It is sent again on each new link, since
  /// a holder that crashes loses what it was told and what it had not read.
  template <class Command>
  void declare(const Command& command) {
    const auto& line = standing_[Command::op] = protocol::request_body(command).dump();
    if (established_)
      commands_.push_back(line);
    pump();
  }

private:
  void connect();
  void retry();
  void pump();
  Result<> receive();

  Scope& scope_;
  const Paths& paths_;
  std::function<void(holder::Observation)> observe_;
  const Transport* transport_ = nullptr;
  std::string identifier_;
  std::optional<Run> run_;
  Words commands_;
  /// The last that was declared of each kind.
  std::map<std::string_view, std::string> standing_;
  /// The holder reads a connection's request by itself, so commands wait for its first word.
  bool established_ = false;
  Duration pause_{};
  Channel channel_;
  Subscription next_;
  /// What `next_` waits for on the channel.
  short awaited_events_ = 0;
};

} // namespace detach
