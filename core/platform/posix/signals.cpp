#include "core/platform/signals.hpp"

namespace detach::os {

Signals::~Signals() {
  if (!fd_)
    return;
  while (next())
    ;
  sigprocmask(SIG_SETMASK, &blocked_before_, nullptr);
}

} // namespace detach::os
