#include "core/platform/signals.hpp"

#include <sys/signalfd.h>
#include <unistd.h>

namespace detach::os {

Result<Signals> Signals::open(std::initializer_list<int> numbers) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : numbers)
    sigaddset(&set, number);
  Fd fd{signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK)};
  if (!fd)
    return fail_errno("cannot watch signals");
  sigset_t blocked_before;
  sigprocmask(SIG_BLOCK, &set, &blocked_before);
  return Signals{std::move(fd), blocked_before};
}

std::optional<int> Signals::next() {
  signalfd_siginfo info{};
  if (read(fd_.get(), &info, sizeof info) != sizeof info)
    return std::nullopt;
  return static_cast<int>(info.ssi_signo);
}

} // namespace detach::os
