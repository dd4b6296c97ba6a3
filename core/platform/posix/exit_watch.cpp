#include "core/platform/exit_watch.hpp"

#include "core/platform/posix/native.hpp"
#include "core/platform/process_table.hpp"

namespace detach::os {

Result<> signal_through(const Fd& process, int signal) {
  if (!native::signal_by_descriptor(process, signal))
    return fail_errno("cannot signal through a descriptor");
  return {};
}

bool ExitWatch::has_ended() const {
  return handle_ ? wait_for(handle_.get(), POLLIN, Clock::now()) : !is_alive(id_);
}

void ExitWatch::prepare(PollSet& poll) const {
  if (handle_)
    poll.watch(handle_.get(), POLLIN);
  else
    poll.wake_at(after(has_ended() ? 0ms : interval));
}

bool ExitWatch::wait(Deadline deadline) const {
  while (!has_ended()) {
    if (is_due(deadline))
      return false;
    PollSet poll;
    prepare(poll);
    poll.wake_at(deadline);
    poll.wait();
  }
  return true;
}

std::optional<int> ExitWatch::exit_status() const {
  return exit_status_of(id_, handle_.get());
}

} // namespace detach::os
