// What macOS's KERN_PROCARGS2 gives, laid out by hand.
#include "core/platform/start_block.hpp"
#include "tests/support/values.hpp"

#include <cstring>

namespace detach::test {
namespace {

std::string block_of(int count, std::string program, const Words& strings) {
  std::string bytes(sizeof count, '\0');
  std::memcpy(bytes.data(), &count, sizeof count);
  program.resize((program.size() / 8 + 1) * 8);
  bytes += program;
  for (const auto& string : strings)
    bytes += string + '\0';
  return bytes;
}

TEST_CASE("arguments and variables are told apart, however the path is padded") {
  for (std::string program = "/a"; program.size() < 20; program += 'b') {
    const auto block = os::parse_start_block(
        block_of(4, program, {"", "A=argument", "", "two words", "B=1", "C=x=y", "", "pfz=0x1"}));
    CHECK(block.program == program);
    CHECK(block.arguments == Words{"", "A=argument", "", "two words"});
    CHECK(block.environment == Words{"B=1", "C=x=y"});
  }
}

TEST_CASE("a restricted program shows its arguments and no environment") {
  const auto block = os::parse_start_block(block_of(2, "/bin/sleep", {"sleep", "600"}));
  CHECK(block.arguments == Words{"sleep", "600"});
  CHECK(block.environment.empty());
}

TEST_CASE("a block that is cut anywhere gives only whole strings") {
  const Words all{"node", "cli.js", "HOME=/Users/a", "TERM=xterm"};
  const auto whole = block_of(2, "/opt/homebrew/bin/node", all);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    auto block = os::parse_start_block(std::string_view{whole}.substr(0, size));
    std::ranges::move(block.environment, std::back_inserter(block.arguments));
    REQUIRE(block.arguments.size() < all.size());
    CHECK(std::equal(block.arguments.begin(), block.arguments.end(), all.begin()));
  }
}

TEST_CASE("a count that is wrong reads nothing past the end") {
  CHECK(os::parse_start_block(block_of(1 << 30, "/a", {"a"})).arguments == Words{"a"});
  CHECK(os::parse_start_block(block_of(-1, "/a", {"a"})).arguments.empty());
}

} // namespace
} // namespace detach::test
