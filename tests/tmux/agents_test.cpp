// The real agents in a pane, in the lab.
#include "tests/tmux/tmux_sandbox.hpp"

namespace detach::test {
namespace {

TEST_CASE("Shift+Return breaks a line in both agents") {
  for (const auto& agent : both_agents) {
    TmuxSandbox box;
    box.environment.unset("DETACH_CLAUDE_BIN");
    box.environment.unset("DETACH_CODEX_BIN");
    box.start_agent(agent, "job");
    auto terminal = box.attach("job");
    REQUIRE(eventually([&] { return terminal.input_modes().modify_other_keys > 0; }));
    terminal.type("first-line");
    REQUIRE(terminal.shows("first-line"));
    terminal.type("\x1b[27;2;13~");
    REQUIRE(eventually([&] { return terminal.cursor().column < 5; }));
    terminal.type("second-line");
    CHECK(terminal.shows("first-line\n  second-line"));
    CHECK(box.record("job")["agent_turn_id"].is_null());
    CHECK(box.record("job").text("state_source") == "osc7501");
  }
}

} // namespace
} // namespace detach::test
