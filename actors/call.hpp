// A client's request on its way through the actors, with the way back to its connection.
#pragma once

#include "core/protocol/channel.hpp"
#include "core/protocol/envelope.hpp"

#include <functional>

namespace detach {

class Call {
public:
  /// Callable from any thread.
  struct Ports {
    std::function<void(std::string line, bool is_last)> write;
    std::function<void(std::shared_ptr<Channel> holder)> hand_over;
    std::function<bool()> is_abandoned;
  };

  /// If all copies are dropped unanswered, as when an actor fails, the client is told so.
  Call(std::string op, std::string request, Ports ports);
  /// A request of the supervisor's own, of whose answer only an error is heard.
  template <class Request>
  static Call internal(const Request& request, std::function<void(const Error&)> on_error = {}) {
    return {std::string{Request::op}, protocol::request_body(request).dump(),
            internal_ports(std::move(on_error))};
  }

  std::string_view op() const;
  template <class Request>
  Result<Request> as() const {
    return within("bad request", json::parse<Request>(request()));
  }

  /// Sends whole lines, ahead of the outcome.
  void write(std::string lines) const;
  template <class Body = protocol::Nothing>
  void succeed(const Body& body = {}) const {
    finish(protocol::ok_line(body));
  }
  void fail(const Error& error) const { finish(protocol::error_line(error)); }
  void fail(const Failure& failure) const { fail(failure.error()); }
  /// Fails the call unless `outcome` is a success, and says whether it was.
  template <class T>
  bool check(const Result<T>& outcome) const {
    if (!outcome)
      fail(outcome.error());
    return outcome.has_value();
  }
  /// Gives the client's connection, with its request, to a holder.
  void hand_over(Channel holder) const;
  /// It has its outcome, or its client has gone.
  bool is_over() const;

private:
  static Ports internal_ports(std::function<void(const Error&)> on_error);
  const std::string& request() const;
  void finish(std::string outcome) const;

  struct State;
  std::shared_ptr<State> state_;
};

} // namespace detach
