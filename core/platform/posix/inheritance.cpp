#include "core/platform/inheritance.hpp"

#include "core/platform/posix/native.hpp"
#include "core/platform/pty.hpp"

#include <sys/resource.h>
#include <unistd.h>

namespace detach::os {

Inheritance current_inheritance() {
  const auto mask = umask(0);
  umask(mask);
  Inheritance inheritance{.umask = static_cast<int>(mask),
                          .limits = current_limits(),
                          .niceness = getpriority(PRIO_PROCESS, 0),
                          .pixels = terminal_pixels(STDOUT_FILENO)};
  native::read_confinement(inheritance);
  return inheritance;
}

void inherit(const Inheritance& inheritance) {
  umask(inheritance.umask);
  if (inheritance.niceness)
    setpriority(PRIO_PROCESS, 0, *inheritance.niceness);
  native::confine(inheritance);
  apply_limits(inheritance.limits);
}

} // namespace detach::os
