// scan, watch, adopt and restore for agents that were started without detach, with the mock agent.
#include "core/base/json_fields.hpp"
#include "core/store/outside.hpp"
#include "tests/keeping/power_cut.hpp"
#include "tests/outside/outsiders.hpp"

#include <fcntl.h>
#include <termios.h>

namespace detach::test {
namespace {

const std::string odd_text = R"(it's "a" $HOME `x` #{y};)";

int pid_of(const Json& agent) {
  return static_cast<int>(agent.number("pid"));
}

TEST_CASE("a scan lists each interactive agent once, and nothing else") {
  OutsideSandbox box;
  box.start_agent("claude", "managed");
  box.folder = box.project / odd_text;
  must(os::make_folders(box.folder));
  auto first = box.agent_tab("claude --append-system-prompt " + shell_quote(odd_text), "one");
  const auto second = box.agent_tab(R"(claude --settings '{"apiKey":"hush"}')", "two");
  write_file(box.root / "wrapper" / "codex",
             fmt::format("#!/bin/sh\n{} \"$@\"\nexit\n", (box.root / "bin" / "codex").native()));
  const auto wrapped = box.agent_tab(
      fmt::format("chmod +x {0}; {0} -m o3", (box.root / "wrapper" / "codex").native()), "three");
  const auto printing = box.agent_tab("claude -p", "print");
  const auto subcommand = box.agent_tab("codex", "exec");
  const auto elsewhere = box.agent_tab("HOME=$TMPDIR claude", "other-home");

  auto agents = scan(box);
  REQUIRE(agents.size() == 3);
  for (std::size_t index = 0; index < agents.size(); ++index) {
    const auto launch = box.launch(index + 2);
    CHECK(agents[index].number("pid") == launch.number("pid"));
    CHECK(agents[index].text("provider") == launch.text("agent"));
    CHECK(agents[index].text("agent_session_id") == launch.text("id"));
    CHECK(agents[index].text("cwd") == box.folder);
    CHECK(agents[index].text("tty") == *os::process_link(pid_of(launch), "fd/0"));
  }
  CHECK(strings_in(agents[0]["flags"]) == Words{"--append-system-prompt", odd_text});
  CHECK(strings_in(agents[1]["arguments"]) == Words{"--settings", "(withheld)", "two"});
  CHECK(strings_in(agents[2]["flags"]) == Words{"-m", "o3"});
  CHECK(box.ok({"scan"}) == Containing{agents[2].text("agent_session_id")});
  CHECK(load_outsiders(box.paths()).empty());

  first.type("/clear\r");
  REQUIRE(eventually([&] { return !box.logged("command").empty(); }));
  CHECK(eventually([&] {
    return scan(box)[0].text("agent_session_id") == box.logged("command")[0].text("id");
  }));
}

TEST_CASE("agents that lose their terminals come back as they were, from checkpoints if need be") {
  OutsideSandbox box;
  box.ok({"watch", "on"});
  box.folder = box.project / odd_text;
  must(os::make_folders(box.folder));
  std::vector<Terminal> tabs;
  // Like the real one at times, it exits with 0 when its terminal closes.
  tabs.push_back(box.agent_tab(
      "MOCK_AGENT_ON_SIGNAL=0 API_KEY=hush CLAUDE_CONFIG_DIR=~/own claude --append-system-prompt " +
          shell_quote(odd_text),
      "one"));
  tabs.push_back(box.agent_tab("claude --settings token=hush", "two"));
  tabs.push_back(box.agent_tab("exec codex -m o3", "three"));
  const auto agents = await_watched(box, 3);
  REQUIRE(eventually([&] { return occurrences(stored_text(box), "ACK t") >= 2; }));
  for (std::size_t index = 0; index < tabs.size(); ++index) {
    tabs[index].hang_up();
    REQUIRE(ends(pid_of(agents[index])));
  }
  REQUIRE(box.restorable() == 3);
  CHECK(!stored_text(box).contains("hush"));
  must(os::remove_tree(box.home / ".claude"));
  must(os::remove_tree(box.home / ".codex"));

  box.folder = box.home;
  CHECK(box.ok({"restore"}) == Containing{"left out --settings"});
  const auto one = box.resumed_after("one");
  CHECK(argv_of(one) == fmt::format("--resume|{}|--permission-mode|auto|--append-system-prompt|{}",
                                    one.text("id"), odd_text));
  CHECK(one["environment"]["CLAUDE_CONFIG_DIR"].text() == box.home / "own");
  // The settings that were left out may have restricted it.
  CHECK(argv_of(box.resumed_after("two")) ==
        fmt::format("--resume|{}|--permission-mode|default", agents[1].text("agent_session_id")));
  CHECK(argv_of(box.resumed_after("three")).ends_with("|-m|o3"));
  for (const auto* prompt : {"one", "two", "three"})
    CHECK(box.resumed_after(prompt).text("cwd") == box.project / odd_text);
  CHECK(box.prompts() == Words{"one", "two", "three"});
  CHECK(scan(box).empty());
  CHECK(box.ok({"restore"}) == "Nothing to restore\n");
}

TEST_CASE("one that was quit is forgotten, and those that a shutdown ends one by one are kept") {
  OutsideSandbox box;
  box.ok({"watch", "on"});
  auto quit = box.agent_tab("claude", "quit");
  auto early = box.agent_tab("claude", "early");
  auto late = box.agent_tab("codex", "late");
  const auto last = box.agent_tab("codex", "last");
  const auto agents = await_watched(box, 4);
  quit.type("/exit\r");
  REQUIRE(eventually([&] { return load_outsiders(box.paths()).size() == 3; }));
  quit.hang_up();

  send_signal(pid_of(agents[1]), SIGTERM);
  await_watched(box, 2);
  CHECK(box.restorable() == 0);
  early.hang_up();
  CHECK(eventually([&] { return box.restorable() == 1; }));
  send_signal(pid_of(agents[2]), SIGKILL);
  await_watched(box, 1);
  cut_power();

  CHECK(box.ok({"restore"}) == Containing{"[3/3] Restored"});
  for (const auto* prompt : {"early", "late", "last"})
    CHECK(!argv_of(box.resumed_after(prompt)).contains(prompt));
}

TEST_CASE("the record follows the agent, is written only on change, and keeps to its terminals") {
  OutsideSandbox box;
  auto shell = box.tab("echo $((6*7))");
  REQUIRE(shell.shows("42"));
  box.ok({"watch", "on", "--terminal", "kitty"});
  const auto other = box.agent_tab("XTERM_VERSION=1 claude", "other");
  // No new process appears, only a new program in an old one.
  shell.type("KITTY_WINDOW_ID=1 exec claude first\n");
  REQUIRE(shell.shows("ACK first"));
  const auto agent = std::move(await_watched(box, 1)[0]);
  CHECK(agent.text("terminal") == "kitty");
  const auto file = outsider_folder(box.paths(), agent.text("key")) / "agent.json";
  REQUIRE(eventually([&] { return contents(file).contains("mock-claude"); }));
  const auto written = must(os::open_file(file, 0));

  shell.type("@permission\r");
  CHECK(eventually([&] { return watched(box)[0].text("blocked_on") == "permission"; }));
  shell.type("y");
  await_watched(box, 1);
  kill_process(box.daemon_pid());
  await_watched(box, 1);
  CHECK(os::names_file(file, written.get()));

  shell.type("/clear\r");
  REQUIRE(eventually([&] { return !box.logged("command").empty(); }));
  CHECK(eventually([&] { return contents(file).contains(box.logged("command")[0].text("id")); }));
  CHECK(box.ok({"watch", "off"}) == "Watch is off\n");
  CHECK(eventually([&] { return !os::exists(file.parent_path()); }));
}

TEST_CASE("a conversation that still runs is skipped, and an entry that fails stays") {
  OutsideSandbox box;
  box.ok({"watch", "on"});
  auto first = box.agent_tab("claude", "one");
  box.folder = box.home / "disk";
  must(os::make_folders(box.folder));
  auto second = box.agent_tab("codex", "two");
  box.folder = box.project;
  const auto agents = await_watched(box, 2);
  first.hang_up();
  second.hang_up();
  REQUIRE(eventually([&] { return box.restorable() == 2; }));
  auto again = box.tab("claude -r " + agents[0].text("agent_session_id"));
  await_watched(box, 1);
  must(os::move_file(box.home / "disk", box.home / "unmounted"));

  const auto outcome = box.detach({"restore"});
  CHECK(outcome.status == 1);
  CHECK(outcome.out == Containing{"Skipped"});
  CHECK(outcome.out == Containing{"disk is gone"});
  CHECK(box.logged("launch").size() == 3);

  must(os::move_file(box.home / "unmounted", box.home / "disk"));
  again.hang_up();
  REQUIRE(eventually([&] { return load_outsiders(box.paths()).empty() && box.restorable() == 2; }));
  CHECK(box.ok({"restore"}) == Containing{"[2/2] Restored"});
  CHECK(box.logged("launch").size() == 5);
}

TEST_CASE("a conversation that only Codex's shared daemon still holds is waited for") {
  OutsideSandbox box;
  box.ok({"watch", "on"});
  auto tab = box.agent_tab("codex", "one");
  const auto agent = std::move(await_watched(box, 1)[0]);
  tab.hang_up();
  REQUIRE(ends(pid_of(agent)));
  auto lock = must(os::try_lock(box.home / ".codex/thread-writer-locks" /
                                (agent.text("agent_session_id") + ".lock")));
  const Terminal caller{box, {"detach", "restore", "--tabs"}};
  REQUIRE(caller.shows("waiting for Codex's shared daemon"));
  CHECK(box.logged("launch").size() == 1);
  lock = {};
  CHECK(caller.shows("Mock codex\none"));
}

TEST_CASE("adopt asks, takes only an idle agent, and ends none that it cannot start again") {
  for (const auto& name : both_agents) {
    INFO(name);
    OutsideSandbox box;
    const auto go = box.root / "go";
    auto tab = box.tab(fmt::format("{} --model m @until={}", name, go.native()));
    REQUIRE(
        eventually([&] { return !scan(box).empty() && scan(box)[0].text("state") == "working"; }));
    const int pid = pid_of(scan(box)[0]);
    const auto operand = std::to_string(pid);
    CHECK(box.refused({"adopt", "--force", operand}) == Containing{"is working"});
    write_file(go, "");
    REQUIRE(eventually([&] { return scan(box)[0].text("state") == "idle"; }));

    CHECK(box.refused({"adopt", operand}) == Containing{"--force"});
    CHECK(box.refused({"adopt", "--force", std::to_string(tab.pid())}) == Containing{"no agent"});
    CHECK(box.refused({"adopt", "x"}) == Containing{"not a pid"});
    CHECK(box.run({"env", "DETACH_CLAUDE_BIN=/none", "DETACH_CODEX_BIN=/none", "detach", "adopt",
                   "-f", operand})
              .err == Containing{"/none"});
    REQUIRE(is_running(pid));

    Terminal adopter{box, {"detach", "adopt", operand}};
    REQUIRE(adopter.shows("[y/N]"));
    adopter.type("y\n");
    REQUIRE(adopter.shows("Mock " + name));
    CHECK(!is_running(pid));
    CHECK(box.launch(2).text("id") == box.launch(1).text("id"));
    CHECK(argv_of(box.launch(2)).ends_with("--model|m"));
    CHECK(scan(box).empty());
    CHECK(load_lost_tabs(box.paths()).empty());
  }
}

TEST_CASE("adopt does not wait for a terminal whose output is stopped") {
  OutsideSandbox box;
  const auto tab = box.agent_tab("claude", "hello");
  const int pid = pid_of(scan(box).at(0));
  const auto terminal =
      must(os::open_file(os::output_terminal(pid).value_or(""), O_WRONLY | O_NOCTTY));
  REQUIRE(tcflow(terminal.get(), TCOOFF) == 0);
  box.ok({"adopt", "--force", std::to_string(pid)});
  CHECK(!is_running(pid));
}

TEST_CASE("the dashboard shows unmanaged agents with their state, and adopts one") {
  OutsideSandbox box;
  box.ok({"watch", "on"});
  Terminal dashboard{box, {"detach", "ui"}, {.size = {120, 36}}};
  auto tab = box.tab("claude @permission");
  REQUIRE(dashboard.shows(fmt::format("unmanaged {}", box.launch().number("pid"))));
  REQUIRE(dashboard.shows("blocked (permission)"));
  dashboard.type("s");
  CHECK(dashboard.shows("it is outside detach"));
  tab.type("y");
  REQUIRE(dashboard.shows("1 idle"));
  dashboard.type("ay");
  CHECK(dashboard.shows("Mock claude"));
  CHECK(!dashboard.screen().contains("unmanaged"));
}

std::string entry(std::string_view tool, const Path& cwd, const std::string& id = "",
                  const Words& flags = {}) {
  return fmt::format(R"({{"tool":"{}","sessionId":{},"cwd":{},"flags":{}}})", tool,
                     id.empty() ? "null" : json::dump(id), json::dump(cwd), json::dump(flags));
}

TEST_CASE("restore --from resumes what is known, and continues only what can be nobody else's") {
  OutsideSandbox box;
  std::vector<Terminal> tabs;
  for (const auto* name : {"known", "alone", "crowded", "running"}) {
    box.folder = box.home / name;
    must(os::make_folders(box.folder));
    tabs.push_back(box.agent_tab("claude", name));
  }
  for (std::size_t index = 0; index < 3; ++index) {
    tabs[index].hang_up();
    REQUIRE(ends(pid_of(box.launch(index + 1))));
  }
  const Words entries{entry("claude", box.home / "known", box.launch(1).text("id"),
                            {"--model", odd_text, "--continue", "-w"}),
                      entry("claude", box.home / "alone", "", {"--verbose"}),
                      entry("claude", box.home / "crowded"),
                      entry("claude", box.home / "crowded"),
                      entry("claude", box.home / "running", box.launch(4).text("id")),
                      entry("codex", box.home / "known"),
                      entry("claude", box.home / "known", "0199a3f2-6c1e-7b40-9d55-3e8f0a1b2c3d")};
  const auto file = box.root / "restore.json";
  write_file(file, '[' + join(entries, ",") + ']');
  CHECK(box.ok({"restore", "--from", file, "--dry-run"}) ==
        Containing{"[7/7] Would restore claude"});
  CHECK(box.ok({"list", "--json"}).empty());

  const auto outcome = box.detach({"restore", "--from", file});
  CHECK(outcome.err == Containing{"1 of 7 could not be restored"});
  CHECK(outcome.out == Containing{"no valid transcript"});
  CHECK(outcome.out == Containing{"[5/7] Skipped"});
  CHECK(occurrences(outcome.out, "its conversation is not known") == 4);
  CHECK(argv_of(box.resumed_after("known")).ends_with("|--model|" + odd_text));
  CHECK(argv_of(box.resumed_after("alone")) == "--continue|--permission-mode|auto|--verbose");
  // A fresh one gets none of detach's own permissions.
  CHECK(strings_in(box.launch(7)["argv"]) == Words{"--session-id", box.launch(7).text("id")});
  CHECK(strings_in(box.launch(8)["argv"]) == Words{"--session-id", box.launch(8).text("id")});
  CHECK(!argv_of(box.launch(9)).contains("never"));

  CHECK(occurrences(box.detach({"restore", "--from", file}).out, "Skipped") == 6);
  CHECK(box.logged("launch").size() == 9);
  CHECK(box.refused({"restore", "--from", box.root / "none"}) == Containing{"No such file"});
}

} // namespace
} // namespace detach::test
