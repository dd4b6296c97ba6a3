#include "tests/fuzz/targets.hpp"
#include "tests/support/values.hpp"

namespace detach::test {
namespace {

TEST_CASE("every seed, and every input that once broke a parser, passes") {
  for (const auto& target : fuzz::targets()) {
    const auto inputs =
        os::list_folder(Path{DETACH_SOURCE_DIR} / "tests/fuzz/inputs" / target.name);
    CHECK_FALSE(inputs.empty());
    for (const auto& input : inputs) {
      INFO(input.native());
      target.run(contents(input));
    }
  }
}

} // namespace
} // namespace detach::test
