// What a session is doing, by each witness in turn, and which conversation it is in.
#include "tests/mock_agent/mock_agent.hpp"
#include "tests/support/terminal.hpp"

namespace detach::test {
namespace {

/// A shell session that runs each line that it is sent, and shows neither the line nor a prompt.
void spawn_puppet(const Sandbox& box, const std::string& name, const Words& options = {}) {
  Words arguments{"spawn", name};
  arguments.insert(arguments.end(), options.begin(), options.end());
  arguments.insert(
      arguments.end(),
      {"--", "sh", "-c", R"(stty -echo; echo ready; while read -r x; do eval "$x"; done)"});
  box.ok(arguments);
  box.ok({"wait", name, "--match", "ready", "--timeout", "30s"});
}

/// Returns once the supervisor has seen it.
void send_status(const Sandbox& box, const std::string& name, std::string_view payload) {
  static int sent = 0;
  const auto title = std::to_string(++sent);
  box.ok({"run", name, fmt::format(R"(printf '\033]7501;{}\a\033]2;{}\a')", payload, title)});
  REQUIRE(box.reaches(name, "title", title));
}

std::string state_of(const Sandbox& box, const std::string& name) {
  const auto record = box.record(name);
  return record.text("state") + " by " + record.text("state_source");
}

TEST_CASE("the state follows a turn, whichever witnesses the agent lacks") {
  const std::vector<std::array<std::string, 4>> cases{
      // The agent, what it lacks, and who tells of work and of a dialog.
      {"claude", "", "osc7501", "osc7501"},
      {"claude", "osc", "status_file", "status_file"},
      {"claude", "osc,status", "transcript", "screen"},
      {"codex", "", "osc7501", "osc7501"},
      {"codex", "osc", "transcript", "screen"}};
  for (const auto& [agent, without, tells_work, tells_dialog] : cases) {
    INFO(fmt::format("{} without '{}'", std::string_view{agent}, without));
    AgentSandbox box;
    box.environment.set("MOCK_AGENT_WITHOUT", without);
    box.start_agent(agent, "job");
    box.ok({"run", "job", "@until=go @permission @question"});
    CHECK(box.reaches("job", "agent_turn_state", "working"));
    CHECK(state_of(box, "job") == "working by " + tells_work);

    write_file(box.project / "go", "");
    CHECK(box.reaches("job", "blocked_on", "permission"));
    CHECK(state_of(box, "job") == "blocked by " + tells_dialog);
    box.ok({"keys", "job", "enter"});
    CHECK(box.reaches("job", "blocked_on", "question"));
    box.ok({"keys", "job", "enter"});
    CHECK(box.reaches("job", "answer_ready", "true"));
    CHECK(box.reaches("job", "agent_turn_state", "waiting"));

    box.ok({"run", "job", "@permission"});
    box.await_state("job", "blocked");
    box.ok({"keys", "job", "esc"});
    CHECK(box.reaches("job", "agent_turn_state", "interrupted"));
    CHECK_FALSE(box.record("job")["answer_ready"].is_true());

    box.ok({"run", "job", "@error"});
    CHECK(box.reaches("job", "last_error", "API Error: 400 mock failure"));
    box.await_state("job", "idle");
    box.ok({"run", "job", "/exit"});
    box.await_state("job", "done");
  }
}

TEST_CASE("an answer is ready until someone attaches, and a new supervisor knows it") {
  const AgentSandbox box;
  box.start_agent("claude", "job", {"--", "hello"});
  REQUIRE(box.reaches("job", "answer_ready", "true"));
  kill_process(box.daemon_pid());
  CHECK(box.record("job")["answer_ready"].is_true());
  const Terminal terminal{box, {"detach", "attach", "job"}};
  CHECK(box.reaches("job", "answer_ready", "false"));
}

TEST_CASE("any program can send OSC 7501, and one about a part of it changes nothing") {
  const AgentSandbox box;
  spawn_puppet(box, "job");
  send_status(box, "job", "state=working");
  CHECK(state_of(box, "job") == "working by osc7501");
  for (const auto* of_a_part :
       {"state=blocked:kind=permission:id=sub", "id=sub:state=done", "state=clear:id=sub"}) {
    send_status(box, "job", of_a_part);
    CHECK(state_of(box, "job") == "working by osc7501");
  }
  send_status(box, "job", "state=blocked:kind=question:msg=V2hpY2g/");
  CHECK(box.ok({"state", "job", "--explain"}) == Containing{"* osc7501     blocked on question"});
  send_status(box, "job", "state=error:msg=G1sySmJvb20=");
  CHECK(box.record("job").text("last_error") == "\uFFFD[2Jboom");
  CHECK(box.ok({"state", "job"}) == "idle\n");
  send_status(box, "job", "state=clear");
  CHECK(box.record("job").text("state_source") != "osc7501");
}

TEST_CASE("a report lasts until the next one, clear, or the end") {
  const AgentSandbox box;
  box.ok({"spawn", "job", "--", "sleep", "600"});
  CHECK(state_of(box, "job") == "idle by none");
  auto waiter = box.start({"wait", "job", "--state", "blocked,done", "--timeout", "30s"});
  box.ok({"report", "job", "working"});
  CHECK(box.ok({"wait", "job", "--state", "active"}) == "working\n");
  CHECK(box.detach({"wait", "job", "--state", "idle", "--timeout", "1"}).status == 2);
  box.ok({"report", "job", "done"});
  CHECK(waiter.wait().out == "done\n");

  box.ok({"report", "job", "blocked"});
  box.ok({"daemon", "stop"});
  CHECK(state_of(box, "job") == "blocked by report");
  box.ok({"report", "job", "clear"});
  CHECK(state_of(box, "job") == "idle by none");
  CHECK(box.refused({"report", "job", "tired"}) == Containing{"'tired' cannot be reported"});

  box.ok({"report", "job", "working"});
  box.ok({"stop", "job"});
  CHECK(state_of(box, "job") == "done by exit");
  CHECK(box.refused({"wait", "job", "--state", "idle"}) == Containing{"has ended"});
}

TEST_CASE("a dialog is never idle, however narrow the screen or new its wording") {
  for (const auto* size : {"120x30", "40x30"}) {
    CAPTURE(size);
    const AgentSandbox box;
    box.ok({"spawn", "job", "--size", size, "--env", "MOCK_AGENT_WITHOUT=osc,status", "--",
            mock_agent("claude"), "@menu @novel"});
    REQUIRE(box.reaches("job", "blocked_on", "dialog"));
    box.ok({"keys", "job", "enter"});
    REQUIRE(eventually([&] { return box.ok({"read", "job"}).contains("[ Agree ]"); }));
    CHECK(box.detach({"wait", "job", "--state", "idle", "--timeout", "500"}).status == 2);
  }
}

TEST_CASE("the user's rules apply as soon as they are saved, unless detection is off") {
  const AgentSandbox box;
  spawn_puppet(box, "job");
  spawn_puppet(box, "blind", {"--env", "DETACH_NO_DETECT=1"});
  write_file(box.paths().rules_file(),
             "[[rule]]\nname = 'mine'\nstate = 'blocked'\nkind = 'login'\nmatch = 'ready$'\n");
  CHECK(box.reaches("job", "blocked_on", "login"));
  CHECK(box.ok({"state", "job", "--explain"}) == Containing{"rule mine"});
  CHECK(box.ok({"state", "blind", "--explain"}) == Containing{"screen      nothing"});

  write_file(box.paths().rules_file(), "[[rule]]\nname = 'mine'\nstate = 'stuck'\n");
  CHECK(box.reaches("job", "blocked_on", "null"));
  CHECK(box.ok({"state", "job", "--explain"}) == Containing{"rules.toml: line 3: state is"});
}

TEST_CASE("a pager that shows an old prompt is not blocked") {
  const AgentSandbox box;
  write_file(box.project / "old", "Do you want to proceed?\n1. Yes\n2. No\nesc to cancel\n");
  box.ok({"spawn", "dialog", "--", "sh", "-c", "cat old; exec sleep 600"});
  box.await_state("dialog", "blocked");
  box.ok({"spawn", "pager", "--", "less", "old"});
  box.ok({"wait", "pager", "--match", "esc to cancel", "--timeout", "30s"});
  CHECK(box.detach({"wait", "pager", "--state", "blocked", "--timeout", "500"}).status == 2);
}

TEST_CASE("work in the background keeps an agent working, and ends in one notice") {
  for (const auto& agent : both_agents) {
    CAPTURE(agent);
    const AgentSandbox box;
    box.start_agent(agent, "job");
    auto events = box.start({"events", "job"});
    for (int attempt = 0; events.out().empty(); ++attempt)
      box.ok({"rename", "job", std::to_string(attempt)});
    const auto explains = [&](std::string_view text) {
      return eventually([&] { return box.ok({"state", "job", "--explain"}).contains(text); });
    };
    box.ok({"run", "job", "@background=go @until=spawned"});
    REQUIRE(explains(agent == "codex" ? "1 sub-agents at work" : "turn working"));
    write_file(box.project / "spawned", "");
    REQUIRE(explains(agent == "codex" ? "* background" : "1 in the background"));
    CHECK(box.detach({"wait", "job", "--state", "idle", "--timeout", "500"}).status == 2);
    CHECK_FALSE(events.out().contains(R"("event":"answer_ready")"));

    write_file(box.project / "go", "");
    CHECK(box.reaches("job", "answer_ready", "true"));
    box.ok({"stop", "job"});
    CHECK(occurrences(events.wait().out, R"("event":"answer_ready")") == 1);
  }
}

TEST_CASE("a claim of work gives way to a screen that has shown the prompt for 10 s") {
  AgentSandbox box;
  box.environment.set("MOCK_AGENT_WITHOUT", "osc,status");
  box.start_agent("claude", "job");
  box.ok({"run", "job", "@stale"});
  REQUIRE(box.reaches("job", "state_source", "transcript"));
  box.await_state("job", "idle");
  CHECK(box.ok({"state", "job", "--explain"}) == Containing{"* screen      idle"});
}

TEST_CASE("a sub-agent's turn changes neither the state nor the conversation") {
  for (const auto& agent : both_agents) {
    CAPTURE(agent);
    AgentSandbox box;
    box.environment.set("MOCK_AGENT_WITHOUT", "osc,status");
    box.start_agent(agent, "job");
    box.ok({"run", "job", "@subagent @until=go"});
    REQUIRE(box.reaches("job", "agent_turn_state", "working"));
    CHECK(box.detach({"wait", "job", "--state", "idle,blocked", "--timeout", "500"}).status == 2);
    CHECK(box.conversation("job") == box.launch().text("id"));
  }
}

TEST_CASE("each session keeps to its own process's conversation, whoever writes last") {
  for (const auto& agent : both_agents) {
    CAPTURE(agent);
    AgentSandbox box;
    box.start_agent(agent, "a");
    // As if it had been started from inside the first.
    box.environment.set("DETACH_SESSION", box.record("a").text("session_name"));
    box.start_agent(agent, "b", {"--shared"});
    const auto first = box.launch(1).text("id");
    box.ok({"ask", "a", "one"});
    for (const auto& command : Words{"/clear", "/fork", "/rewind", "/new", "/resume " + first}) {
      CAPTURE(command);
      const auto current = box.slash("a", command);
      CHECK(box.reaches("a", "agent_session_id", current));
      CHECK(box.ok({"ask", "a", "two"}) == "ACK two\n");
      box.ok({"ask", "b", "last"});
      CHECK(box.conversation("a") == current);
      CHECK(box.conversation("b") == box.launch(2).text("id"));
    }
    CHECK(box.conversation("a") == first);
    box.ok({"run", "b", "@permission"});
    box.await_state("b", "blocked");
    CHECK(box.ok({"state", "a"}) == "idle\n");
  }
}

TEST_CASE("a transcript is followed when it moves, and past a bad line") {
  const AgentSandbox box;
  box.start_agent("claude", "job");
  box.ok({"ask", "job", "before"});
  box.slash("job", "/cd " + box.root.native());
  CHECK(box.ok({"ask", "job", "@garble after"}) == "ACK @garble after\n");
  CHECK(box.record("job").number("context_used_tokens") == 5462);
  box.slash("job", "/compact");
  CHECK(box.reaches("job", "context_used_tokens", "700"));
}

TEST_CASE("each session's own config folder gives its model, context and title") {
  AgentSandbox box;
  box.ok({"daemon", "start"});
  box.environment.set("CLAUDE_CONFIG_DIR", (box.root / "x").native());
  box.environment.set("CODEX_HOME", "relative");
  for (const auto& agent : both_agents) {
    box.start_agent(agent, agent, {"--shared"});
    box.ok({"ask", agent, "hello"});
    box.slash(agent, "/rename Mine");
    CHECK(box.reaches(agent, "title", "Mine"));
    CHECK(box.record(agent).text("model") == "mock-" + agent);
    CHECK_FALSE(os::exists(box.home / ("." + agent)));
  }
  CHECK(box.record("codex").number("context_used_tokens") == 4020);
  CHECK(box.record("codex").number("context_window") == 258400);
}

TEST_CASE("an agent that shows its conversation after its last output is still found") {
  AgentSandbox box;
  box.environment.set("MOCK_AGENT_WITHOUT", "osc");
  box.environment.set("MOCK_AGENT_LATE", (box.root / "go").native());
  box.ok({"claude", "-d", "-n", "job"});
  REQUIRE(box.reaches("job", "state_source", "screen"));
  write_file(box.root / "go", "");
  CHECK(box.reaches("job", "state_source", "status_file"));
}

TEST_CASE("an agent that is typed into a shell is recognised, and takes its state with it") {
  for (const auto& agent : both_agents) {
    CAPTURE(agent);
    const AgentSandbox box;
    box.ok({"spawn", "shell"});
    box.ok({"run", "shell", shell_quote(mock_agent(agent).native())});
    REQUIRE(box.reaches("shell", "agent_session_id", box.launch().text("id")));
    CHECK(box.ok({"ask", "shell", "hello"}) == "ACK hello\n");
    box.ok({"run", "shell", "@permission"});
    box.await_state("shell", "blocked");
    kill_process(static_cast<int>(box.launch().number("pid")));
    box.await_state("shell", "working,idle");
  }
}

} // namespace
} // namespace detach::test
