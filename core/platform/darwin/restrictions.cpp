#include "core/platform/restrictions.hpp"

#include "core/platform/posix/native.hpp"

#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/sysctl.h>

namespace detach::os {
namespace {

/// libSystem exports sandbox_check, but no public header declares it.
bool is_sandboxed(int pid) {
  using Check = int (*)(pid_t, const char*, int, ...);
  static const auto check = reinterpret_cast<Check>(dlsym(RTLD_DEFAULT, "sandbox_check"));
  return check != nullptr && check(pid, nullptr, 0) == 1;
}

} // namespace

/// Without limits: no call gives another process's.
std::optional<Restrictions> restrictions_of(int pid) {
  errno = 0;
  const int niceness = getpriority(PRIO_PROCESS, pid);
  if (errno != 0)
    return std::nullopt;
  return Restrictions{.niceness = niceness, .filters_system_calls = is_sandboxed(pid)};
}

void lift_restrictions() {
  for (const int resource : {RLIMIT_CPU, RLIMIT_FSIZE, RLIMIT_DATA, RLIMIT_AS, RLIMIT_NPROC})
    apply_limits({{.resource = resource}});
  // The hard limit on descriptors is "unlimited", which the soft one, 256 at first, may not be.
  int most = 0;
  if (auto size = sizeof most; sysctlbyname("kern.maxfilesperproc", &most, &size, nullptr, 0) == 0)
    apply_limits({{.resource = RLIMIT_NOFILE, .soft = most}});
  if (getpriority(PRIO_PROCESS, 0) > 0)
    setpriority(PRIO_PROCESS, 0, 0);
}

// macOS has neither CPU sets nor no_new_privs, so no caller on it has them to pass on.
void native::read_confinement(Inheritance& /*inheritance*/) {}
void native::confine(const Inheritance& /*inheritance*/) {}

} // namespace detach::os
