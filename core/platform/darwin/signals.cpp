// The signals are blocked, as on Linux, so that one which arrives while a holder replaces its image
// waits for the next image. kqueue records each attempt to deliver one, blocked or not.
#include "core/platform/signals.hpp"

#include "core/platform/darwin/kqueue.hpp"

#include <unistd.h>

namespace detach::os {
namespace {

bool is_pending(int number) {
  sigset_t pending;
  return sigpending(&pending) == 0 && sigismember(&pending, number) == 1;
}

} // namespace

Result<Signals> Signals::open(std::initializer_list<int> numbers) {
  auto queue = darwin::open_queue();
  sigset_t set;
  sigemptyset(&set);
  for (const int number : numbers) {
    sigaddset(&set, number);
    if (!queue ||
        !darwin::submit(queue.get(), {static_cast<uintptr_t>(number), EVFILT_SIGNAL, EV_ADD}))
      return fail_errno("cannot watch signals");
  }
  sigset_t blocked_before;
  sigprocmask(SIG_BLOCK, &set, &blocked_before);
  // The queue knows nothing of what came before it.
  for (const int number : numbers)
    if (is_pending(number))
      kill(getpid(), number);
  return Signals{std::move(queue), blocked_before};
}

std::optional<int> Signals::next() {
  std::array<darwin::Event, 1> room{};
  if (darwin::take_events(fd_.get(), room).empty())
    return std::nullopt;
  auto number = static_cast<int>(room.front().ident);
  // It is pending too, unless it is ignored, and would strike once it is no longer blocked.
  if (is_pending(number)) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    sigwait(&set, &number);
  }
  return number;
}

} // namespace detach::os
