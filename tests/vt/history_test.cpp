// Lines that leave the screen, and lines that a resize brings back.
#include "tests/vt/mirror.hpp"
#include "transports/vt/limits.hpp"

#include <random>

namespace detach::vt::test {

TEST_CASE("rows retire when they leave the top of the main screen") {
  struct Case {
    std::string name, input, retired;
  };
  const std::vector<Case> cases = {
      {"by scrolling", "a\r\n\r\nc\r\nd\r\ne", "a\n\n"},
      {"a wrapped row has no newline", "abc de\r\n\r\n", "abc "},
      {"without a dangling joiner", "👩\u200d\n\n\n", "👩\n"},
      {"from a region at the top", "\033[1;2ra\r\nb\r\nc", "a\n"},
      {"not from a lower region", "\033[2;3r\033[2Ha\r\nb\r\nc", ""},
      {"not from the alternate screen", "\033[?1049ha\r\n\n\n\n\033[2J", ""},
      {"not by deletion", "a\033[M", ""},
      {"by a clear", "a\r\nb\033[2J\033[2J", "a\nb\n"},
      {"by erasing from home", "a\033[H\033[J", "a\n"},
  };
  for (const Case& each : cases) {
    INFO(each.name);
    CHECK(Mirror({4, 3}, each.input).effects.retired == each.retired);
  }
}

TEST_CASE("the unretired text completes the retired") {
  const Mirror mirror({4, 4}, "1\r\n2\r\n3\r\nabcdef\033[?1049h\033[Halt");
  CHECK(mirror.log() == "1\n2\n3\nabcdef\nalt\n");
  CHECK(mirror.terminal.unretired_above_cursor() == "2\n3\n");
}

TEST_CASE("recent lines count a wrapped line once") {
  Mirror mirror({4, 3}, "1\r\n2\r\nabcdefghij\r\n3\r\n");
  CHECK(mirror.terminal.recent_lines(3) == "2\nabcdefghij\n3\n");
  mirror.feed("\n\n\n\n\n");
  CHECK(mirror.terminal.recent_lines(1) == "3\n");
  CHECK(mirror.terminal.recent_lines(0).empty());
}

TEST_CASE("ED 3 clears history and leaves the screen") {
  CHECK(Mirror({4, 2}, "1\r\n2\r\n3\033[3J").all_lines() == "2\n3\n");
}

TEST_CASE("history keeps its last lines, compressed or not") {
  Mirror mirror({10, 2}, numbered_lines(1, 50000), 20000);
  CHECK(mirror.all_lines() == numbered_lines(30000, 50000, "\n"));
  mirror.terminal.compact();
  mirror.feed(numbered_lines(50001, 50010));
  mirror.resize({10, 3});
  CHECK(mirror.all_lines() == numbered_lines(30010, 50010, "\n"));
}

TEST_CASE("history that is compressed between all its writes loses no line") {
  Mirror mirror({10, 2}, "", 100000);
  for (int first = 1; first < 60000; first += 3000) {
    mirror.feed(numbered_lines(first, first + 2999));
    mirror.terminal.compact();
  }
  CHECK(mirror.all_lines() == numbered_lines(1, 60000, "\n"));
}

TEST_CASE("history is bounded without newlines") {
  const Mirror mirror({200, 2}, std::string(limits::history_bytes + (1 << 20), 'x'));
  const std::size_t kept = mirror.all_lines().size();
  CHECK(kept <= limits::history_bytes + 401);
  CHECK(kept > limits::history_bytes / 2);
}

TEST_CASE("a resize wraps lines anew") {
  struct Case {
    std::string name, input;
    Size size;
    std::string screen, cursor;
  };
  const std::vector<Case> cases = {
      {"narrower", "abcde\r\n$ ", {3, 3}, "abc|de|$", "2,2"},
      {"wider", "abcdefgh", {10, 3}, "abcdefgh", "0,8"},
      {"wide characters stay whole", "日本語", {5, 3}, "日本|語", "1,2"},
      {"shorter drops blank rows first", "a\r\nb", {6, 2}, "a|b", "1,1"},
      {"shorter then scrolls", "a\r\nb\r\nc", {6, 2}, "b|c", "1,1"},
      {"taller recalls history", "a\r\nb\r\nc\r\nd\r\ne", {6, 4}, "b|c|d|e", "3,1"},
      {"unless the cursor is higher", "a\r\nb\r\nc\r\nd\033[H", {6, 4}, "b|c|d", "0,0"},
      {"wider joins a line from history", "abcdefgh\r\ni\r\nj", {9, 3}, "abcdefgh|i|j", "2,1"},
      {"the alternate screen is cropped", "\033[?1049habcde", {3, 3}, "abc", "0,2"},
  };
  for (const Case& each : cases) {
    INFO(each.name);
    Mirror mirror({6, 3}, each.input);
    mirror.resize(each.size);
    CHECK(mirror.screen() == each.screen);
    CHECK(mirror.cursor() == each.cursor);
  }
}

TEST_CASE("a recalled row that is overwritten retires again") {
  Mirror mirror({6, 2}, "a\r\nb\r\nc");
  mirror.resize({6, 3});
  mirror.feed("\033[Hx");
  CHECK(mirror.log() == "a\nx\nb\nc\n");
}

TEST_CASE("no run of resizes loses or repeats text") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const auto up_to = [&](unsigned most) { return static_cast<int>(random() % most) + 1; };
    Mirror mirror({8, 4});
    std::string expected;
    for (int step = 0; step < 60; ++step) {
      std::string words;
      for (int i = up_to(6); i > 0; --i)
        words += fmt::format("{}{}", up_to(3) == 1 ? " 日e\u0301" : "-", up_to(99));
      const bool ends_line = step == 59 || up_to(3) > 1;
      mirror.feed(words + (ends_line ? "\r\n" : ""));
      expected += words + (ends_line ? "\n" : "");
      if (up_to(2) == 1)
        mirror.resize({up_to(20), up_to(10)});
    }
    REQUIRE(mirror.log() == expected);
    REQUIRE(mirror.all_lines() == expected);
  }
}

} // namespace detach::vt::test
