#include "core/protocol/attach/redial.hpp"

#include "core/protocol/envelope.hpp"

#include <algorithm>

namespace detach {
namespace {

constexpr Duration try_time = 30s;

} // namespace

Duration next_pause(Duration last) {
  return std::clamp<Duration>(2 * last, 250ms, 5s);
}

bool is_passing(const Error& error) {
  return error.code == Code::disconnected || error.code == Code::timed_out;
}

void Redial::prepare(os::PollSet& poll) const {
  if (channel_)
    poll.watch(channel_.fd(), channel_.events());
  poll.wake_at(due_);
}

Result<std::optional<Channel>> Redial::advance(const os::PollSet& poll) {
  const auto is_attached = try_once(poll);
  if (is_attached)
    return *is_attached ? std::optional{std::move(channel_)} : std::nullopt;
  if (!is_passing(is_attached.error()))
    return Failure{is_attached.error()};
  channel_ = {};
  pause_ = next_pause(pause_);
  due_ = after(pause_);
  return std::nullopt;
}

Result<bool> Redial::try_once(const os::PollSet& poll) {
  if (is_due(due_) && channel_)
    return fail(Code::timed_out, "no answer");
  if (is_due(due_)) {
    auto dialled = way_.dial();
    if (!dialled)
      return fail(Code::disconnected, "{}", dialled.error().message);
    channel_ = std::move(*dialled);
    due_ = after(try_time);
    return false;
  }
  if (!channel_)
    return false;
  if (!channel_.flush())
    channel_.discard_unsent();
  if (poll.readable(channel_.fd()))
    TRY(channel_.receive());
  json::Parser parser;
  while (const auto line = TRY(channel_.next_line()))
    if (TRY(protocol::outcome_in(TRY(parser.parse(*line)))))
      return true;
  return false;
}

} // namespace detach
