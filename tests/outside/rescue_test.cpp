// The real agents, started by hand in a real tmux, in the lab.
#include "tests/outside/outsiders.hpp"

namespace detach::test {
namespace {

/// Starts an agent in a window of its own, and has it answer `prompt`.
void start_by_hand(Sandbox& box, const std::string& command, const std::string& prompt) {
  tmux(box, {"new-window", "bash --norc"});
  tmux(box, {"send-keys", command + ' ' + prompt, "Enter"});
  const auto reply = (command.starts_with("claude") ? "ACK " : "ECHO: ") + prompt;
  std::string screen;
  const bool replied = eventually(
      [&] { return (screen = tmux(box, {"capture-pane", "-p"})).contains(reply); }, 3 * patience);
  REQUIRE_MESSAGE(replied, screen);
}

/// Whether the model is sent `earlier` along with the conversation's next prompt.
bool remembers(const Sandbox& box, const Json& agent, const std::string& earlier) {
  const auto prompt = "after-" + agent.text("agent_session_id");
  box.ok({"ask", agent.text("agent_session_id"), prompt, "--timeout", "60s"});
  const auto log = contents(Path{*box.environment.get("DETACH_LAB")} /
                            (agent.text("provider") + "-requests.jsonl"));
  return std::ranges::any_of(split(log, '\n'), [&](std::string_view request) {
    return request.contains(prompt) && request.contains(earlier);
  });
}

TEST_CASE("real agents in one folder are restored after their terminal dies, or adopted") {
  require_own_pid_namespace();
  Sandbox box;
  box.ok({"watch", "on"});
  tmux(box, {"new-session", "-d", "-s", "work", "-x", "100", "-y", "30"});
  start_by_hand(box, R"(claude --append-system-prompt 'say "$HOME"')", "apple");
  start_by_hand(box, "codex --no-daemon", "banana");
  start_by_hand(box, "claude", "cherry");
  start_by_hand(box, "claude", "damson");
  const auto agents = await_watched(box, 4);
  CHECK(agents[0].text("evidence") == "status_file");
  CHECK(agents[1].text("evidence") == "open_files");

  tmux(box, {"send-keys", "/exit", "Enter"});
  await_watched(box, 3);
  box.ok({"adopt", "--force", std::to_string(agents[2].number("pid"))});
  CHECK(remembers(box, agents[2], "ACK cherry"));

  kill_tmux(box);
  CHECK(box.ok({"restore", "--tabs"}) == Containing{"[2/2] Restored"});
  CHECK(tmux(box, {"list-windows", "-a", "-F", "#{session_name}"}) == "work\nwork\n");
  CHECK(remembers(box, agents[0], "ACK apple"));
  CHECK(os::arguments_of(box.program_pid(agents[0].text("agent_session_id"))).back() ==
        R"(say "$HOME")");
  CHECK(remembers(box, agents[1], "ECHO: banana"));
  CHECK(scan(box).empty());
}

TEST_CASE("two clients of Codex's shared daemon in one folder are told apart") {
  require_own_pid_namespace();
  Sandbox box;
  tmux(box, {"new-session", "-d", "-x", "100", "-y", "30"});
  start_by_hand(box, "codex", "elder");
  start_by_hand(box, "codex", "fig");
  std::vector<Json> agents;
  CHECK(eventually([&] {
    agents = scan(box);
    return std::ranges::count(agents, "shared_daemon",
                              [](const Json& one) { return one.text("evidence"); }) == 2;
  }));
  REQUIRE(agents.size() == 2);
  for (std::size_t index = 0; const auto* reply : {"ECHO: elder", "ECHO: fig"})
    CHECK(box.run({"grep", "-rl", reply, box.home / ".codex" / "sessions"}).out ==
          Containing{agents[index++].text("agent_session_id") + ".jsonl"});
  // The daemon's copy of Codex takes 400 MB.
  best_effort(os::remove_tree(box.home / ".codex" / "packages"));
}

} // namespace
} // namespace detach::test
