#include "cli/install/mac/check_power.hpp"

namespace detach::cli::install::mac {

Checks check_power(const Result<Diagnosis>& found) {
  Checks checks;
  const auto add = [&](const char* id, const char* label, auto problem, const char* fine,
                       const char* advice) {
    const Check check{.id = id, .label = label, .section = "keepAwake"};
    checks.push_back(found ? check.judges((*found).*problem, fine, advice)
                           : check.is(Verdict::unknown, found.error().message));
  };
  add("idle_sleep", "Staying awake", &Diagnosis::locks, "idle sleep can be blocked",
      "run 'caffeinate -i' while agents work");
  add("lid", "Lid", &Diagnosis::lid, "this machine has none", "leave it open while agents work");
  add("sleep_notice", "Before sleep", &Diagnosis::sleep_notice, "a sleep can wait for checkpoints",
      "none is needed for finished turns, which are saved as they end");
  add("battery", "Battery", &Diagnosis::battery, "the power source can be read",
      "there is no battery check; stay on the mains");
  add("heat", "Heat", &Diagnosis::heat, "the thermal pressure can be read",
      "there is no heat check; keep the machine in the open");
  checks.push_back(Check{.id = "shutdown", .label = "Shutdown", .section = "keepAwake"}.fails(
      "delaying it for checkpoints is not supported here",
      "none is needed for finished turns, which are saved as they end"));
  add("logout", "Logout", &Diagnosis::logout, "sessions outlive it", "lock the screen instead");
  checks.back().section = Check{}.section;
  return checks;
}

} // namespace detach::cli::install::mac
