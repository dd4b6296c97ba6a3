// Which questions the mirror answers, and which it leaves to a viewer.
#include "tests/vt/mirror.hpp"

namespace detach::vt::test {

TEST_CASE("the mirror answers in place of a terminal") {
  struct Case {
    std::string setup, query, answer;
  };
  const std::vector<Case> cases = {
      {"\033[5;7H", "\033[6n", "\033[5;7R"},
      {"\033[3;9r\033[?6h\033[2;2H", "\033[?6n", "\033[?2;2;1R"},
      {"", "\033[5n", "\033[0n"},
      {"", "\033[c", "\033[?62;22c"},
      {"", "\033Z", "\033[?62;22c"},
      {"", "\033[>c", "\033[>1;10;0c"},
      {"", "\033[>0q", "\033P>|detach\033\\"},
      {"", "\033[?2026$p", "\033[?2026;2$y"},
      {"\033[?1049h", "\033[?1049$p", "\033[?1049;1$y"},
      {"\033[4h", "\033[4$p", "\033[4;1$y"},
      {"", "\033[8$p", "\033[8;0$y"},
      {"\033[>1u\033[>7u\033[<u\033[=4;2u", "\033[?u", "\033[?5u"},
      {"\033[>4;2m", "\033[?4m", "\033[>4;2m"},
      {"", "\033[18t", "\033[8;24;80t"},
      {"\033[1;31m", "\033P$qm\033\\", "\033P1$r0;1;31m\033\\"},
      {"\033[2;5r", "\033P$qr\033\\", "\033P1$r2;5r\033\\"},
      {"", "\033]7501;?\a", "\033]7501;?\a"},
      {"", "\033]11;?\a", "\033]11;rgb:0000/0000/0000\a"},
      {"", "\033]4;196;?\033\\", "\033]4;196;rgb:ffff/0000/0000\033\\"},
      {"\033]10;#102030\a", "\033]10;?\a", "\033]10;rgb:1010/2020/3030\a"},
  };
  for (const Case& each : cases) {
    INFO(visible(each.query));
    const Mirror mirror({80, 24}, each.setup + each.query + "x");
    CHECK(visible(mirror.effects.output) == visible(each.setup + "x"));
    REQUIRE(mirror.effects.queries.size() == 1);
    const Query& query = mirror.effects.queries[0];
    CHECK(visible(query.text) == visible(each.answer));
    CHECK(query.offset == each.setup.size());
    CHECK(!query.for_viewer);
  }
}

TEST_CASE("other questions are for the viewer") {
  for (const std::string question :
       {"\033[14t", "\033[16t", "\033[?996n", "\033[=c", "\033P+q544e\033\\", "\033]52;c;?\a",
        "\033]17;?\a", "\033_Gi=31,a=q;AAAA\033\\", "\033P$q\"p\033\\"}) {
    INFO(visible(question));
    const Mirror mirror({80, 24}, "a" + question + "b");
    CHECK(mirror.effects.output == "ab");
    REQUIRE(mirror.effects.queries.size() == 1);
    CHECK(mirror.effects.queries[0].text == question);
    CHECK(mirror.effects.queries[0].for_viewer);
  }
}

TEST_CASE("what asks nothing passes through") {
  const std::string bytes = "\a\033]52;c;aGk=\a\033]9;ready?\a\033_Ga=T;AAAA\033\\\033[22;0t";
  const Mirror mirror({80, 24}, bytes);
  CHECK(visible(mirror.effects.output) == visible(bytes));
  CHECK(mirror.effects.queries.empty());
}

TEST_CASE("the program's colour outranks the viewer's until it is reset") {
  Mirror mirror({80, 24});
  mirror.terminal.learn_color("11;rgb:ffff/ffff/ffff");
  mirror.feed("\033]11;rgb:1/2/3\a\033]11;?\a\033]111\a\033]11;?\a");
  REQUIRE(mirror.effects.queries.size() == 2);
  CHECK(mirror.effects.queries[0].text.contains("1111/2222/3333"));
  CHECK(mirror.effects.queries[1].text.contains("ffff/ffff/ffff"));
}

TEST_CASE("an OSC that both sets and asks is split") {
  const Mirror mirror({80, 24}, "\033]4;1;#123456;2;?;3;?\a");
  CHECK(visible(mirror.effects.output) == visible("\033]4;1;#123456\a"));
  CHECK(mirror.effects.queries.size() == 2);
  CHECK(mirror.terminal.farewell().contains("\033]104;1"));
}

TEST_CASE("status reports are noted and passed on") {
  const std::string report = "\033]7501;state=working:app=codex\033\\";
  const Mirror mirror({80, 24}, report);
  CHECK(joined(mirror.effects.status_reports) == "state=working:app=codex");
  CHECK(mirror.effects.output == report);
}

} // namespace detach::vt::test
