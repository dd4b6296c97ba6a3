// Each kind of actor of the real detachd fails in turn, in the middle of a message and under load.
#include "tests/mock_agent/mock_agent.hpp"
#include "tests/support/pause.hpp"

namespace detach::test {
namespace {

void arm_crash(const Sandbox& box, std::string_view kind) {
  write_file(box.root / "pause-points" / fmt::format("crash-{}", kind), "");
}

bool has_crashed(const Sandbox& box, std::string_view kind) {
  return !os::exists(box.root / "pause-points" / fmt::format("crash-{}", kind));
}

/// Commands that between them reach every actor. Only `ask` must get through a crash.
void take_round(const Sandbox& box, const std::string& prompt) {
  auto asking = box.start({"ask", "agent", prompt, "--timeout", "60s"});
  std::vector<Job> load;
  for (const Words& command : {Words{"list"},
                               {"status", "agent"},
                               {"read", "shell"},
                               {"power", "status"},
                               {"watch", "status"},
                               {"spawn", prompt, "--", "true"}})
    load.push_back(box.start(command));
  const auto asked = asking.wait();
  CHECK_MESSAGE(asked.out == "ACK " + prompt + "\n", asked.err);
  for (auto& job : load)
    CHECK(job.wait().status <= 1);
}

TEST_CASE("whichever actor fails, the programs go on, and each prompt is submitted once") {
  const AgentSandbox box;
  box.start_agent("claude", "agent");
  box.ok({"spawn", "shell", "--", "cat"});
  const std::array programs{box.program_pid("agent"), box.program_pid("shell")};
  const int daemon = box.daemon_pid();
  Words prompts;
  for (const auto* kind :
       {"connection", "listener", "registry", "session", "probe", "checkpoints", "lease", "prompts",
        "governor", "notifier", "outside-watcher", "supervisor"}) {
    INFO(std::string{kind});
    CHECK(box.daemon_pid() == daemon);
    arm_crash(box, kind);
    REQUIRE(eventually([&] {
      take_round(box, prompts.emplace_back(fmt::format("p{}", prompts.size())));
      return has_crashed(box, kind);
    }));
    for (const auto* name : {"agent", "shell"})
      CHECK(eventually(
          [&] { return box.detach({"status", name}).out.contains("running (healthy)"); }));
    CHECK(eventually([&] { return box.detach({"power", "status"}).status == 0; }));
    CHECK(box.ok({"watch", "status"}) == Containing{"off"});
  }
  CHECK(box.prompts() == prompts);
  CHECK(std::ranges::all_of(programs, is_running));
  CHECK(box.reaches("agent", "checkpoint_fresh", "true"));
  CHECK(box.refused({"spawn", "shell"}) == Containing{"already running"});
}

TEST_CASE("a registry that fails with half of the store loaded is followed by one that has all") {
  constexpr int sessions = 70; // More than a batch.
  const Sandbox box;
  for (int index = 0; index < sessions; ++index)
    box.ok({"spawn", fmt::format("s{}", index), "--", "true"});
  box.ok({"daemon", "stop"});

  Pause first_batch{box, "sessions-load"};
  auto starter = box.start({"list"});
  REQUIRE(first_batch.is_reached());
  first_batch.let_others_pass();
  const Pause second_batch{box, "sessions-load"};
  first_batch.release();
  REQUIRE(second_batch.is_reached());
  second_batch.let_others_pass();
  arm_crash(box, "registry");
  box.detach({"list"});
  REQUIRE(has_crashed(box, "registry"));
  CHECK(std::ranges::count(box.ok({"list", "--json"}), '\n') == sessions);
}

TEST_CASE("a session whose actor keeps failing is degraded, and no other, and it can be stopped") {
  const Sandbox box;
  box.ok({"spawn", "faulty", "--", "cat"});
  const int program = box.program_pid("faulty");
  auto events = box.start({"events"});
  REQUIRE(eventually([&] {
    arm_crash(box, "session");
    box.detach({"state", "faulty"});
    return contents(box.paths().daemon_log()).contains("keeps failing");
  }));
  must(os::remove_tree(box.root / "pause-points"));
  CHECK(events.prints(R"("health_reason":"degraded")"));
  box.ok({"spawn", "sibling", "--", "cat"});
  CHECK(box.record("sibling").text("health_reason") == "healthy");
  box.ok({"stop", "faulty"});
  CHECK(ends(program));
}

} // namespace
} // namespace detach::test
