// Snapshots and farewells as an independent emulator understands them.
#include "tests/vt/files.hpp"
#include "tests/vt/mirror.hpp"
#include "tests/vt/stream_generator.hpp"

#include <map>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace detach::vt::test {
namespace {

/// A terminal's aspects by name, as xterm_oracle.mjs describes them.
using Description = std::map<std::string, std::string>;

bool oracle_is_installed() {
  if (path_under("DETACH_NODE_PREFIX", "node_modules/@xterm/headless"))
    return true;
  MESSAGE("skipped: no @xterm/headless under DETACH_NODE_PREFIX");
  return false;
}

bool run(std::vector<std::string> command) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i)
    arguments[i] = command[i].data();
  pid_t child = 0;
  int status = 0;
  return posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) == 0 &&
         waitpid(child, &status, 0) == child && status == 0;
}

std::vector<Description> play_in_xterm(Size size, const std::vector<std::string>& inputs) {
  std::string folder = std::filesystem::temp_directory_path() / "vt-oracle-XXXXXX";
  REQUIRE(mkdtemp(folder.data()) != nullptr);
  for (std::size_t i = 0; i < inputs.size(); ++i)
    std::ofstream(fmt::format("{}/{}.in", folder, i), std::ios::binary) << inputs[i];
  const std::string script = DETACH_SOURCE_DIR "/tests/vt/xterm_oracle.mjs";
  const bool succeeded =
      run({"node", script, folder, std::to_string(size.columns), std::to_string(size.rows)});
  std::vector<Description> descriptions(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    std::ifstream file(fmt::format("{}/{}.out", folder, i));
    for (std::string name; std::getline(file, name, '=');)
      std::getline(file, descriptions[i][name]);
  }
  std::filesystem::remove_all(folder);
  REQUIRE(succeeded);
  return descriptions;
}

/// Gathers streams that are cut in two, to compare watching each with joining it at the cut.
class Comparison {
public:
  explicit Comparison(Size size) : size_(size) {}

  void add(std::string name, std::string_view stream, std::size_t cut) {
    Mirror mirror(size_, stream.substr(0, cut));
    const std::string snapshot = mirror.terminal.snapshot({});
    const std::size_t missed = mirror.effects.output.size();
    const std::string farewell = mirror.terminal.farewell();
    mirror.feed(stream.substr(cut));
    inputs_.push_back(mirror.effects.output);
    inputs_.push_back(snapshot + mirror.effects.output.substr(missed));
    inputs_.push_back(snapshot + farewell);
    // The mirror keeps a cleared screen in history, and xterm.js does not.
    const bool clears = stream.contains("\033[2J") || stream.contains("\033[J");
    cases_.push_back({std::move(name), mirror.screen(), mirror.cursor(), clears});
  }

  void check() {
    REQUIRE(!cases_.empty());
    inputs_.emplace_back();
    const std::vector<Description> results = play_in_xterm(size_, inputs_);
    const Description& untouched = results.back();
    auto result = results.begin();
    for (const Case& each : cases_) {
      INFO(each.name);
      const Description& live = *result++;
      const Description& late = *result++;
      const Description& departed = *result++;
      CHECK(each.screen == live.at("screen"));
      CHECK(each.cursor == live.at("cursor"));
      for (const char* aspect : {"screen", "attributes", "cursor", "modes", "title"})
        CHECK(late.at(aspect) == live.at(aspect));
      if (!each.clears)
        CHECK(late.at("scrollback") == live.at("scrollback"));
      CHECK(departed.at("modes") == untouched.at("modes"));
    }
  }

private:
  struct Case {
    std::string name, screen, cursor;
    bool clears = false;
  };

  Size size_;
  std::vector<Case> cases_;
  std::vector<std::string> inputs_;
};

} // namespace

TEST_CASE("xterm.js agrees on snapshots of generated streams") {
  if (!oracle_is_installed())
    return;
  Comparison comparison({24, 8});
  for (unsigned seed = 0; seed < 60; ++seed) {
    StreamGenerator generator(seed, StreamGenerator::Dialect::common);
    const std::string stream = generator.stream(100);
    comparison.add(visible(stream), stream, generator.number(0, static_cast<int>(stream.size())));
  }
  const std::vector<std::pair<std::string, std::string>> states = {
      {"shell\033[31m\033[?1049h\033[mfull screen", "\033[?1049lback"},
      {"shell\033[?47h\033[2;2Halternate", "\033[?47l!"},
      {"\033[3;3H\033[1m\0337\033[m\033[H", "\0338saved"},
      {"\033[2;5r\033[?6h\033[4Hregion", "\r\n\n\033[Htop"},
      {"\033[1;3r\033[3H" + numbered_lines(1, 9), "more\r\n"},
      {std::string(24, 'x'), "wrapped"},
      {"\033[3g\033[5G\033H\033(0\033[4h\033[?7l", "\r\tlqk"},
      {std::string(23, 'x') + "\033[31m日本語" + std::string(16, 'y') + "終", "続"},
      {"x", "\033[5b"},
  };
  for (const auto& [before, after] : states)
    comparison.add(visible(before), before + after, before.size());
  comparison.check();
}

TEST_CASE("xterm.js agrees on snapshots of the agents' recordings") {
  const auto folder = path_under("DETACH_REFERENCE_DIR", "agents");
  if (!folder)
    MESSAGE("skipped: no recordings under DETACH_REFERENCE_DIR");
  if (!folder || !oracle_is_installed())
    return;
  Comparison comparison({100, 30});
  for (const auto& path : files_in(*folder, ".raw")) {
    const std::string recording = read_file(path);
    for (std::size_t fifths = 1; fifths <= 5; ++fifths) {
      const std::size_t end = recording.size() * fifths / 5;
      comparison.add(fmt::format("{} up to {}", path.filename().string(), end),
                     std::string_view(recording).substr(0, end), end - recording.size() / 20);
    }
  }
  comparison.check();
}

} // namespace detach::vt::test
