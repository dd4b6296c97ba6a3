// A session's link to its pane, for a transport that has panes. For any other it does nothing.
#pragma once

#include "actors/runtime/scope.hpp"
#include "transports/multiplexer.hpp"

namespace detach {

class PaneLink {
public:
  struct Ports {
    std::function<void(PaneFacts)> found;
    /// The server's socket is missing, and a holder could have it made again.
    Task mend;
  };

  PaneLink(Scope& scope, const Paths& paths, Ports ports)
      : scope_(scope), paths_(paths), ports_(std::move(ports)) {}

  /// Follows the pane of that run.
  void open(const Meta& meta, const Config& config);
  explicit operator bool() const { return multiplexer_ != nullptr; }

  void configure(const Config& config) const;
  void show(const Record& record) const;
  /// Runs `then` once the pane has been looked at again.
  void recheck(Task then);
  /// Ends the pane of a run that is over.
  void remove(Task then);
  void kick(Task then);
  /// Gives a connection that takes one attach request, as a holder's would.
  void open_viewer(const Run& run, std::function<void(Result<Channel>)> then);

private:
  /// A callback for the multiplexer's thread. `then` runs in the actor, once, and also if the
  /// server never answers.
  Multiplexer::Done back_in_actor(Task then);

  Scope& scope_;
  const Paths& paths_;
  Ports ports_;
  Multiplexer* multiplexer_ = nullptr;
  std::string identifier_;
  std::string run_token_;
  Subscription pane_;
  Subscription socket_;
};

} // namespace detach
