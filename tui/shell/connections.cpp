#include "tui/shell/connections.hpp"

namespace detach::tui {

bool Connections::dial(Calls& calls) {
  std::erase_if(exchanges_, [](const Exchange& exchange) { return exchange.call.expired(); });
  bool has_failure = false;
  for (const auto& wanted : calls.take_new()) {
    const auto call = wanted.lock();
    if (!call)
      continue;
    auto connection = call->command.empty() ? outside_.connect(call->host)
                                            : outside_.run(call->host, call->command);
    if (!connection) {
      call->on_outcome(Failure{connection.error()});
      has_failure = true;
      continue;
    }
    exchanges_.push_back({call, Channel{std::move(*connection)}});
    if (!call->command.empty())
      continue;
    auto& channel = exchanges_.back().channel;
    channel.queue_line(json::dump(protocol::Hello{}));
    channel.queue_line(call->request);
    best_effort(channel.flush());
  }
  return has_failure;
}

void Connections::prepare(os::PollSet& poll) const {
  for (const auto& exchange : exchanges_)
    poll.watch(exchange.channel.fd(), exchange.channel.events());
}

void Connections::serve(const os::PollSet& poll) {
  for (auto& exchange : exchanges_) {
    // A peer that refuses a request stops reading it, and its reason is still to be read.
    if (!exchange.channel.flush())
      exchange.channel.discard_unsent();
    if (!poll.readable(exchange.channel.fd()))
      continue;
    const auto outcome = read(exchange);
    if (outcome && !*outcome)
      continue;
    if (const auto call = std::exchange(exchange.call, {}).lock())
      call->on_outcome(outcome ? Result<json::View>{**outcome} : Failure{outcome.error()});
  }
}

Result<std::optional<json::View>> Connections::read(Exchange& exchange) {
  if (!exchange.channel.receive(limits::mib))
    return exchange.complaint.empty()
               ? fail(Code::disconnected, "the connection closed without an answer")
               : fail(Code::failed, "{}", exchange.complaint);
  while (const auto line = TRY(exchange.channel.next_line())) {
    const auto call = exchange.call.lock();
    if (!call)
      break;
    if (!call->command.empty()) {
      if (line->starts_with('{'))
        return TRY(parser_.parse(*line));
      exchange.complaint = line->substr(line->starts_with("detach: ") ? line->find(' ') + 1 : 0);
      continue;
    }
    if (!std::exchange(exchange.is_greeted, true)) {
      TRY(protocol::parse_hello(*line));
      continue;
    }
    const auto message = TRY(parser_.parse(*line));
    if (const auto body = TRY(protocol::outcome_in(message)))
      return *body;
    if (const auto item = message["item"]; !item.is_null() && call->on_item)
      TRY(call->on_item(item));
  }
  return std::nullopt;
}

} // namespace detach::tui
