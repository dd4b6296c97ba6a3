// Which orphans `stop` ends. Without a subreaper it needs proof that they are the session's.
#include "core/platform/abilities.hpp"
#include "tests/support/sandbox.hpp"

#include <map>

namespace detach::test {
namespace {

/// A shell's words for a `sleep` that ignores a hang-up and writes its pid to `file`.
std::string sleeper(const Path& file) {
  return fmt::format(R"(sh -c 'trap "" HUP; echo $$ >{}; exec sleep 600')", file.native());
}

int sleeping_pid(const Path& file) {
  std::optional<int> pid;
  REQUIRE(eventually([&] {
    pid = parse_number<int>(trim(contents(file)));
    return pid && os::find_process(*pid).value_or(os::Process{}).name == "sleep";
  }));
  return *pid;
}

void spawn_script(const Sandbox& box, const std::string& name, const std::string& script) {
  box.ok({"spawn", name, "--", "sh", "-c", script + "; echo ready; exec cat"});
  box.ok({"wait", name, "--match", "ready", "--timeout", "30s"});
}

TEST_CASE("stop ends the orphans that are provably the session's, and no others") {
  const Sandbox box;
  const auto at = [&](const char* name) { return box.root / name; };
  spawn_script(box, "job",
               fmt::format("(env -i {} &); setsid -f {}; setsid -f env -i {}; "
                           "setsid -f sh -c '(env -i \"$@\" &); exec sleep 600' sh {}",
                           sleeper(at("same-session")), sleeper(at("marked")),
                           sleeper(at("no-proof")), sleeper(at("under-marked-leader"))));
  spawn_script(box, "other", "setsid -f " + sleeper(at("others")));
  const Job namesake{box.command({"env", "DETACH_SESSION=detach-shell-job", "sh", "-c",
                                  "exec " + sleeper(at("namesake"))}),
                     ""};
  std::map<std::string, int> pids;
  for (const auto* name :
       {"same-session", "marked", "no-proof", "under-marked-leader", "others", "namesake"})
    pids[name] = sleeping_pid(at(name));

  box.ok({"stop", "job"});
  CHECK_FALSE(is_running(pids["same-session"]));
  CHECK_FALSE(is_running(pids["marked"]));
  CHECK_FALSE(is_running(pids["under-marked-leader"]));
  CHECK(is_running(pids["no-proof"]) == !os::abilities().adopts_orphans);
  CHECK(is_running(pids["others"]));
  CHECK(is_running(pids["namesake"]));
}

TEST_CASE("a child that outlasts SIGTERM and its parent is still killed") {
  const Sandbox box;
  box.ok({"config", "stop-grace", "200ms"});
  const auto file = box.root / "pid";
  spawn_script(box, "job",
               fmt::format("{{ (trap '' TERM; exec setsid env -i {}) & }}", sleeper(file)));
  const int pid = sleeping_pid(file);
  box.ok({"stop", "job"});
  CHECK_FALSE(is_running(pid));
}

TEST_CASE("what a session spawns as a session of its own outlives it") {
  const Sandbox box;
  const auto file = box.root / "pid";
  const auto script =
      box.install("inner", "#!/bin/sh\nsetsid -f " + sleeper(file) + "\nexec cat\n");
  spawn_script(box, "outer", "detach spawn inner " + script.native());
  const int pid = sleeping_pid(file);
  box.ok({"stop", "outer"});
  CHECK(is_running(pid));
  box.ok({"stop", "inner"});
  CHECK_FALSE(is_running(pid));
}

} // namespace
} // namespace detach::test
