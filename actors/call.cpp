#include "actors/call.hpp"

#include <atomic>

namespace detach {

struct Call::State {
  std::string op;
  std::string request;
  Ports ports;
  std::atomic<bool> answered = false;

  State(std::string op, std::string request, Ports ports)
      : op(std::move(op)), request(std::move(request)), ports(std::move(ports)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (!answered)
      ports.write(protocol::error_line(Error{Code::disconnected, "the request was dropped"}), true);
  }
};

Call::Call(std::string op, std::string request, Ports ports)
    : state_(std::make_shared<State>(std::move(op), std::move(request), std::move(ports))) {}

Call::Ports Call::internal_ports(std::function<void(const Error&)> on_error) {
  const auto write = [on_error = std::move(on_error)](const std::string& line, bool) {
    json::Parser parser;
    const auto error = json::decode<Error>(parser.parse(line).value_or(json::View{})["error"]);
    if (error && on_error)
      on_error(*error);
  };
  return {write, {}, [] { return false; }};
}

std::string_view Call::op() const {
  return state_->op;
}

const std::string& Call::request() const {
  return state_->request;
}

void Call::write(std::string lines) const {
  if (!state_->answered && !lines.empty())
    state_->ports.write(std::move(lines), false);
}

void Call::finish(std::string outcome) const {
  if (!state_->answered.exchange(true))
    state_->ports.write(std::move(outcome), true);
}

void Call::hand_over(Channel holder) const {
  holder.queue_line(request());
  if (!state_->answered.exchange(true))
    state_->ports.hand_over(std::make_shared<Channel>(std::move(holder)));
}

bool Call::is_over() const {
  return state_->answered || state_->ports.is_abandoned();
}

} // namespace detach
