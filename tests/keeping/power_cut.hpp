#pragma once

#include "tests/support/sandbox.hpp"

namespace detach::test {

/// Freezes every process of the test and then kills it, so that none sees another go.
inline void cut_power() {
  std::vector<os::Process> frozen;
  for (std::size_t before = 1; frozen.size() != before;) {
    before = frozen.size();
    frozen = own_processes();
    for (const auto& process : frozen)
      os::signal_process(process.id, SIGSTOP);
  }
  for (const auto& process : frozen)
    os::signal_process(process.id, SIGKILL);
  for (const auto& process : frozen)
    REQUIRE(ends(process.id.pid));
}

/// Takes a turn, and returns once its checkpoint is durable.
inline void take_turn(const Sandbox& box, const std::string& name, const std::string& prompt) {
  box.ok({"ask", name, prompt, "--timeout", "60s"});
  REQUIRE(box.reaches(name, "checkpoint_fresh", "true"));
}

} // namespace detach::test
