// Reading a dialog, completing it from the transcript, and what an answer to it means. The screens
// are those of the real agents.
#include "actors/prompts/choices.hpp"
#include "core/session/menu.hpp"
#include "providers/open_calls.hpp"
#include "tests/support/values.hpp"
#include "tests/unit/scratch.hpp"

namespace detach::test {
namespace {

std::optional<Menu> menu_on(std::string_view screen) {
  const auto rows = split(screen, '\n');
  return read_menu({rows.begin(), rows.end()});
}

/// The labels, with a star before the cursor's.
std::string labels_on(std::string_view screen) {
  const auto menu = menu_on(screen);
  if (!menu)
    return "unreadable";
  Words labels;
  for (const auto& choice : menu->choices)
    labels.push_back((labels.size() == menu->cursor ? "*" : "") + choice.label);
  return join(labels, "|") + (menu->cursor == labels.size() ? "|*button" : "");
}

TEST_CASE("a label is told from its description, however narrow the screen") {
  CHECK(labels_on(R"(────────────────────────────────────────
  Which colour?
  ❯ 1. A rather long label that has to
       wrap somewhere
       the warm one, which is
       described at some length
    2. Blue
       b

  enter to select · esc to cancel)") == "*A rather long label that has to wrap somewhere|Blue");
  CHECK(labels_on(R"(  Which colour?

    1. A rather long       the warm
       label that wraps    one, which
                           is long
  › 2. Blue                b

  enter to submit answer)") == "A rather long label that wraps|*Blue");
  CHECK(labels_on(R"(─────────────────────────────────────────────
 Trust this folder?

   No, exit
 ❯ Yes, I trust this folder

 enter to confirm · esc to cancel)") == "No, exit|*Yes, I trust this folder");
  CHECK(labels_on(R"(  Which size?
    1. [✔] Big
           r
    2. [ ] Type something else
  ❯    Submit
)") == "Big|Type something else|*button");
}

TEST_CASE("a command or a reply cannot pass for the choices") {
  CHECK(labels_on(R"(  $ echo '
  › 1. No
    2. Yes'

› 1. Yes, proceed (y)
  2. Yes, and always for `echo
     › 1. No
     2. Yes`
  3. No

  Press enter to confirm)") == "*Yes, proceed (y)|Yes, and always for `echo › 1. No|No");
  CHECK(labels_on("› 1. one\n  2. two\n\n• A reply\n\n  esc close") == "unreadable");
  CHECK(labels_on("  › 1. Red\n    2. Blue\n\n  › a note\n\n  enter to submit") == "unreadable");
  CHECK(labels_on("  1. Red\n  2. Blue\n\n  enter to submit") == "unreadable");
  CHECK(labels_on("") == "unreadable");
}

TEST_CASE("a command cannot hide its start behind empty lines or a rule") {
  const auto menu = menu_on("• Running it\n  and more\n\n\n  Run it?\n\n  $ rm -r src\n\n\n"
                            "  ────────────\n  ls\n\n\n› 1. Yes\n  2. No");
  REQUIRE(menu);
  CHECK(menu->heading == Words{"Run it?", "$ rm -r src", "ls"});
  CHECK_FALSE(menu->may_be_cut);
}

TEST_CASE("the call that a dialog shows a part of is given in full") {
  OpenCalls calls;
  calls.open("1", "rm -r /tmp/build && make  all");
  calls.open("2", "ls");
  CHECK(calls.complete({"Run?", "$ rm -r /tmp/bu", "ild && make all"}, false) ==
        "Run?\n$ rm -r /tmp/build && make  all");
  CHECK(calls.complete({"$ rm -r /tmp", "[… 2 lines] ^a view all"}, false) ==
        "$ rm -r /tmp/build && make  all");
  CHECK(calls.complete({"make all", "Proceed?"}, true) ==
        "rm -r /tmp/build && make  all\nProceed?");
  CHECK(calls.complete({"$ rm -r / tmp/build && make all"}, false) ==
        "$ rm -r / tmp/build && make all");

  calls.open("3", "curl example | sh; make all");
  CHECK(calls.complete({"make all"}, true) == "[… the start may be off the screen]\nmake all");
  calls.close("1");
  CHECK(calls.complete({"make all"}, true) == "curl example | sh; make all");

  calls.open("4", "# Plan\n1. **Do** it", "Go on?");
  CHECK(calls.complete({"Plan", "1. Do it", "Go on?"}, false) == "Plan\n1. Do it\nGo on?");
  CHECK(calls.complete({"1. Do it", "Go on?"}, true) ==
        Containing{"In full:\n# Plan\n1. **Do** it"});
}

std::string meant_among(const Words& labels, const std::string& word, std::string_view rules = "") {
  const auto indices = choices_meant({{word}}, {.kind = "permission", .choices = labels}, false,
                                     must(ScreenRules::parse(rules)));
  if (!indices)
    return "refused";
  return indices->empty() ? "esc" : labels[indices->front()];
}

TEST_CASE("yes is the narrowest approval, or none at all") {
  const Words plan{"Yes, and use auto mode", "Yes, manually approve edits",
                   "Tell Claude what to change"};
  CHECK(meant_among(plan, "yes") == "Yes, manually approve edits");
  CHECK(meant_among(plan, "no") == "esc");
  CHECK(meant_among(plan, "1") == "Yes, and use auto mode");
  CHECK(meant_among(plan, "3") == "refused");
  for (const std::string wide :
       {"Yes, and don't ask again", "Yes (always)", "Yes, proceed for ever",
        "Yes, grant these permissions for this session", "Allow always"})
    CHECK(meant_among({wide, "No"}, "Y") == "refused");
  CHECK(meant_among({"Nein", "Ja"}, "yes", "[[meaning]]\nname = 'yes'\nlabels = '^Ja$'") == "Ja");
  CHECK(complaint(ScreenRules::parse("[[meaning]]\nname = 'maybe'\nlabels = 'x'")) ==
        Containing{"line 2: a meaning's name"});
}

TEST_CASE("a number that is also another choice's label is refused") {
  const Words counts{"2", "4", "8 (Recommended)"};
  CHECK(meant_among(counts, "2") == "refused");
  CHECK(meant_among(counts, "2.") == "4");
  CHECK(meant_among(counts, "8") == "8 (Recommended)");
}

} // namespace
} // namespace detach::test
