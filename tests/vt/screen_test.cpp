// What sequences do to the cells, and what the parser lets through.
#include "tests/vt/mirror.hpp"
#include "transports/vt/limits.hpp"

namespace detach::vt::test {

TEST_CASE("sequences draw on the screen") {
  struct Case {
    std::string name, input, screen, cursor;
  };
  const std::vector<Case> cases = {
      {"a full row waits to wrap", "123456", "123456", "0,5"},
      {"the next character wraps", "1234567", "123456|7", "1,1"},
      {"EL spares a full row", "123456\033[K", "123456", "0,5"},
      {"autowrap off", "\033[?7l12345678", "123458", "0,5"},
      {"insert mode", "abc\r\033[4hX", "Xabc", "0,1"},
      {"ICH", "abcdef\r\033[2@", "  abcd", "0,0"},
      {"DCH", "abcdef\r\033[2P", "cdef", "0,0"},
      {"ECH", "abcdef\r\033[2X", "  cdef", "0,0"},
      {"ED 1", "ab\r\ncd\033[2D\033[1J", "| d", "1,0"},
      {"IL", "a\r\nb\033[L", "a||b", "1,0"},
      {"DL", "a\r\nb\033[H\033[M", "b", "0,0"},
      {"REP", "x\033[3b", "xxxx", "0,4"},
      {"a region scrolls alone", "a\r\nb\r\nc\r\nd\033[2;3r\033[3H\nx", "a|c|x|d", "2,1"},
      {"origin mode", "\033[2;3r\033[?6ha\033[9Hb", "|a|b", "2,1"},
      {"tab stops", "\033[3G\033H\r\tx\ty", "  x  y", "0,5"},
      {"line drawing", "\033(0lqk\033(Bq\033)0\016x\017x", "┌─┐q│x", "0,5"},
      {"saved cursor", "a\0337\033[3;3Hb\0338c", "ac||  b", "0,2"},
      {"1049 restores the cursor", "a\033[?1049h\033[3Hb\033[?1049lc", "ac", "0,2"},
      {"47 does not", "a\033[?47hb\033[?47lc", "a c", "0,3"},
      {"wide characters", "日本", "日本", "0,4"},
      {"a wide character wraps whole", "12345日", "12345|日", "1,2"},
      {"half of one leaves a space", "日本\033[2Gx", " x本", "0,2"},
      {"combining marks", "e\u0301x", "e\u0301x", "0,2"},
      {"a mark in the last column", "12345e\u0301", "12345e\u0301", "0,5"},
      {"joined emoji", "👩\u200d💻x", "👩\u200d💻x", "0,3"},
      {"flags", "🇫🇷🇩🇪", "🇫🇷🇩🇪", "0,4"},
      {"the emoji selector widens", "❤\ufe0fx", "❤\ufe0fx", "0,3"},
      {"even in the last column", "12345❤\ufe0f", "12345|❤\ufe0f", "1,2"},
      {"invalid bytes", "\xff\xe2\x82x", "\ufffd\ufffdx", "0,3"},
      {"RIS", "a\033[?1049h\033(0\033cq", "q", "0,1"},
  };
  for (const Case& each : cases) {
    INFO(each.name);
    const Mirror mirror({6, 4}, each.input);
    CHECK(mirror.screen() == each.screen);
    CHECK(mirror.cursor() == each.cursor);
    CHECK(visible(mirror.effects.output) == visible(each.input));
  }
}

TEST_CASE("styles come back in one spelling") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"1;2;3;5;7;8;9;53", "1;2;3;5;7;8;9;53"},
      {"1;2;3;22", "3"},
      {"1;;2", "2"},
      {"31;102", "31;102"},
      {"38;5;1;48:5:200", "38;5;1;48;5;200"},
      {"38;2;1;2;3;1", "1;38;2;1;2;3"},
      {"38:2::1:2:3;48:2:4:5:6", "38;2;1;2;3;48;2;4;5;6"},
      {"4:3;58;2;7;8;9", "4:3;58:2::7:8:9"},
      {"21;58:5:9;59", "4:2"},
      {"4;4:0;31;41;39", "41"},
  };
  for (const auto& [given, kept] : cases) {
    const Mirror mirror({6, 1}, fmt::format("\033[{}mx", given));
    CHECK(visible(mirror.terminal.screen_rows(true)[0]) == fmt::format("\\e[0;{}mx\\e[0m", kept));
  }
}

TEST_CASE("erasing leaves the pen's background") {
  const Mirror mirror({6, 1}, "\033[1;44m\033[2J\033[m\033[3Gx");
  CHECK(visible(mirror.terminal.screen_rows(true)[0]) == "\\e[0;44m  \\e[0mx");
}

TEST_CASE("links and styles are closed at the end of each line") {
  const Mirror mirror({6, 3}, "\033]8;id=1;file:///a\a\033[1ma\r\nb");
  const std::string open = "\033]8;id=1;file:///a\033\\\033[0;1m";
  const std::string close = "\033]8;;\033\\\033[0m\n";
  CHECK(visible(mirror.log()) == visible(open + "a" + close + open + "b" + close));
}

TEST_CASE("a row that is painted over and over keeps its styles and graphemes") {
  Mirror mirror({4, 1}, "\033[31me\u0301");
  for (int i = 0; i < 5000; ++i)
    mirror.feed(fmt::format("\033[2G\033[38;5;{}mo\u0308", i % 200));
  CHECK(visible(mirror.terminal.screen_rows(true)[0]) ==
        "\\e[0;31me\u0301\\e[0;38;5;199mo\u0308\\e[0m");
}

TEST_CASE("the output never ends inside a sequence") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"a\033[3", "a"},
      {"a\033]0;title\033", "a"},
      {"a\xe2\x82", "a"},
      {"\033[1\033[6n2m", "2m"},
      {"\xe2\033[6n\x82\xac", "\ufffd\x82\xac"},
      {"\xe2\x82\xf0", "\ufffd"},
      {"\033[1\r2m", "\r\033[12m"},
      {"\033]0;lost\033[m", "\033[m"},
  };
  for (const auto& [input, output] : cases)
    CHECK(visible(Mirror({6, 2}, input).effects.output) == visible(output));
}

TEST_CASE("oversized input is bounded") {
  Mirror mirror({10, 200});
  SUBCASE("a string is dropped whole") {
    mirror.feed("\033]52;c;" + std::string(limits::string_bytes, 'A') + "\aok");
    CHECK(mirror.effects.output == "ok");
  }
  SUBCASE("a string within the limit passes") {
    const std::string copy = "\033]52;c;" + std::string(limits::string_bytes - 8, 'A') + "\a";
    mirror.feed(copy);
    CHECK(mirror.effects.output.size() == copy.size());
  }
  SUBCASE("a control sequence is dropped whole") {
    mirror.feed("\033[" + std::string(limits::sequence_bytes, '1') + "mok");
    CHECK(mirror.effects.output == "ok");
  }
  SUBCASE("repeats") {
    mirror.feed("x\033[99999999999b");
    CHECK(mirror.log() == std::string(limits::repeated_rows * 10 + 1, 'x') + '\n');
  }
  SUBCASE("marks") {
    mirror.feed("é");
    for (int i = 0; i < 1000; ++i)
      mirror.feed("\u0301");
    CHECK(mirror.screen().size() == limits::grapheme_bytes);
  }
  SUBCASE("titles") {
    mirror.feed("\033]2;\n" + std::string(9999, 't') + "\a");
    CHECK(mirror.terminal.title() == std::string(limits::title_bytes, 't'));
  }
  SUBCASE("links") {
    mirror.feed("\033]8;;file:///old\aa");
    for (std::size_t i = 0; i <= 2 * limits::links; ++i)
      mirror.feed(fmt::format("\033]8;;file:///{}\a", i));
    mirror.feed("\033]8;;file:///new\ab");
    CHECK(!mirror.log().contains("old"));
    CHECK(mirror.log().contains("new"));
  }
  SUBCASE("sizes") {
    mirror.resize({0, 99999});
    CHECK(mirror.terminal.size() == Size{1, limits::dimension});
  }
}

} // namespace detach::vt::test
