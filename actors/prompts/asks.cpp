// The line of `ask`s. `Asking` decides each step of the first, and this carries them out.
#include "actors/prompts/prompts.hpp"

namespace detach {
namespace {

constexpr std::size_t most_receipts = 32;

} // namespace

Result<> Prompts::handle(msg::Ask call, const Reply<protocol::Answer>& reply) {
  const auto& wanted = call.request;
  if (!wanted.ticket || !wanted.again || !TRY(rejoin(call, reply))) {
    auto ask = TRY(Asking::create(std::move(call.request.prompt)));
    attend(asks_.emplace_back(std::move(ask), wanted.ticket), call, reply);
  }
  advance();
  return {};
}

Result<bool> Prompts::rejoin(const msg::Ask& call, const Reply<protocol::Answer>& reply) {
  const auto& wanted = call.request;
  if (const auto asker = std::ranges::find(asks_, wanted.ticket, &Asker::ticket);
      asker != asks_.end()) {
    attend(*asker, call, reply);
    return true;
  }
  if (const auto receipt = std::ranges::find(receipts_, *wanted.ticket, &Receipt::ticket);
      receipt != receipts_.end()) {
    if (receipt->outcome)
      reply(*receipt->outcome);
    return receipt->outcome.has_value();
  }
  // It came to an earlier supervisor, which told the holder before it typed anything.
  const auto& facts = scene_.facts;
  const auto noted = std::ranges::find(facts.memo.tickets, *wanted.ticket, &AskTicket::ticket);
  if (noted == facts.memo.tickets.end()) {
    const auto& since = facts.memo.tickets_since;
    if (wanted.waited && since && *since <= now() - *wanted.waited)
      return false;
    return fail(Code::failed, "the connection broke, and whether the prompt was submitted is not "
                              "known; see 'detach read' before you ask again");
  }
  if (!facts.observed.may_have_prompted_since(noted->submitted_at))
    return false;
  auto ask = TRY(Asking::create(wanted.prompt));
  ask.assume_submitted(noted->submitted_at);
  attend(asks_.emplace_front(std::move(ask), wanted.ticket), call, reply);
  return true;
}

void Prompts::attend(Asker& asker, const msg::Ask& call, const Reply<protocol::Answer>& reply) {
  asker.reply = reply;
  asker.hang_up = when_down(untyped(call.client), [this, &asker] {
    asker.reply.reset();
    advance();
  });
  if (const auto timeout = call.request.timeout; timeout && !asker.timeout)
    asker.timeout = scope_.after(std::clamp(*timeout, 0ms, longest_duration), [this, &asker] {
      conclude(asker, Failure{protocol::ask_timed_out(asker.ask.is_submitted())});
      advance();
    });
}

void Prompts::conclude(Asker& asker, const std::optional<Result<protocol::Answer>>& outcome) {
  if (const auto ticket = std::exchange(asker.ticket, {}))
    receipts_.emplace_back(*ticket, outcome);
  if (receipts_.size() > most_receipts)
    receipts_.pop_front();
  if (const auto reply = std::exchange(asker.reply, {}); reply && outcome)
    (*reply)(*outcome);
}

void Prompts::follow_clock() {
  const auto lead =
      now().time_since_epoch() - std::chrono::floor<Duration>(Clock::now().time_since_epoch());
  if (const auto jump = lead - std::exchange(clock_lead_, lead).value_or(lead); abs(jump) > 1s)
    for (auto& asker : asks_)
      asker.ask.shift(jump);
}

void Prompts::advance_asks() {
  follow_clock();
  asks_.remove_if([this](Asker& asker) {
    const bool may_return = asker.ticket && asker.ask.is_submitted();
    if (asker.reply || asker.ask.is_in_flight() || may_return)
      return false;
    conclude(asker, std::nullopt);
    return true;
  });
  for (; !asks_.empty(); asks_.pop_front()) {
    auto& first = asks_.front();
    const auto step = first.ask.advance(scene_.facts, scene_.activity, *scene_.rules, now());
    if (step.look)
      look(step.look->number);
    if (step.submit)
      submit(first, *step.submit);
    alarm_.set(step.wake_at);
    if (!step.outcome)
      return;
    conclude(first, step.outcome);
  }
}

void Prompts::look(int number) {
  send(session_, msg::Look{number});
  look_.emplace(number, scope_.after(holder_patience, [this, number] {
    // A queue has nobody to give up to, and asks again.
    queue_.is_holder_silent = true;
    if (queue_.told && (queue_.told->count > 0 || queue_.told->is_busy))
      scope_.soon([this, number] { look(number); });
    for (auto& asker : asks_)
      if (!asker.ask.is_submitted())
        conclude(asker, holder_is_silent(scene_.facts));
    advance();
  }));
}

void Prompts::submit(Asker& asker, const std::string& text) {
  const auto go = [this, &asker, text] {
    type({.text = text}, {[] {},
                          [this, &asker, text](const Result<holder::Submitted>& typed) {
                            if (typed)
                              asker.ask.take(*typed, text.empty());
                            else if (typed.error().code == Code::incompatible)
                              submit(asker, text);
                            else
                              asker.ask.give_up(typed.error());
                          }});
  };
  if (!asker.ticket || text.empty()) {
    go();
    return;
  }
  is_typing_ = true;
  request(session_, msg::NoteTicket{{*asker.ticket, *asker.ask.submitted_at()}}, prompt_answer_time,
          [this, &asker, go](const Result<>& noted) {
            is_typing_ = false;
            if (noted)
              go();
            else
              asker.ask.give_up(noted.error());
            advance();
          });
}

} // namespace detach
