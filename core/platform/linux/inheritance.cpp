#include "core/platform/inheritance.hpp"

#include "core/platform/posix/native.hpp"

#include <sched.h>
#include <sys/prctl.h>

namespace detach::os {
namespace {

std::vector<int> allowed_cpus() {
  std::vector<int> cpus;
  if (cpu_set_t set{}; sched_getaffinity(0, sizeof set, &set) == 0)
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu)
      if (CPU_ISSET(cpu, &set))
        cpus.push_back(cpu);
  return cpus;
}

/// The kernel refuses a set without a usable CPU, and the present one then stays.
void allow_cpus(const std::vector<int>& cpus) {
  cpu_set_t set{};
  for (const int cpu : cpus)
    if (cpu >= 0 && cpu < CPU_SETSIZE)
      CPU_SET(cpu, &set);
  sched_setaffinity(0, sizeof set, &set);
}

} // namespace

void native::read_confinement(Inheritance& inheritance) {
  inheritance.cpus = allowed_cpus();
  inheritance.no_new_privileges = prctl(PR_GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L) == 1;
}

void native::confine(const Inheritance& inheritance) {
  allow_cpus(inheritance.cpus);
  if (inheritance.no_new_privileges)
    prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
}

} // namespace detach::os
