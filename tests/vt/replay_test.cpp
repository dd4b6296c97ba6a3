// Snapshots and farewells, played into a second mirror that stands for the viewer's terminal.
#include "tests/vt/mirror.hpp"
#include "tests/vt/stream_generator.hpp"

namespace detach::vt::test {
namespace {

constexpr auto everything = StreamGenerator::Dialect::everything;
constexpr std::string_view always_undone = "\033[0m\033[?25h\033[?2026l";

/// The screen and all settings, without history.
std::string state_of(const Mirror& mirror) {
  return visible(mirror.terminal.snapshot({.history = false}));
}

/// Styled text without its sequences, spaces, newlines and joiners.
std::string characters_of(std::string_view text) {
  std::string characters;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\033')
      at = text.find(text[at + 1] == '[' ? 'm' : '\\', at);
    else if (text.substr(at).starts_with("\u200d"))
      at += 2;
    else if (text[at] != '\n' && text[at] != ' ')
      characters += text[at];
  }
  return characters;
}

/// A line that is ended after it has wrapped keeps its last spaces in history, but not on replay.
std::string without_trailing_spaces(std::string_view text) {
  std::string trimmed;
  for (const char byte : text) {
    if (byte == '\n')
      trimmed.erase(trimmed.find_last_not_of(' ') + 1);
    trimmed += byte;
  }
  return visible(trimmed.erase(trimmed.find_last_not_of('\n') + 1));
}

std::string queries_of(const Mirror& mirror) {
  std::string text;
  for (const Query& query : mirror.effects.queries)
    text += fmt::format("{}:{} ", query.offset, visible(query.text));
  return text;
}

} // namespace

TEST_CASE("a viewer who joins at any byte sees what one who watched does") {
  for (unsigned seed = 0; seed < 4000; ++seed) {
    const bool wide = seed % 2 == 0;
    StreamGenerator generator(seed, wide ? everything : StreamGenerator::Dialect::narrow);
    const Size size{generator.number(1, 14), generator.number(1, 8)};
    const std::string stream = generator.stream(generator.number(1, 120));
    const std::size_t cut = generator.number(0, static_cast<int>(stream.size()));
    INFO("seed ", seed, ", ", size.columns, "x", size.rows, ": ", visible(stream.substr(0, cut)),
         " <cut> ", visible(stream.substr(cut)));

    Mirror source(size, stream.substr(0, cut));
    Mirror late(size, source.terminal.snapshot({}));
    const std::size_t missed = source.effects.output.size();
    source.feed(stream.substr(cut));
    late.feed(source.effects.output.substr(missed));
    const Mirror live(size, source.effects.output);

    REQUIRE(state_of(live) == state_of(source));
    REQUIRE(state_of(late) == state_of(source));
    // History does not keep the gap left by a wide character that wrapped and was overwritten.
    // Such a line may break elsewhere when it is replayed.
    const auto comparable = wide ? characters_of : without_trailing_spaces;
    REQUIRE(comparable(late.all_lines()) == comparable(source.all_lines()));
    REQUIRE(live.effects.queries.empty());
    REQUIRE(late.effects.queries.empty());
  }
}

TEST_CASE("a preview shows the screen, and changes nothing about what the snapshot leaves") {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    CAPTURE(seed);
    StreamGenerator generator(seed, everything);
    const Mirror source({12, 5}, generator.stream(100));
    const int rows = generator.number(2, 8);
    Mirror plain({12, rows}, "old\r\n");
    Mirror previewed({12, rows}, "old\r\n");
    plain.feed(source.terminal.snapshot({.viewer_rows = rows}));
    previewed.feed(source.terminal.preview(rows));
    REQUIRE(visible(previewed.screen()) == visible(plain.screen()));
    previewed.feed(source.terminal.snapshot({.viewer_rows = rows, .follows_preview = true}));
    REQUIRE(state_of(previewed) == state_of(plain));
    REQUIRE(visible(previewed.all_lines()) == visible(plain.all_lines()));
  }
}

TEST_CASE("how the bytes are split makes no difference") {
  for (unsigned seed = 0; seed < 500; ++seed) {
    CAPTURE(seed);
    StreamGenerator generator(seed, everything);
    const std::string stream = generator.stream(200);
    const Mirror whole({12, 5}, stream);
    Mirror split({12, 5});
    for (std::size_t at = 0, length = 0; at < stream.size(); at += length) {
      length = generator.number(1, 5);
      split.feed(stream.substr(at, length));
    }
    REQUIRE(visible(split.effects.output) == visible(whole.effects.output));
    REQUIRE(visible(split.log()) == visible(whole.log()));
    REQUIRE(queries_of(split) == queries_of(whole));
    REQUIRE(state_of(split) == state_of(whole));
  }
}

TEST_CASE("through resizes, a snapshot gives the screen and the farewell changes only on notice") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    StreamGenerator generator(seed, everything);
    Mirror source({12, 5});
    for (int step = 0; step < 200; ++step) {
      const std::string farewell = source.terminal.farewell();
      source.effects.modes_changed = false;
      source.feed(generator.stream(1));
      if (step % 10 == 0) {
        source.resize({generator.number(1, 14), generator.number(1, 8)});
        source.terminal.compact();
        const Mirror viewer(source.terminal.size(), source.terminal.snapshot({}));
        REQUIRE(visible(viewer.screen()) == visible(source.screen()));
        REQUIRE(viewer.cursor() == source.cursor());
      }
      if (!source.effects.modes_changed)
        REQUIRE(visible(source.terminal.farewell()) == visible(farewell));
    }
  }
}

TEST_CASE("a snapshot follows what the viewer showed, with each line once") {
  const Mirror source({20, 5}, numbered_lines(1, 200) + "\033[2J\033[3HA\033[4;10H");
  for (const int rows : {5, 9}) {
    Mirror viewer({20, rows}, "old\r\n$ attach\r\n");
    viewer.feed(source.terminal.snapshot({.viewer_rows = rows}));
    CHECK(viewer.all_lines() == "old\n$ attach\n" + numbered_lines(1, 200, "\n") + "\n\nA\n");
    CHECK(viewer.screen() == "||A");
    CHECK(viewer.cursor() == "3,9");
  }
}

TEST_CASE("a short viewer sees the end of the text") {
  const Mirror source({20, 9}, "1\r\n2\r\n3\r\n4");
  for (const bool history : {true, false}) {
    const Mirror viewer({20, 2}, source.terminal.snapshot({.history = history, .viewer_rows = 2}));
    CHECK(viewer.screen() == "3|4");
    CHECK(viewer.cursor() == "1,1");
  }
}

TEST_CASE("a repaint leaves the viewer's scrollback alone") {
  const Mirror source({20, 3}, numbered_lines(1, 9));
  Mirror viewer({20, 3}, "kept\r\nstale\r\nstale\r\nstale");
  viewer.feed(source.terminal.snapshot({.history = false}));
  CHECK(viewer.all_lines() == "kept\n8\n9\n");
}

TEST_CASE("the farewell undoes what the program set and nothing else") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"text\033[1m\033[?25l\033[r\033(B", ""},
      {"\033[>1u\033[?1049h\033[>1u\033[>5u", "\033[<2u\033[?1049l\033[<u"},
      {"\033[?47h\033[>1u\033[?47l", "\033[?1047h\033[<u\033[?1047l"},
      {"\033[>1u\033[<u", ""},
      {"\033[>4;2m", "\033[>4m"},
      {"\033[4 q", "\033[0 q"},
      {"\033[2;3r", "\0337\033[r\0338"},
      {"\033[2;3r\033[?6hx", "\033[r\033[?6l\033[2;2H"},
      {"\033]11;#000\a", "\033]111\033\\"},
  };
  for (const auto& [input, undone] : cases) {
    CHECK(visible(Mirror({9, 4}, input).terminal.farewell()) ==
          visible(undone + std::string(always_undone)));
  }
}

TEST_CASE("drawing frames does not change the farewell") {
  const std::string frame = "\033[?2026h\033[?25l\033[1;3r\033[1m\033]8;;a:b\ax\033[r\033[?25h";
  Mirror mirror({9, 4}, frame);
  mirror.effects.modes_changed = false;
  mirror.feed("\033[?2026l");
  mirror.feed(frame);
  CHECK(!mirror.effects.modes_changed);
}

} // namespace detach::vt::test
