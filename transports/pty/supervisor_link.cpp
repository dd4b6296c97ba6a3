#include "transports/pty/supervisor_link.hpp"

#include "core/base/json_fields.hpp"
#include "core/platform/own_process.hpp"

#include <unistd.h>

namespace detach::holder {
namespace {

constexpr Duration first_pause = 1s;
constexpr Duration longest_pause = 1min;
constexpr std::size_t backlog_bytes = limits::mib;

/// Spread out, so that most holders are linked again before their turn comes.
Duration pause_after_loss() {
  return 200ms + Duration{getpid() * 37 % 300};
}

/// A supervisor that has yet to link a thousand holders must not be slowed by their forks.
bool is_claimed(const Paths& paths) {
  const auto lock = os::try_lock(paths.daemon_lock());
  return !lock && lock.error().code == Code::refused;
}

} // namespace

SupervisorLink::SupervisorLink(Paths paths, Path session_folder)
    : paths_(std::move(paths)), session_folder_(std::move(session_folder)),
      restart_at_(after(first_pause)), restart_pause_(first_pause) {}

void SupervisorLink::adopt(Channel channel) {
  channel_ = std::move(channel);
  last_sent_.reset();
  departs_ = false;
  restart_at_.reset();
  restart_pause_ = first_pause;
}

bool SupervisorLink::publish(Observation observation) {
  if (channel_.unsent() > backlog_bytes && !observation.ending)
    return false;
  auto memo = std::exchange(observation.memo, {});
  const auto line = json::dump(observation);
  const auto before = std::exchange(last_sent_, std::hash<std::string>{}(line));
  observation.memo = std::move(memo);
  if (before != last_sent_)
    channel_.queue_line(before ? line : json::dump(observation));
  return true;
}

void SupervisorLink::prepare(os::PollSet& poll) const {
  if (channel_)
    poll.watch(channel_.fd(), channel_.events());
  poll.wake_at(restart_at_);
}

Words SupervisorLink::advance(const os::PollSet& poll) {
  Words commands;
  // The loss is acted on in the next turn if commands came first, since one may be a goodbye.
  if (channel_ && !exchange(poll, commands) && commands.empty()) {
    channel_ = {};
    if (!departs_)
      restart_at_ = after(pause_after_loss());
  }
  if (is_due(restart_at_))
    restart_supervisor();
  return commands;
}

Result<> SupervisorLink::exchange(const os::PollSet& poll, Words& commands) {
  if (!channel_.flush())
    channel_.discard_unsent();
  if (poll.readable(channel_.fd()))
    TRY(channel_.receive());
  while (const auto line = TRY(channel_.next_line()))
    commands.emplace_back(*line);
  return {};
}

Result<> SupervisorLink::start_supervisor(const StartDaemon& request) {
  return os::start_unadopted([&] { return start_daemon(request); });
}

void SupervisorLink::restart_supervisor() {
  // With its folder gone, the session has no supervisor to return to.
  if (!os::exists(session_folder_)) {
    restart_at_.reset();
    return;
  }
  if (!is_claimed(paths_))
    best_effort(start_supervisor({paths_, daemon_program_, Environment::current().entries()}));
  restart_at_ = after(restart_pause_);
  restart_pause_ = std::min(restart_pause_ * 2, longest_pause);
}

} // namespace detach::holder
