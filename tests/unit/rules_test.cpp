// Screen rules, and the two files that users write: rules.toml and config.toml.
#include "core/store/config.hpp"
#include "providers/screen_rules.hpp"
#include "tests/unit/scratch.hpp"

namespace detach::test {
namespace {

constexpr std::string_view rule = "────────────────────";

/// `screen` has '|' between its rows.
Words rows_of(std::string_view screen) {
  return words_of(screen, '|');
}

std::string reading(const ScreenRules& rules, std::string_view program, const Words& rows) {
  const auto seen = rules.read(program, rows);
  return seen ? std::string{trim(fmt::format("{} {}", name_of(seen->state), seen->kind))}
              : "nothing";
}

void check_screens(std::string_view program, const std::vector<std::array<std::string, 2>>& table) {
  const auto rules = must(ScreenRules::parse());
  for (const auto& row : table) {
    INFO(row[0]);
    CHECK(reading(rules, program, rows_of(row[0])) == row[1]);
  }
}

TEST_CASE("Claude Code's screens") {
  const auto box = fmt::format("|{0}|❯\u00A0|{0}|  ", rule);
  const std::string permission = "Do you want to proceed?|❯ 1. Yes|  2. No||esc to cancel";
  check_screens(
      "claude",
      {{"✻ Brewed for 3s · done 4:13 PM" + box + "? for shortcuts", "idle"},
       {box + "⏵⏵ auto mode on (shift+tab to cycle)", "idle"},
       {box + "esc to interrupt", "working"},
       {"✢ Pondering…" + box + "? for shortcuts", "working"},
       {"✻ Waiting for 1 background agent to finish" + box + "? for shortcuts", "working"},
       {box + "? for shortcuts · 1 shell", "working"},
       {permission, "blocked permission"},
       {"Do you want to|create f.txt?|❯ 1. Yes|2. No|esc to|cancel", "blocked permission"},
       {"Which?|❯ 1. Red|enter to select · ↑/↓ to navigate · esc to cancel", "blocked question"},
       {"Trust this folder?|❯ No, exit|Yes, I trust this folder|enter to confirm · esc to cancel",
        "blocked trust"},
       {"Do you want to use this API key?|  Yes|❯ No (recommended)", "blocked login"},
       {"Something new|❯ 1. This|  2. That|enter to confirm · esc to cancel", "blocked dialog"},
       {"Something new|[ This ] [ That ]", "nothing"},
       // The agent's reply quotes a dialog.
       {"It asks: Do you want to proceed?|1. Yes|2. No" + box + "? for shortcuts", "idle"},
       {"The footer says esc to cancel" + box + "? for shortcuts", "idle"},
       {"Should I run the tests? Press enter to confirm" + box + "? for shortcuts", "idle"}});
}

TEST_CASE("Codex's screens") {
  const auto box =
      fmt::format("|{0}|› Ask Codex to do anything|{0}|  model · ~/p|  ? for shortcuts", rule);
  check_screens(
      "codex", {{"• Done." + box, "idle"},
                {"◦ Working (2s • esc to interrupt)" + box, "working"},
                {"Would you like to make the following edits?|› 1. Yes, proceed (y)|Press enter to "
                 "confirm or esc to cancel",
                 "blocked permission"},
                {"Question 1/1 (1 unanswered)|› 1. Red|enter to submit answer esc to interrupt",
                 "blocked question"},
                {"> 1. Sign in with ChatGPT|Press enter to continue", "blocked login"},
                {"Continue anyway? [y/N]", "blocked dialog"}});
}

TEST_CASE("Gemini CLI's screens") {
  const std::string box =
      "|╭────╮|│ >   Type your message or @path/to/file │|╰────╯|~/p no sandbox";
  check_screens(
      "gemini",
      {{box, "idle"},
       {"⠼ Thinking (esc to cancel, 1m 3s)" + box, "working"},
       {"│ Allow execution of: 'ls'? │|│ ● 1. Yes, allow once │|│ 2. Yes, allow always ... │|"
        "│ 3. No, suggest changes (esc) │|⠏ Waiting for user confirmation...",
        "blocked permission"},
       {"│ Apply this change? │|│ ● 1. Allow once │|│ 2. No (esc) │", "blocked permission"},
       {"Do you trust this folder?|● 1. Trust folder (p)|2. Trust parent folder (u)|3. Don't trust",
        "blocked trust"},
       {"How would you like to authenticate for this project?|● 1. Login with Google",
        "blocked login"}});
}

TEST_CASE("opencode's screens") {
  std::string diff;
  while (occurrences(diff, "|") < 10)
    diff += "┃ + a line|";
  check_screens(
      "opencode",
      {{"┃ Ask anything...|tab agents  ctrl+p commands", "idle"},
       {"┃ Build|■■⬝⬝ esc interrupt   tab agents  ctrl+p commands", "working"},
       {"┃ Build|esc again to interrupt   ctrl+p commands", "working"},
       {"┃ △ Permission required|┃ → Edit a.txt|" + diff +
            "┃ Allow once   Allow always   Reject|┃ ctrl+f fullscreen  ⇆ select  enter confirm",
        "blocked permission"},
       {"┃ 1. Red|┃ ↑↓ select  enter submit  esc dismiss", "blocked question"}});
}

TEST_CASE("Cursor's screens") {
  check_screens("cursor",
                {{"Cursor Agent|→ Plan, search, build anything|Auto|~/p", "idle"},
                 {"⠠⠛ Working|→ Add a follow-up      ctrl+c to stop|Auto · 10.4%", "working"},
                 {"→ Add a follow-up|2 background tasks|Auto", "working"},
                 {"Run this command?|→ Run (once) (y)|Skip (esc or n)", "blocked permission"},
                 {"Write to this file?|→ Proceed (y)|Reject & propose changes (esc or n or p)",
                  "blocked permission"},
                 {"│ ⚠ Workspace Trust Required │|│ ▶ [a] Trust this workspace │|│ [q] Quit │",
                  "blocked trust"},
                 {"Press any key to log in...", "blocked login"}});
}

TEST_CASE("old text, and another agent's prompt, say nothing") {
  const std::string dialog = "Do you want to proceed?|❯ 1. Yes|  2. No|esc to cancel";
  check_screens("viewer", {{dialog, "nothing"}});
  check_screens("", {{dialog, "blocked permission"},
                     {dialog + "|:", "nothing"},
                     {dialog + "|log.txt (END)", "nothing"},
                     {dialog + "|me@host:~/p$", "nothing"},
                     {"? for shortcuts", "nothing"},
                     {"", "nothing"}});
}

TEST_CASE("the real Codex's screens") {
  const auto folder = recordings();
  if (!folder)
    return;
  const auto rules = must(ScreenRules::parse());
  const std::vector<std::array<std::string, 2>> table{{"approval", "blocked permission"},
                                                      {"hooks-review", "blocked trust"},
                                                      {"login", "blocked login"},
                                                      {"resume-cwd", "blocked dialog"},
                                                      {"trust", "blocked trust"},
                                                      {"idle", "idle"},
                                                      {"working", "working"}};
  for (const auto& [name, expected] : table) {
    const auto screen = contents(*folder / "codex" / "screens" / (name + ".txt"));
    CHECK(reading(rules, "codex", words_of(screen, '\n')) == expected);
  }
}

TEST_CASE("a draft is what is in the input box and is not faint") {
  const auto rules = must(ScreenRules::parse());
  const std::vector<std::array<std::string, 2>> table{
      {"❯ ", ""},
      {"❯ \x1b[2mTry this\x1b[0m", ""},
      {"\x1b[1m❯\x1b[0m \x1b[38;2;2;2;2mtyped\x1b[0m", "typed"},
      {"❯ |  second line", "second line"},
      {"! ls", "ls"}};
  for (const auto& [box, expected] : table) {
    const auto screen = fmt::format("❯ an old prompt|{0}|{1}|{0}|  footer", rule, box);
    CHECK(rules.draft("claude", rows_of(screen)).value_or("no box") == expected);
  }
  CHECK_FALSE(rules.draft("claude", rows_of("a dialog")));
}

TEST_CASE("a box of another shape is found by a pattern") {
  const auto rules = must(ScreenRules::parse(R"toml(
[[program]]
name = "boxed"
commands = "boxed"
box = '\n\n┃ (?:Ask anything|((?s:.*?)))\n╹▀+$'
)toml"));
  CHECK(rules.draft("boxed", rows_of("old||┃ Ask anything  |╹▀▀||")) == "");
  CHECK(rules.draft("boxed", rows_of("old||┃ one|┃ two|╹▀▀")) == "one two");
  CHECK_FALSE(rules.draft("boxed", rows_of("old||┃ one|╹▀▀|a dialog")));
}

TEST_CASE("a dialog's text leaves out the conversation above it") {
  CHECK(dialog_text(rows_of("an old reply|" + std::string{rule} +
                            "| Bash||│ ls │| Proceed?| 1| 2| esc||")) ==
        "Bash\nls\nProceed?\n1\n2\nesc");
}

TEST_CASE("Codex's menus are dialogs, and a draft that quotes one is none") {
  const auto rules = must(ScreenRules::parse());
  const auto is_dialog = [&](const Words& rows) {
    const auto seen = rules.read("codex", rows);
    return seen && seen->state == State::blocked && seen->kind == "dialog";
  };
  for (const std::string footer :
       {"enter select · esc back", "model · ~/p · Title space toggle · enter save · esc cancel",
        "enter resume   ^a archive   esc exit   ^c exit   tab focus", "home/end to jump  q close",
        "? help · esc back · ↑/↓ move · enter open · n new"}) {
    CAPTURE(footer);
    CHECK(is_dialog({footer}));
    CHECK_FALSE(is_dialog({"› " + footer, "  model · ~/p · Title"}));
    CHECK_FALSE(is_dialog({"› " + footer, "  model · ~/p", "  ⚠ 1 warning · f2 to view"}));
  }
}

TEST_CASE("every built-in pattern is valid, though detach compiles it only at its first use") {
  const auto text = must(os::read_file(DETACH_SOURCE_DIR "/providers/screen_rules.toml"));
  CHECK(complaint(ScreenRules::parse(text + "\n[[meaning]]\nname = 'no'\nlabels = '('")) ==
        Containing{"bad pattern"});
  CHECK(must(ScreenRules::parse(text)).is_agent("claude"));
}

TEST_CASE("the user's rules come before the built-in ones") {
  const auto rules = must(ScreenRules::parse("\uFEFF[[program]]\r\nname = 'mine'\r\n"
                                             "commands = 'my-agent'\r\n[[rule]]\r\nname = 'r'\r\n"
                                             "programs = 'mine'\r\nstate = 'idle'\r\nlines = 1\r\n"
                                             "match = ['esc', 'interrupt']\r\nunless = 'now'"));
  CHECK(rules.recognise({"node", "my-agent"}) == "mine");
  CHECK(rules.is_agent("mine"));
  CHECK(reading(rules, "mine", {"esc to interrupt"}) == "idle");
  CHECK(reading(rules, "mine", {"esc to interrupt now"}) == "working");
  CHECK(reading(rules, "mine", {"esc to interrupt", "more"}) == "working");
  CHECK(reading(rules, "claude", {"esc to interrupt"}) == "working");
}

TEST_CASE("a mistake in the rules names its line") {
  const std::vector<std::array<std::string, 2>> table{
      {"[[rule]", "line 1: "},
      {"[rule]\nname = 'r'", "line 1: write [[rule]]"},
      {"[[rules]]", "not 'rules'"},
      {"[[rule]]\nname = 'r'\nstate = 'idle'", "line 1: this rule has no match"},
      {"[[rule]]\nstate = 'done'", "line 2: state is"},
      {"[[rule]]\nlines = -1", "line 2: lines is"},
      {"[[rule]]\n\nmatch = '('", "line 3: "},
      {"[[rule]]\nmatch = [['a']]", "line 2: match takes text"},
      {"[[rule]]\nunless = {a = 'b'}", "line 2: unless takes text"},
      {"[[rule]]\nmatches = 'a'", "but no 'matches'"},
      {"[[rule]]\nname = 'r'\nstate = 'idle'\nmatch = 'a'\nprograms = 'Claude'",
       "'r' is for 'Claude', but no [[program]]"},
      {"[[program]]\nviewer = 'yes'", "line 2: viewer is true or false"},
      {"[[program]]\nname = 'p'", "this program has no commands"}};
  for (const auto& [toml, expected] : table)
    CHECK(complaint(ScreenRules::parse(toml)) == Containing{expected});
}

TEST_CASE("settings") {
  const auto config = must(parse_config("\uFEFF# mine\r\nhistory-lines = 50_000\r\n"
                                        "stop-grace = 1500\r\nnotify-desktop = true\r\n"
                                        "keep-shell-history = 'off'"));
  CHECK(config.history_lines == 50'000);
  CHECK(config.stop_grace == 1500ms);
  CHECK(config.notify_desktop);
  CHECK(config.keep_shell_history == 0s);

  const std::vector<std::array<std::string, 2>> mistakes{
      {"\nhistory = 1", "line 2: 'history' is not a setting"},
      {"history-lines = 1_000_001", "from 0 to 1000000"},
      {"history-lines = [1]", "takes a single value"},
      {"stop-grace = 'soon'", "line 1: stop-grace: "},
      {"notify-desktop = 'maybe'", "neither on nor off"},
      {"transport = 'screen'", "'screen'"},
      {"stop-grace = 5s", "line 1: "}};
  for (const auto& [toml, expected] : mistakes)
    CHECK(complaint(parse_config(toml)) == Containing{expected});
}

TEST_CASE("changing a setting keeps the rest of the file, and the value's text") {
  CHECK(must(with_setting("\uFEFFnotify-command = 'é' # why\r\n", "notify-command", "x")) ==
        "\uFEFFnotify-command = \"x\" # why\r\n");
  CHECK(must(with_setting("# mine", "history-lines", "5")) == "# mine\nhistory-lines = 5\n");
  for (const auto* value : {R"(say "it's" \ $x)", "two\nlines", "日本", "007", ""})
    CHECK(must(parse_config(must(with_setting("", "notify-command", value)))).notify_command ==
          value);
  for (const auto& [key, value] : list_settings({}))
    CHECK(list_settings(must(parse_config(must(with_setting("", key, value))))) ==
          list_settings({}));
}

} // namespace
} // namespace detach::test
