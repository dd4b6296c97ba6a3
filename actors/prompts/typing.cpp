#include "actors/prompts/typing.hpp"

#include "core/base/json_fields.hpp"
#include "providers/catalog.hpp"
#include "transports/transport.hpp"

namespace detach {
namespace {

/// A holder needs a moment to come up, or to put its socket back.
constexpr int connect_attempts = 150;
constexpr Duration connect_pause = 20ms;

} // namespace

Failure holder_is_silent(const SessionFacts& facts) {
  return fail(Code::timed_out, "no answer in {}; the holder of {} may be stopped",
              format_duration(holder_patience), facts.meta().session_name);
}

Duration pause_before_enter(const SessionFacts& facts) {
  const auto* agent = find_agent(facts.agent.program);
  return agent != nullptr ? agent->pause_before_enter : 0ms;
}

Typing::Typing(Scope& scope, const Paths& paths, const SessionFacts& facts, std::string request,
               Ports ports)
    : scope_(scope), paths_(paths), facts_(facts), request_(std::move(request)),
      ports_(std::move(ports)) {
  connect(1);
}

void Typing::connect(int attempt) {
  const auto& meta = facts_.meta();
  const auto& transport = transport_named(meta.transport);
  auto connected = transport.connect(paths_, meta.session_name);
  if (connected) {
    channel_ = std::move(*connected);
    channel_.queue_line(std::exchange(request_, {}));
    await_word();
    pump();
    return;
  }
  if (facts_.stored.run)
    transport.revive(*facts_.stored.run);
  next_ = scope_.after(connect_pause, [this, attempt, error = connected.error()] {
    if (!facts_.is_running())
      finish(fail(Code::ended, "{} has ended", facts_.meta().session_name));
    else if (attempt == connect_attempts)
      finish(fail(Code::failed, "cannot reach the holder of {}: {}", facts_.meta().session_name,
                  error.message));
    else
      connect(attempt + 1);
  });
}

void Typing::await_word() {
  patience_ = scope_.after(holder_patience, [this] { finish(holder_is_silent(facts_)); });
}

void Typing::pump() {
  // After a failed write, the holder's reason may still be there to read.
  if (!channel_.flush())
    channel_.discard_unsent();
  next_ = scope_.when_ready(channel_.fd(), channel_.events(), [this] {
    const auto outcome = receive();
    if (!outcome && outcome.error().code == Code::disconnected)
      finish(
          fail(Code::ended, "{} ended while the text was being typed", facts_.meta().session_name));
    else if (!outcome)
      finish(Failure{outcome.error()});
    else if (*outcome)
      finish(**outcome);
    else
      pump();
  });
}

Result<std::optional<holder::Submitted>> Typing::receive() {
  TRY(channel_.receive());
  json::Parser parser;
  while (const auto line = TRY(channel_.next_line())) {
    if (const auto body = TRY(protocol::outcome_in(TRY(parser.parse(*line)))))
      return TRY(json::decode<holder::Submitted>(*body));
    await_word();
    ports_.progress();
  }
  return std::nullopt;
}

void Typing::finish(Result<holder::Submitted> outcome) const {
  const auto done = ports_.done;
  done(std::move(outcome));
}

} // namespace detach
