#include "tests/keeping/power_cut.hpp"
#include "tests/mock_agent/mock_agent.hpp"
#include "tests/support/terminal.hpp"

namespace detach::test {
namespace {

TEST_CASE("a parked agent keeps its place, log and environment, and ask wakes it") {
  for (const auto& agent : both_agents) {
    AgentSandbox box;
    box.environment.set("API_TOKEN", "only in memory");
    box.start_agent(agent, "job");
    box.environment.unset("API_TOKEN");
    box.ok({"run", "job", "one"});
    REQUIRE(box.reaches("job", "answer_ready", "true"));
    const auto id = box.conversation("job");
    const int program = box.program_pid("job");
    const int keeper = box.holder_pid("job");

    box.ok({"park", "job"});
    CHECK_FALSE(is_running(program));
    CHECK(box.record("job").text("effective_status") == "parked");
    CHECK(box.record("job")["answer_ready"].is_true());
    CHECK(box.ok({"logs", "job"}) == Containing{"ACK one"});
    CHECK(box.refused({"send", "job", "x"}) == Containing{"is parked"});
    CHECK(box.refused({agent, "-d"}) == Containing{"already works in"});
    CHECK(box.ok({"restore"}) == "Nothing to restore\n");
    kill_process(box.daemon_pid());

    auto first = box.start({"ask", "job", "two"});
    auto second = box.start({"ask", "job", "three"});
    CHECK(first.wait().out == "ACK two\n");
    CHECK(second.wait().out == "ACK three\n");
    CHECK(box.logged("launch").size() == 2);
    CHECK(box.launch(2).text("id") == id);
    CHECK(box.launch(2)["environment"]["API_TOKEN"].text() == "only in memory");
    CHECK(ends(keeper));
  }
}

TEST_CASE("attach wakes a parked agent, also after a reboot, and stop ends one") {
  const AgentSandbox box;
  box.start_agent("claude", "job");
  take_turn(box, "job", "one");
  box.ok({"park", "job"});
  cut_power();
  Terminal terminal{box, {"detach", "attach", "job"}};
  CHECK(strings_in(box.launch(2)["earlier_prompts"]) == Words{"one"});
  box.await_state("job", "idle");
  // Until the client has the terminal, the kernel turns Enter into a line feed.
  REQUIRE(terminal.shows("? for shortcuts"));
  terminal.type("two\r");
  REQUIRE(terminal.shows("ACK two"));
  box.await_state("job", "idle");
  CHECK(box.refused({"park", "job"}) == Containing{"someone is attached"});
  box.ok({"kick", "job"});

  const int keeper = box.holder_pid("job");
  box.ok({"park", "job"});
  CHECK(box.ok({"stop", "job"}) == "Stopped detach-claude-job\n");
  CHECK(ends(keeper));
}

TEST_CASE("park-after takes an idle agent, and none that is in use") {
  const AgentSandbox box;
  const Words busy{"working", "blocked", "attached", "background", "drafting"};
  for (const auto& name : busy)
    box.start_agent("claude", name, {"--shared"});
  box.start_agent("claude", "idle", {"--shared"});
  box.ok({"spawn", "shell", "--", "cat"});
  box.ok({"run", "working", "@until=never"});
  box.ok({"run", "blocked", "@permission"});
  box.ok({"ask", "background", "@background=never"});
  box.ok({"send", "drafting", "half a thought"});
  const Terminal terminal{box, {"detach", "attach", "attached"}};
  box.await_state("working", "working");
  box.await_state("blocked", "blocked");
  box.ok({"wait", "drafting", "--match", "half a thought"});
  REQUIRE(box.reaches("attached", "clients", "1"));

  box.ok({"config", "park-after", "1s"});
  REQUIRE(box.reaches("idle", "effective_status", "parked"));
  for (const auto& name : busy) {
    CHECK(box.refused({"park", name}) == Containing{"cannot park"});
    CHECK(box.record(name).text("effective_status") == "running");
  }
  CHECK(box.refused({"park", "shell"}) == Containing{"only an agent"});
}

TEST_CASE("park-after still takes an agent after a request that left it running") {
  const AgentSandbox box;
  box.start_agent("claude", "job");
  box.ok({"ask", "job", "hello"});
  REQUIRE(box.reaches("job", "checkpoint_fresh", "true"));
  const int program = box.program_pid("job");
  box.ok({"config", "park-after", "2s"});
  box.ok({"rename", "job", "chore"});
  // By its process, since any command would have the session look again.
  CHECK(ends(program));
}

} // namespace
} // namespace detach::test
