// libFuzzer's entry point, for the target that DETACH_FUZZ_TARGET names.
#include "tests/fuzz/targets.hpp"

#include <algorithm>
#include <cstdlib>

// NOLINTNEXTLINE(misc-use-internal-linkage): libFuzzer calls it.
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t count) {
  using namespace detach::fuzz;
  static const auto target =
      std::ranges::find(targets(), std::getenv("DETACH_FUZZ_TARGET"), &Target::name);
  target->run({bytes, count});
  return 0;
}
