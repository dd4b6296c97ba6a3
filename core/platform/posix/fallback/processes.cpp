// What a system without pidfds and subreapers does not do. `abilities` tells the callers.
#include "core/platform/own_process.hpp"
#include "core/platform/posix/native.hpp"
#include "core/platform/process_table.hpp"

namespace detach::os {

void adopt_orphans() {}

Result<> start_unadopted(const std::function<Result<>()>& start) {
  return start();
}

int newest_pid() {
  return 0;
}

bool native::signal_by_descriptor(const Fd& /*process*/, int /*signal*/) {
  errno = ENOTSUP;
  return false;
}

} // namespace detach::os
