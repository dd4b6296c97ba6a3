// The agents' command lines, what of them is saved, and what their transcripts mean.
#include "providers/claude/claude.hpp"
#include "providers/codex/codex.hpp"
#include "providers/codex/rollout.hpp"
#include "providers/saved_environment.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/unit/scratch.hpp"

#include <algorithm>

#include <fcntl.h>

namespace detach::test {
namespace {

/// `line` has its words separated by spaces, and '+' for a space inside one.
Result<Invocation> invoke(const ProviderName& provider, std::string_view line,
                          std::optional<std::string> resume = {}, const Path& rules = "/no/such") {
  auto words = words_of(line);
  for (auto& word : words)
    std::ranges::replace(word, '+', ' ');
  const Environment environment{{"DETACH_CLAUDE_BIN=/bin/sh", "DETACH_CODEX_BIN=/bin/sh",
                                 "DETACH_CLAUDE_MANAGED_DIR=/no/such",
                                 "DETACH_CODEX_REQUIREMENTS_FILE=" + rules.native()}};
  return provider_of(provider).invoke({words, "/p", environment, std::move(resume)});
}

/// What follows the first `skipped` words of the command, or why there is none.
std::string command(const Result<Invocation>& invocation, std::size_t skipped) {
  return invocation ? join(std::span{invocation->arguments}.subspan(skipped), " ")
                    : complaint(invocation);
}

TEST_CASE("flags, their values and the prompt are told apart") {
  constexpr FlagGrammar grammar{"--bare|-b --print|-p", "--model|-m", "--debug", "--dirs"};
  const std::vector<std::array<std::string, 2>> table{
      {"--bare hi", "--bare() hi"},
      {"--model --bare hi", "--model(--bare) hi"},
      {"--model=x hi", "--model(x) hi"},
      {"-bpmx -m=y -m z", "--bare() --print() --model(x) --model(y) --model(z) "},
      {"--debug api --debug --bare", "--debug(api) --debug() --bare() "},
      {"--dirs a b -- --bare c", "--dirs(a,b) --bare,c"},
      {"--novel value hi", "--novel(value) hi"},
      {"- --model", "--model() -"}};
  for (const auto& [line, expected] : table) {
    const auto parsed = parse_arguments(words_of(line), grammar);
    std::string seen;
    for (const auto& flag : parsed.flags)
      seen += fmt::format("{}({}) ", flag.name, join(flag.values, ","));
    CHECK(seen + join(parsed.positionals, ",") == expected);
  }
  CHECK(parse_arguments({"--novel", "a prompt"}, grammar).positionals == Words{"a prompt"});
}

TEST_CASE("Claude Code's command line") {
  const std::vector<std::array<std::string, 2>> table{
      {"", "--permission-mode auto"},
      {"--model x a+prompt", "--permission-mode auto --model x a prompt"},
      {"--permission-mode=plan", "--permission-mode=plan"},
      {"--dangerously-skip-permissions", "--dangerously-skip-permissions"},
      {"--system-prompt --resume", "--permission-mode auto --system-prompt --resume"},
      {"-- --continue", "--permission-mode auto -- --continue"}};
  for (const auto& [line, expected] : table)
    CHECK(command(invoke(claude, line), 3) == expected);
  for (const auto* line : {"--session-id x", "--resume=x", "-r", "-c", "-pc", "--fork-session",
                           "--bg", "--background", "--tmux=classic", "-w", "hi --worktree x"})
    CHECK(command(invoke(claude, line), 3) == Containing{"cannot be passed on: "});
  CHECK(command(invoke(claude, "-- doctor"), 3) == Containing{"for a subcommand"});

  const auto fresh = must(invoke(claude, ""));
  CHECK(command(fresh, 1).starts_with("--session-id " + fresh.conversation->id));
  CHECK(fresh.conversation->id != must(invoke(claude, "")).conversation->id);
  CHECK(command(invoke(claude, "--model x", "ID"), 1) == "--resume ID --model x");
}

TEST_CASE("Codex's command line") {
  const std::vector<std::array<std::string, 2>> table{
      {"a+prompt", "-a never -s workspace-write a prompt"},
      {"-aon-request", "-s workspace-write -aon-request"},
      {"--sandbox=read-only", "-a never --sandbox=read-only"},
      {"-c approval_policy+=+x", "-s workspace-write -c approval_policy = x"},
      {"-m -a", "-a never -s workspace-write -m -a"},
      {"--yolo", "--yolo"},
      {"--approve-for-me", "--approve-for-me"},
      {"--yolo -- exec", "--yolo -- exec"}};
  for (const auto& [line, expected] : table)
    CHECK(command(invoke(codex, line), 1) == "--no-daemon --no-alt-screen -C /p " + expected);
  CHECK(command(invoke(codex, "--yolo --no-daemon --no-alt-screen"), 1) ==
        "-C /p --yolo --no-daemon --no-alt-screen");
  CHECK(command(invoke(codex, "", "ID"), 1) == "resume ID --no-daemon --no-alt-screen -C /p");
  for (const auto* line : {"-C /", "-C/", "--cd=/", "--remote x", "--worktree"})
    CHECK(command(invoke(codex, line), 1) == Containing{"cannot be passed on: "});
  CHECK(command(invoke(codex, "-m x exec"), 1) == Containing{"for a subcommand"});
  CHECK(command(invoke(codex, "resume --last"), 1) == Containing{"detach resume"});
}

TEST_CASE("Codex gets no default that its managed requirements forbid") {
  const Sandbox box;
  const std::vector<std::array<std::string, 2>> table{
      {"allowed_approval_policies = ['on-request']", "-s workspace-write"},
      {"allowed_approval_policies = [\r\n  \"never\", # ok\r\n]", "-a never -s workspace-write"},
      {"allowed_sandbox_modes = ['read-only']", "-a never"},
      {"not toml", ""}};
  for (const auto& [requirements, expected] : table) {
    write_file(box.root / "requirements.toml", requirements);
    CHECK(command(invoke(codex, "", {}, box.root / "requirements.toml"), 5) == expected);
  }
}

TEST_CASE("what is saved for a later run holds no prompt and no secret") {
  const std::vector<std::tuple<ProviderName, std::string, std::string>> table{
      {claude, "--add-dir a b --model x -n label a+prompt", "--add-dir a b --model x -n label|"},
      {claude, "--max-turns 3 --verbose", "--verbose|"},
      {claude, R"(--settings {"env":{"MY_TOKEN":"x"}} --bare)", "--bare|--settings"},
      {claude, "--plugin-url https://me:pw@example.invalid/", "|--plugin-url"},
      {claude, "--novel-api-key abc", "|--novel-api-key"},
      {codex, "--env A=b -i a.png -c max_tokens=5", "-c max_tokens=5|--env"},
      {codex, "--remote-auth-token-env NAME", "--remote-auth-token-env NAME|"},
      {shell, "/bin/sh --password abc -v API_KEY=abc x",
       "/bin/sh --password (withheld) -v (withheld) x|"}};
  for (const auto& [provider, line, expected] : table) {
    const auto saved = must(invoke(provider, line)).saved;
    CHECK(join(saved.words, " ") + '|' + join(saved.withheld, " ") == expected);
  }
  CHECK(settings_to_save(Environment{{"CODEX_HOME=/x", "OPENAI_API_KEY=k", "OTHER=o",
                                      "OPENAI_BASE_URL=https://me:pw@example.invalid"}}) ==
        Words{"CODEX_HOME=/x"});
}

TEST_CASE("Claude Code's folder for a project") {
  CHECK(claude_project_slug("/srv/my app.v2") == "-srv-my-app-v2");
  CHECK(claude_project_slug("/日/😀/e\u0301") == "------e-");
  CHECK(claude_project_slug("/caf\xe9") == "-caf-");
  CHECK(claude_project_slug('/' + std::string(250, 'a')) ==
        '-' + std::string(199, 'a') + "-feo44x");
}

/// "STATE PROMPT>REPLY" for each turn.
std::string turns_of(const Transcript& transcript) {
  Words turns;
  for (const auto& turn : transcript.turns)
    turns.push_back(fmt::format("{} {}>{:.20}", name_of(turn.state), turn.prompt,
                                turn.error ? '!' + *turn.error : turn.reply));
  return join(turns, "; ");
}

Transcript folded(const ProviderName& provider, const Words& records) {
  Transcript transcript;
  for (const auto& record : records)
    agent_of(provider).transcript_fold()(Json{record}.view(), transcript);
  return transcript;
}

std::string user(std::string_view text, std::string_view more = R"("promptSource":"typed")") {
  return fmt::format(R"({{"type":"user",{},"message":{{"content":"{}"}}}})", more, text);
}

std::string assistant(std::string_view id, std::string_view text, std::string_view model = "m") {
  return fmt::format(R"({{"type":"assistant","isApiErrorMessage":{},"message":{{"id":"{}",)"
                     R"("model":"{}","content":[{{"type":"text","text":"{}"}}]}}}})",
                     id == "error", id, model, text);
}

constexpr const char* turn_end = R"({"type":"system","subtype":"turn_duration"})";

TEST_CASE("Claude Code's records") {
  const std::vector<std::pair<Words, std::string>> table{
      {{user("q"), assistant("1", "tool"), assistant("2", "a"), assistant("2", "b"), turn_end},
       "waiting q>a\n\nb"},
      {{user("q"), user("[Request interrupted by user]", R"("rowSource":"harness")")},
       "interrupted q>"},
      {{user("[Request interrupted by user]")}, "working [Request interrupted by user]>"},
      {{user("q"), assistant("error", "400", "<synthetic>")}, "waiting q>!400"},
      {{user("q"), assistant("1", "No response requested.", "<synthetic>")}, "working q>"},
      {{user("q"), R"({"type":"system","subtype":"turn_duration","isSidechain":true})"},
       "working q>"},
      {{user("<command-name>", R"("v":1)"), user("m", R"("isMeta":true)"),
        user("s", R"("isCompactSummary":true)"), user("old", R"("v":1)")},
       "working old>"},
      {{turn_end, assistant("1", "a"), "[]", "7", R"({"type":"user","message":7})"}, ""}};
  for (const auto& [records, expected] : table)
    CHECK(turns_of(folded(claude, records)) == expected);

  const auto titled = folded(claude, {R"({"type":"custom-title","customTitle":"mine"})",
                                      R"({"type":"ai-title","aiTitle":"its"})", assistant("1", ""),
                                      assistant("error", "", "<synthetic>")});
  CHECK(titled.title.value_or("") == "mine");
  CHECK(titled.model.value_or("") == "m");
}

TEST_CASE("Codex's records") {
  const auto event = [](std::string_view type, std::string_view more = "") {
    return fmt::format(R"({{"type":"event_msg","payload":{{"type":"{}"{}}}}})", type, more);
  };
  const auto start = event("task_started");
  const auto prompt =
      event("item_completed", R"(,"item":{"type":"UserMessage","content":[{"text":"q"}]})");
  const std::vector<std::pair<Words, std::string>> table{
      {{start, prompt, event("task_complete", R"(,"last_agent_message":"a")")}, "waiting q>a"},
      {{start, event("task_complete", R"(,"error":{"message":"400"})")}, "waiting >!400"},
      {{start, prompt, event("turn_aborted")}, "interrupted q>"},
      {{event("turn_started"), start, event("turn_complete")}, "working >; waiting >"},
      {{event("task_complete"), event("token_count", R"(,"info":null)"), "{}"}, ""}};
  for (const auto& [records, expected] : table)
    CHECK(turns_of(folded(codex, records)) == expected);
}

TEST_CASE("a transcript is read once, through torn lines, a move and a replacement") {
  const Sandbox box;
  auto file = box.root / "first.jsonl";
  TranscriptReader reader{agent_of(claude).transcript_fold()};
  const auto after_appending = [&](const std::string& bytes) {
    must(os::write_all(must(os::open_file(file, O_WRONLY | O_CREAT | O_APPEND)).get(), bytes));
    return turns_of(reader.catch_up(file));
  };
  CHECK(turns_of(reader.catch_up(file)) == "");
  CHECK(after_appending(user("one") + '\n' + std::string{turn_end}.substr(0, 20)) ==
        "working one>");
  CHECK(after_appending(std::string{turn_end}.substr(20) + '\n') == "waiting one>");
  CHECK(after_appending(R"({"torn)" + std::string(4096, '\0') + "\n\n" + user("two") + "\r\n") ==
        "waiting one>; working two>");

  // What was read is not read again, so this goes unseen.
  must(os::write_at(must(os::open_file(file, O_WRONLY)).get(), user("ONE"), 0));
  std::filesystem::rename(file, box.root / "moved.jsonl");
  file = box.root / "moved.jsonl";
  CHECK(after_appending(assistant("1", std::string(200'000, 'a')) + '\n') ==
        "waiting one>; working two>" + std::string(20, 'a'));
  CHECK(reader.catch_up(file).last_turn()->reply.size() == 200'000);

  write_file(file, user("restored") + '\n');
  CHECK(turns_of(reader.catch_up(file)) == "working restored>");
  for (int count = 0; count < 20; ++count)
    after_appending(user("more") + '\n');
  CHECK(reader.catch_up(file).turns.size() == 8);
}

TEST_CASE("the real agents' transcripts") {
  const auto folder = recordings();
  if (!folder)
    return;
  const auto read = [&](const ProviderName& provider, const std::string& name) {
    const auto* under = provider == claude ? "claude/transcripts" : "codex/rollouts";
    return Transcript{TranscriptReader{agent_of(provider).transcript_fold()}.catch_up(
        *folder / under / (name + ".jsonl"))};
  };
  const std::vector<std::tuple<ProviderName, std::string, std::string>> table{
      {claude, "after-clear", "waiting again>ACK again"},
      {claude, "compact-clear-resume", "waiting hello there>ACK hello there"},
      {claude, "api-error",
       "waiting @err 400>!API Error: 400 mock; waiting @err 529>!API Error: Repeated"},
      {claude, "interrupted", "interrupted @slow 20>ACK slow 20\ntick 0\nt; working @hang 20>"},
      {claude, "tool-approved-then-declined",
       "waiting @bash touch a>TOOL DONE; interrupted @bash touch b>Calling a tool."},
      {codex, "fork", "waiting in fork>ECHO: in fork"},
      {codex, "error", R"(waiting ERROR 400>!{"error": {"message)"},
      {codex, "tool-with-approval", "Tool finished."},
      {codex, "interrupted", "interrupted SLOW"},
      {codex, "killed-mid-turn", "ECHO: after-nosql; working "}};
  for (const auto& [provider, name, expected] : table)
    CHECK(turns_of(read(provider, name)) == Containing{expected});

  const auto describe = [](const Transcript& transcript) {
    return fmt::format("{} {}/{} {}", transcript.model.value_or(""),
                       transcript.context_used_tokens.value_or(0),
                       transcript.context_window.value_or(0), transcript.title.value_or(""));
  };
  CHECK(describe(read(claude, "plain")) == "claude-opus-5-6 5462/0 Mock title");
  CHECK(describe(read(codex, "plain")) == "mock-model 4020/258400 ");
  const auto rewound = read_rollout_head(*folder / "codex/rollouts/rewind-segment.jsonl").value();
  CHECK(rewound.base == rewound.id);
  CHECK_FALSE(rewound.parent);
  CHECK(read_rollout_head(*folder / "codex/rollouts/subagent.jsonl").value().parent);
}

TEST_CASE(
    "a new record of permissions is saved at once, unless reading it again would do no harm") {
  const auto differs = [](const std::string& was, const std::string& recorded,
                          const std::string& is, Duration turn_later = 1s) {
    return differs_lastingly(
        Conversation{.prompted_at = Time{1h}, .choices = {"last_record=1", "mode=" + was}},
        {.prompted_at = Time{1h} + turn_later, .choices = {"last_record=2", "mode=" + is}},
        {.permissions = Choices{{"mode=" + recorded}}, .permissions_record = "2"});
  };
  CHECK_FALSE(differs("plan", "plan", "plan"));
  CHECK(differs("auto", "plan", "plan"));
  CHECK(differs("auto", "auto", "plan"));
  // A key has overruled the record, which would bring the looser mode back.
  CHECK(differs("plan", "auto", "plan"));
  // The next record of the same turn may have the saved name, and would not be read.
  CHECK(differs("auto", "auto", "auto", 0s));
}

} // namespace
} // namespace detach::test
