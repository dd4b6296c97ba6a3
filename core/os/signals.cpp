#include "core/os/signals.hpp"

#include <csignal>

#include <sys/signalfd.h>
#include <unistd.h>

namespace detach::os {

Result<Signals> Signals::open(std::initializer_list<int> numbers) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : numbers)
    sigaddset(&set, number);
  sigprocmask(SIG_BLOCK, &set, nullptr);
  Fd fd{signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK)};
  if (!fd)
    return fail_errno("cannot watch signals");
  return Signals{std::move(fd)};
}

std::optional<int> Signals::next() {
  signalfd_siginfo info{};
  if (read(fd_.get(), &info, sizeof info) != sizeof info)
    return std::nullopt;
  return static_cast<int>(info.ssi_signo);
}

} // namespace detach::os
