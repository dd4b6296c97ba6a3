// The screens that xterm shows for a set of inputs.
#include "tests/vt/files.hpp"
#include "tests/vt/mirror.hpp"

namespace detach::vt::test {

TEST_CASE("screens match xterm's") {
  const auto folder = path_under("DETACH_REFERENCE_DIR", "data/xterm-screens");
  if (!folder) {
    MESSAGE("skipped: no xterm screens under DETACH_REFERENCE_DIR");
    return;
  }
  const auto inputs = files_in(*folder, ".in");
  CHECK(!inputs.empty());
  for (std::filesystem::path path : inputs) {
    INFO(path.filename().string());
    Mirror mirror({80, 25});
    // The screens were taken through a pty, which turns LF into CR LF.
    for (const char byte : read_file(path))
      mirror.feed(byte == '\n' ? "\r\n" : std::string(1, byte));

    std::vector<std::string> expected;
    std::ifstream screen(path.replace_extension(".text"));
    for (std::string row; std::getline(screen, row);)
      expected.push_back(row.erase(row.find_last_not_of(' ') + 1));
    CHECK(mirror.screen() == joined(expected));
  }
}

} // namespace detach::vt::test
