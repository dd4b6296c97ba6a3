#include "core/platform/own_process.hpp"

#include <malloc.h>
#include <sys/prctl.h>

namespace detach::os {

void set_own_name(const char* name) {
  prctl(PR_SET_NAME, name);
}

void limit_heaps() {
  mallopt(M_ARENA_MAX, 2);
}

void trim_heap() {
  malloc_trim(0);
}

} // namespace detach::os
