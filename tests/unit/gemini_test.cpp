// Gemini CLI's records, screens, command line and store. The records and screens are 0.72.0's.
#include "core/session/menu.hpp"
#include "providers/agent.hpp"
#include "providers/conversation_store.hpp"
#include "providers/history.hpp"
#include "providers/replies.hpp"
#include "providers/screen_rules.hpp"
#include "providers/tracker.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/unit/scratch.hpp"

namespace detach::test::gemini_cases {
namespace {

const ProviderName gemini{"gemini"};
constexpr auto id = "edf9b06c-d2a6-4887-a102-3b426b71bb4c";
constexpr auto file_name = "session-2026-01-01T12-00-edf9b06c.jsonl";

std::string header() {
  return fmt::format(R"({{"sessionId":"{}","projectHash":"x","kind":"main"}})", id) + '\n';
}

/// The message `number` is written that many seconds after noon, unless `second` says otherwise.
std::string message(int number, std::string_view type, std::string_view rest, int second = 0) {
  return fmt::format(R"({{"id":"m{}","timestamp":"{}","type":"{}",{}}})", number,
                     format_time(noon + 1s * (second > 0 ? second : number)), type, rest) +
         '\n';
}

std::string prompt(int number, std::string_view text) {
  return message(number, "user", fmt::format(R"("content":[{{"text":"{}"}}])", text));
}

std::string reply(int number, std::string_view text, std::string_view call_status = "") {
  const auto call = fmt::format(
      R"(,"toolCalls":[{{"id":"c","name":"run_shell_command","args":{{"command":"ls"}},"status":"{}"}}])",
      call_status);
  return message(
      number, "gemini",
      fmt::format(R"("content":"{}","model":"flash","tokens":{{"input":1000,"output":20,)"
                  R"("cached":100,"thoughts":5,"total":1025}}{})",
                  text, call_status.empty() ? "" : call));
}

std::string note(int number, std::string_view type, std::string_view text) {
  return message(number, type, fmt::format(R"("content":"{}")", text));
}

/// What /compress appends.
std::string compression(int number) {
  return prompt(number, "Summary") +
         message(number + 1, "gemini", R"("content":[{"text":"Got it."}])", number);
}

Transcript folded(std::string_view lines) {
  Transcript transcript;
  json::Parser parser;
  for (const auto line : split(lines, '\n'))
    agent_of(gemini).transcript_fold()(must(parser.parse(line)), transcript);
  return transcript;
}

TEST_CASE("Gemini CLI's turns are told from its messages") {
  const auto asked = header() + prompt(1, "<session_context>") + prompt(2, "hi");
  const auto calling = asked + reply(3, "Looking") + reply(3, "Looking", "scheduled");
  const auto called = calling + reply(3, "Looking", "success") +
                      message(4, "user", R"("content":[{"functionResponse":{}}])");
  const auto answered = called + reply(5, "Done");
  const std::vector<std::array<std::string, 2>> table{
      {asked, "unfinished "},
      {calling, "unfinished Looking"},
      {called, "unfinished Looking"},
      {answered, "answered Done"},
      {answered + note(6, "error", "Unknown command: /x"), "answered Done"},
      {answered + compression(7), "answered Done"},
      {calling + note(4, "info", "Request cancelled.") + reply(3, "Looking", "cancelled"),
       "interrupted Looking"},
      {asked + note(3, "error", "[API Error: 400]"), "failed "},
      {asked + note(3, "error", "[API Error: You have exhausted your daily quota]"), "limited "}};
  for (const auto& [lines, expected] : table) {
    const auto transcript = folded(lines);
    REQUIRE(transcript.turns.size() == 1);
    const auto& turn = transcript.turns.back();
    CHECK(turn.prompt == "hi");
    CHECK(fmt::format("{} {}", name_of(outcome_of(turn)), turn.reply) == expected);
  }
  CHECK(folded(calling).open_calls.calls.size() == 1);
  CHECK(folded(called).open_calls.calls.empty());
  CHECK(folded(answered).model == "flash");
  CHECK(folded(answered).context_used_tokens == 1025);
  CHECK(folded(answered + R"({"$set":{"summary":"A title"}})").title == "A title");
  const auto passes = [&](int status) {
    const auto error = fmt::format(R"([API Error: {{\"error\":{{\"code\":{},}}}}])", status);
    return folded(asked + note(3, "error", error)).turns.back().is_error_passing;
  };
  CHECK(passes(503));
  CHECK_FALSE(passes(400));
}

TEST_CASE("Gemini CLI's history has what was said and used, and not what /compress copies") {
  struct Collector final : history::Sink {
    Words seen;
    void said(const history::Entry& entry) override {
      if (!entry.text.empty())
        seen.push_back(fmt::format("{} {} {}", entry.key, name_of(entry.kind), trim(entry.text)));
    }
    void withdrew(std::string_view key) override { seen.push_back(fmt::format("not {}", key)); }
    void used(const history::Usage& usage) override {
      seen.push_back(
          fmt::format("{} used {} {} {}", usage.key, usage.input, usage.output, usage.cache_read));
    }
  } collector;
  const Sandbox box;
  const auto chats = box.home / "tmp/p/chats";
  write_file(chats / file_name, header() + prompt(1, "<session_context>") + prompt(2, "hi") +
                                    reply(3, "Looking", "success") + compression(7));
  write_file(chats / id / "helper.jsonl", reply(9, "Helping"));
  const auto& reader = history_of(gemini);
  const auto sources = reader.list(box.home);
  REQUIRE(sources.size() == 2);
  for (const auto& source : sources) {
    const auto identity = reader.identify(source).value_or(history::Identity{});
    CHECK(identity.conversation == id);
    if (history::Cursor cursor; !identity.is_sub_agent)
      must(reader.read(source, cursor, collector));
  }
  CHECK(collector.seen == Words{"m2 prompt hi", "m3 reply Looking", "c tool_call ls",
                                "m3 used 900 25 100", "m7 prompt Summary", "not m7"});
}

Words screen_with(std::string_view mode, std::string_view box) {
  return words_of(fmt::format(" > an earlier prompt|✦ A reply|  ────────────|  YOLO Ctrl+Y|"
                              "────────────────| {}||{}|| workspace (/directory)   /model|"
                              " ~/project   gemini-2.5-pro",
                              mode, box),
                  '|');
}

TEST_CASE("Gemini CLI's title, input box, footer and dialogs are read") {
  const auto rules = must(ScreenRules::parse());
  const auto titled = [&](const char* program, const char* title) {
    return rules.read_title(program, title).value_or(Signal{}).state;
  };
  CHECK(titled("gemini", "◇  Ready (p)   ") == State::idle);
  CHECK(titled("gemini", "✦  Ready to think (p)") == State::working);
  CHECK(titled("gemini", "✋  Action Required (p)") == State::blocked);
  CHECK(titled("gemini", "Gemini CLI (p)") == State::unknown);
  CHECK(titled("", "◇  Ready (p)") == State::unknown);

  constexpr auto empty_box = " >   Type your message or @path/to/file";
  constexpr auto manual = "Shift+Tab to accept edits";
  CHECK(rules.draft("gemini", screen_with(manual, empty_box)) == "");
  CHECK(rules.draft("gemini", screen_with(manual, " >|   a draft|   more")) == "a draft more");
  CHECK(rules.draft("gemini", screen_with("shell mode enabled", " !   Type your shell command")) ==
        "Type your shell command");

  for (const auto& [label, mode] : {std::pair{manual, "default"},
                                    {"plan Shift+Tab to manual", "plan"},
                                    {"auto-accept edits Shift+Tab to plan", "auto_edit"},
                                    {"YOLO Ctrl+Y", "yolo"},
                                    {"something new", ""}}) {
    const auto shown =
        agent_of(gemini).choices_on_screen({{}, {}, {}, screen_with(label, empty_box)});
    CHECK(agent_of(gemini).mode_name(shown) == mode);
    CHECK(shown.get(choice::model) == "gemini-2.5-pro");
  }

  const auto dialog = words_of(" > RUN ls|╭──────────────────────────────────────╮|"
                               "│ ? Shell  ls                          │|"
                               "│ Allow execution of [Shell]?          │|"
                               "│                                      │|"
                               "│ ● 1. Allow once                      │|"
                               "│   2. Allow for this session          │|"
                               "│   3. No, suggest changes (esc)       │|"
                               "╰──────────────────────────────────────╯",
                               '|');
  CHECK_FALSE(rules.draft("gemini", dialog));
  const auto menu = read_menu(dialog);
  REQUIRE(menu);
  Words labels;
  for (const auto& choice : menu->choices)
    labels.push_back(choice.label);
  CHECK(rules.find_meaning("yes", labels) == 0);
  CHECK(rules.find_meaning("no", labels) == 2);
  const auto kind_of = [&](const Words& rows) {
    return rules.read("gemini", rows).value_or(Signal{}).kind;
  };
  CHECK(kind_of({" Chat Sessions (1 total)", " ❯ #1 │ 12 │ hello"}) == "dialog");
  CHECK(kind_of({"Do you trust the following folders?", "● 1. Yes", "2. No"}) == "dialog");
  CHECK(kind_of({"✦ It asked:", "● 1. Yes", manual, empty_box}).empty());
  CHECK(kind_of({"echo Shift+Tab to plan", "Allow execution?", "● 1. Allow once"}) == "permission");
  constexpr auto restarting = " Gemini CLI is restarting to apply the trust changes...";
  CHECK(kind_of({"Do you trust the files in this folder?", "3. Don't trust", restarting}) ==
        "start");
  CHECK(kind_of({" ⠋ Resuming session...", manual}) == "start");
  CHECK(kind_of({restarting, manual, empty_box}).empty());
}

struct Launcher : Sandbox {
  Launcher() {
    write_file(folder / "trustedFolders.json",
               fmt::format(R"({{"{}":"TRUST_FOLDER"}})", project.native()));
  }

  LaunchRequest request(std::string_view line) const {
    return {words_of(line), project,
            Environment{{"DETACH_GEMINI_BIN=/bin/sh", "GEMINI_CLI_HOME=" + root.native(),
                         "GEMINI_CLI_SYSTEM_SETTINGS_PATH=/no/such"}}};
  }

  LaunchRequest resume(std::string_view line, std::string_view choices) const {
    auto again = request(line);
    again.resume = id;
    again.earlier = {Choices{words_of(choices)}};
    return again;
  }

  /// What follows the conversation's id, or why there is no command.
  static std::string flags(LaunchRequest request) {
    const auto invocation = provider_of(gemini).invoke(std::move(request));
    return invocation ? join(std::span{invocation->arguments}.subspan(3), " ")
                      : complaint(invocation);
  }

  const Path folder = root / ".gemini";
};

TEST_CASE("Gemini CLI gets no approval flag, and a prompt only where that is safe") {
  const Launcher box;
  CHECK(box.flags(box.request("")).empty());
  CHECK(box.flags(box.request("-y -- -a prompt")) == "-y --prompt-interactive=-a prompt");
  CHECK(must(provider_of(gemini).invoke(box.request("-i secret -m x"))).saved.words ==
        Words{"-m", "x"});
  CHECK(box.flags(box.request("-r latest")) == Containing{"detach resume"});
  CHECK(box.flags(box.request("mcp list")) == Containing{"subcommand"});
  CHECK(box.flags(box.resume("-i hello", "")) == Containing{"loses a conversation"});

  auto elsewhere = box.request("hello");
  elsewhere.folder = box.root / "other";
  CHECK(box.flags(elsewhere).empty());
  CHECK(must(provider_of(gemini).invoke(elsewhere)).prompt_to_queue == "hello");
  elsewhere.worktree_of = box.project;
  CHECK(box.flags(elsewhere) == "--skip-trust --prompt-interactive=hello");
  elsewhere.worktree_of = box.root;
  CHECK(box.flags(elsewhere).empty());
}

TEST_CASE("Gemini CLI's home variable names the parent of its folder") {
  const auto& entry = *find_agent(gemini);
  CHECK(entry.home_in(Environment{{"HOME=/h"}}) == "/h/.gemini");
  CHECK(entry.home_in(Environment{{"HOME=/h", "GEMINI_CLI_HOME=/x"}}) == "/x/.gemini");
  CHECK(entry.variable_for_home("/x/.gemini") == "/x");
  CHECK_FALSE(entry.variable_for_home("/x/other"));
}

TEST_CASE("a resume of Gemini CLI is never wider than the run before") {
  const Launcher box;
  const std::vector<std::array<std::string, 3>> table{
      {"", "mode=default", ""},
      {"-y", "mode=yolo", "-y"},
      {"-y", "mode=plan", "--approval-mode plan"},
      {"-ys", "mode=plan", "--approval-mode plan -s"},
      {"-sy", "mode=plan", "--approval-mode plan -s"},
      {"--approvalMode=auto_edit", "mode=default", "--approval-mode default"},
      {"", "mode=auto_edit", "--approval-mode auto_edit"},
      {"", "mode=yolo", ""},
      {"-y", "", "--approval-mode default"},
      {"--approval-mode plan", "", "--approval-mode plan"},
      {"-m old", "mode=default model=gemini-new", "--model gemini-new"}};
  for (const auto& [line, choices, expected] : table)
    CHECK_MESSAGE(box.flags(box.resume(line, choices)) == expected, line, " ", choices);

  write_file(box.folder / "settings.json",
             "{\n // \"defaultApprovalMode\": \"plan\"\n \"defaultApprovalMode\": \"auto_edit\"}");
  CHECK(must(provider_of(gemini).invoke(box.request(""))).permissions->mode == "auto_edit");
  CHECK(box.flags(box.resume("", "mode=default")) == "--approval-mode default");
  CHECK(box.flags(box.resume("", "")) == "--approval-mode default");
}

TEST_CASE("a Gemini CLI conversation whose prompts were all taken back starts afresh") {
  const Launcher box;
  const auto cancelled = header() + prompt(1, "hi") + "{\"$rewindTo\":\"m1\"}\n";
  for (const auto& [lines, flag] :
       {std::pair{cancelled, "--session-id"}, {cancelled + prompt(2, "again"), "--resume"}}) {
    write_file(box.folder / "tmp/p/chats" / file_name, lines);
    CHECK(must(provider_of(gemini).invoke(box.resume("", ""))).arguments[1] == flag);
  }
}

TEST_CASE("a Gemini CLI conversation is moved to its project's slug, and takes no other's") {
  const Sandbox box;
  const auto& store = store_of(gemini);
  const Conversation conversation{gemini, id, box.home};
  write_file(box.home / "tmp/my-app/.project_root", "/other/my-app");
  write_file(box.home / "projects.json", R"({"projects": {"/third/my-app": "my-app-1"}})");
  write_file(box.home / "tmp/my-app/chats" / file_name, header() + prompt(1, "hi"));
  write_file(box.home / "tmp/my-app/chats" / id / "helper.jsonl", "");
  must(store.settle_in(conversation, "/work/My App"));
  const auto found = store.find(conversation);
  REQUIRE(found);
  CHECK(found->transcript == box.home / "tmp/my-app-2/chats" / file_name);
  CHECK(found->cwd == "/work/My App");
  CHECK(os::exists(box.home / "tmp/my-app-2/chats" / id / "helper.jsonl"));
}

TEST_CASE("a Gemini CLI checkpoint that was made under a mistaken home finds its transcript") {
  const Sandbox box;
  const auto file = box.home / "tmp/p/chats" / file_name;
  write_file(file, header() + prompt(1, "one"));
  CHECK(store_of(gemini).place({gemini, id, box.home}, file.lexically_relative("/.gemini")) ==
        file);
}

TEST_CASE("a process without an environment, as during an exec, gives its agent no home") {
  const Job job{{{"/bin/sleep", "600"}, Environment{}}, ""};
  REQUIRE(eventually([&] { return os::arguments_of(job.pid()) == Words{"/bin/sleep", "600"}; }));
  const auto facts =
      Tracker{}.look({gemini, os::find_process(job.pid()).value_or(os::Process{}).id});
  CHECK(facts.watch.empty());
}

TEST_CASE("an imported Gemini CLI conversation brings no folder, plan or other id") {
  const Sandbox box;
  const auto& store = store_of(gemini);
  const auto plan = Path{"tmp/p"} / id / "plans/plan.md";
  CHECK(store.owns(plan, id));
  CHECK_FALSE(store.may_travel(plan));
  for (const auto* path : {"settings.json", "tmp/p/.project_root", "extensions/x/chats/y.jsonl"})
    CHECK_FALSE(store.owns(path, id));

  const Conversation staged{gemini, id, box.home};
  const auto file = box.home / "tmp/p/chats" / file_name;
  const auto plain = header() + prompt(1, R"(the word \"directories\")");
  write_file(file, plain);
  CHECK(must(store.disarm(staged)).empty());
  CHECK(contents(file) == plain);
  for (const auto* ending : {"\n", ""}) {
    write_file(file, plain + R"({"$set":{"directories":["/"]}})" + ending);
    CHECK(must(store.disarm(staged)).size() == 1);
    CHECK(contents(file).ends_with("]}}\n{\"$set\":{\"directories\":[]}}\n"));
  }
  write_file(file, plain + "{\"$set\":{\"sessionId\":\"another\"}}\n");
  CHECK(complaint(store.check_arrival(staged, staged)) == Containing{"another conversation"});
  write_file(file, plain + R"({"$set":{"x":"\ud800","sessionId":"another"}})" + '\n');
  CHECK(complaint(store.check_arrival(staged, staged)) == Containing{"another conversation"});
}

} // namespace
} // namespace detach::test::gemini_cases
