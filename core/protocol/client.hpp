// The blocking side of the protocol, for commands.
#pragma once

#include "core/protocol/channel.hpp"
#include "core/protocol/envelope.hpp"
#include "core/protocol/requests.hpp"
#include "core/store/paths.hpp"

#include <functional>

namespace detach {

struct CallOptions {
  /// How long the other side may be silent; empty for ever.
  std::optional<Duration> patience = 30s;
  /// Asking twice does no harm, so a connection that breaks is made again.
  bool repeatable = false;
  std::function<Result<>(json::View)> on_item;
};

/// The way to a supervisor on another machine.
struct Route {
  std::string host;
  /// `afresh` after a connection that closed without a greeting.
  std::function<Result<os::Fd>(bool afresh)> connect;
};

class Client {
public:
  /// With `socket` or `route`, that is used and no supervisor is started here.
  Client(Paths paths, std::optional<Path> socket, std::optional<Route> route = {})
      : paths_(std::move(paths)), socket_(std::move(socket)), route_(std::move(route)) {}

  /// Sends a request and returns the body of its outcome, which lasts until the next call.
  template <class Request>
  Result<json::View> call(const Request& request, const CallOptions& options = {}) {
    return exchange(protocol::request_body(request).dump(), options);
  }

  template <class Request>
  Result<json::View> call(const protocol::Selector& session, const Request& request,
                          const CallOptions& options = {}) {
    auto body = protocol::request_body(request);
    protocol::Selector::fields(session, [&](std::string_view key, const auto& member) {
      body.set(key, json::encode(member));
    });
    return exchange(body.dump(), options);
  }

  /// Has the other side begin on a request that is safe to repeat. The next `call`, if it is of the
  /// same request, collects the outcome.
  template <class Request>
  void send_ahead(const Request& request) {
    if (auto body = protocol::request_body(request).dump(); reach(body))
      sent_ahead_ = std::move(body);
  }

  /// A client of the same supervisor, for another thread or a second request.
  Client another() const { return {paths_, socket_, route_}; }
  /// A new connection on which nothing has been said, for a caller that must not block.
  Result<os::Fd> connect() const;
  /// Greets a running supervisor, without starting one on this machine.
  Result<protocol::Hello> greet();
  /// How many connections have got that far.
  int greetings() const { return greetings_; }
  /// It was given a socket or a route, so there may be a network in between.
  bool may_be_far() const { return socket_ || route_; }
  /// Something other than the supervisor itself listens on the socket that it was given.
  Result<bool> is_forwarded() const;
  /// The last call's connection, with whatever has followed the outcome.
  Channel take_channel() { return std::move(channel_); }
  Path socket() const { return socket_.value_or(paths_.daemon_socket()); }
  const Paths& paths() const { return paths_; }

private:
  Result<json::View> exchange(const std::string& request, const CallOptions& options);
  /// Connects until it is greeted. Only a request that is safe to repeat may be sent `along`.
  Result<protocol::Hello> reach(std::optional<std::string_view> along);
  Result<json::View> await_outcome(const CallOptions& options, bool& may_repeat);
  Failure no_answer() const;
  Result<protocol::Hello> open(os::Fd connection, std::optional<std::string_view> request);
  Result<std::string_view> read_line(std::optional<Duration> patience);

  Paths paths_;
  std::optional<Path> socket_;
  std::optional<Route> route_;
  int greetings_ = 0;
  std::string sent_ahead_;
  Channel channel_;
  json::Parser parser_;
};

} // namespace detach
