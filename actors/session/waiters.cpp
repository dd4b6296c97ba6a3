#include "actors/session/waiters.hpp"

#include <algorithm>

namespace detach {
namespace {

constexpr std::size_t most_receipts = 32;

std::optional<Time> deadline_in(std::optional<Duration> timeout) {
  if (!timeout)
    return std::nullopt;
  return now() + std::clamp(*timeout, 0ms, longest_duration);
}

bool has_passed(std::optional<Time> deadline) {
  return deadline && *deadline <= now();
}

} // namespace

Result<> Waiters::await_state(const Call& call) {
  const auto request = TRY(call.as<protocol::AwaitState>());
  StateWaiter waiter{call, {}, deadline_in(request.timeout)};
  for (const auto& word : request.states)
    waiter.states.push_back(TRY(protocol::parse_state(word)));
  if (waiter.states.empty())
    return fail(Code::invalid, "no state to wait for was given");
  state_waiters_.push_back(std::move(waiter));
  return {};
}

Result<> Waiters::ask(const Call& call) {
  auto request = TRY(call.as<protocol::Ask>());
  if (request.ticket && request.again && TRY(rejoin(call, request)))
    return {};
  auto ask = TRY(Asking::create(std::move(request.prompt)));
  asks_.emplace_back(call, std::move(ask), deadline_in(request.timeout), request.ticket);
  return {};
}

Result<bool> Waiters::rejoin(const Call& call, const protocol::Ask& request) {
  if (const auto asker = std::ranges::find(asks_, request.ticket, &Asker::ticket);
      asker != asks_.end()) {
    asker->call = call;
    return true;
  }
  const auto receipt = std::ranges::find(receipts_, *request.ticket, &Receipt::ticket);
  if (receipt == receipts_.end())
    return fail(Code::failed, "the connection broke, and whether the prompt was submitted is not "
                              "known; see 'detach read' before you ask again");
  if (!receipt->outcome) {
    receipts_.erase(receipt);
    return false;
  }
  call.succeed(TRY(*receipt->outcome));
  return true;
}

void Waiters::keep_receipt(const Asker& asker, std::optional<Result<protocol::Answer>> outcome) {
  if (asker.ticket)
    receipts_.emplace_back(*asker.ticket, std::move(outcome));
  if (receipts_.size() > most_receipts)
    receipts_.pop_front();
}

bool Waiters::advance_asks(const SessionFacts& facts, const Activity& activity,
                           const ScreenRules& rules, HolderLink& link) {
  asks_.remove_if([&](Asker& asker) {
    if (has_passed(asker.deadline)) {
      asker.deadline.reset();
      const auto late = fail(Code::timed_out, "no reply in time; the prompt was {}submitted",
                             asker.ask.is_submitted() ? "" : "not ");
      asker.call.fail(late);
      keep_receipt(asker, late);
      asker.ticket.reset();
    }
    const bool may_return = asker.ticket && asker.ask.is_submitted();
    if (!asker.call.is_over() || asker.ask.is_in_flight() || may_return)
      return false;
    keep_receipt(asker, std::nullopt);
    return true;
  });

  bool taken = false;
  for (ask_wakes_at_.reset(); !asks_.empty(); asks_.pop_front()) {
    auto& first = asks_.front();
    auto step = first.ask.advance(facts, activity, rules, now());
    if (step.look)
      link.send(*step.look);
    if (step.type)
      link.send(*step.type);
    ask_wakes_at_ = step.wake_at;
    if (!step.outcome)
      break;
    taken |= *step.outcome && (*step.outcome)->submitted && !first.call.is_over();
    keep_receipt(first, step.outcome);
    outcomes_.emplace_back(first.call, std::move(*step.outcome));
  }
  return taken;
}

void Waiters::deliver(const SessionFacts& facts, const Activity& activity) {
  for (const auto& [call, outcome] : std::exchange(outcomes_, {}))
    if (call.check(outcome))
      call.succeed(*outcome);

  const auto& name = facts.meta().session_name;
  state_waiters_.remove_if([&](const StateWaiter& waiter) {
    if (std::ranges::find(waiter.states, activity.state) != waiter.states.end())
      waiter.call.succeed(protocol::StateReport{activity.state});
    else if (!facts.is_running() && !facts.is_parked())
      waiter.call.fail(fail(Code::ended, "{} has ended; its state is done", name));
    else if (has_passed(waiter.deadline))
      waiter.call.fail(
          fail(Code::timed_out, "timed out; {} is still {}", name, name_of(activity.state)));
    return waiter.call.is_over();
  });
}

std::optional<Time> Waiters::wake_at() const {
  auto first = ask_wakes_at_;
  for (const auto& waiter : state_waiters_)
    first = earliest(first, waiter.deadline);
  for (const auto& asker : asks_)
    first = earliest(first, asker.deadline);
  return first;
}

} // namespace detach
