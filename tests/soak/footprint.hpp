// What a process holds, to see whether anything piles up in it.
#pragma once

#include <cstddef>

namespace detach::test {

struct Footprint {
  int pid = 0;
  std::size_t descriptors = 0;
  int resident_kib = 0;
};

Footprint footprint_of(int pid);
/// It has no zombie child, and hardly more descriptors than `before`.
void check_nothing_left_open(int pid, const Footprint& before);
/// That, and hardly more memory.
void check_no_growth(int pid, const Footprint& before);

} // namespace detach::test
