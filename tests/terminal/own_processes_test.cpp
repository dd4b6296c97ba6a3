// A holder ends its own session's processes, all of them, and only when it is asked to.
#include "core/platform/abilities.hpp"
#include "core/platform/socket.hpp"
#include "tests/terminal/app.hpp"

namespace detach::test {
namespace {

/// Leaves `command` running with no parent and no terminal, and writes its pid to the file $1.
std::string leaving_behind(std::string_view command) {
  return fmt::format(R"(setsid -f sh -c 'echo $$ >"$0"; exec {}' "$1")", command);
}

int running_pid_in(const Path& file, std::string_view name) {
  std::optional<int> pid;
  REQUIRE(eventually([&] {
    pid = parse_number<int>(trim(contents(file)));
    return pid && os::find_process(*pid).value_or(os::Process{}).name == name;
  }));
  return *pid;
}

void run_in_session(const Sandbox& box, const std::string& command) {
  box.ok({"run", "a", command});
}

/// Has session b leave a server behind and end, and session a leave one too. Then it stops a.
void check_stop_keeps_to_its_own(const Sandbox& box, std::string_view server) {
  box.ok({"spawn", "c", "cat"});
  box.ok({"spawn", "b", "--", "sh", "-c",
          leaving_behind(server) + R"(; until [ -e "$1.end" ]; do sleep 0.05; done)", "sh",
          box.root / "b.pid"});
  const int foreign = running_pid_in(box.root / "b.pid", "sleep");
  const int foreign_holder = box.holder_pid("b");
  write_file(box.root / "b.pid.end", "");
  REQUIRE(ends(foreign_holder));
  run_in_session(box, fmt::format("set -- {}; {}", (box.root / "a.pid").native(),
                                  leaving_behind("sleep 600")));
  const int own = running_pid_in(box.root / "a.pid", "sleep");

  const int daemon = box.daemon_pid();
  box.ok({"stop", "a"});
  CHECK_FALSE(is_running(own));
  CHECK(is_running(foreign));
  CHECK(box.daemon_pid() == daemon);
  box.ok({"run", "c", "still here"});
  CHECK(box.record("c").text("effective_status") == "running");
}

} // namespace

TEST_CASE("stop spares other sessions' processes, whoever started the supervisor") {
  Sandbox box;
  box.ok({"spawn", "a", "sh"});
  const int first = box.daemon_pid();
  const auto finished = (box.root / "finished").native();
  SUBCASE("the holder") {
    kill_process(first);
  }
  SUBCASE("restart --all in the session") {
    run_in_session(box, "detach restart --all --force; touch " + finished);
    REQUIRE(eventually([&] { return os::exists(finished); }));
  }
  SUBCASE("a command in the session, without its variables") {
    run_in_session(box, "detach daemon stop; env -u DETACH_SESSION detach list");
  }
  SUBCASE("the user, by hand in the session") {
    box.ok({"daemon", "stop"});
    REQUIRE(ends(first));
    // Straight to the holder, since any command would start a supervisor.
    const auto holder = must(os::connect_to(box.paths().holder_socket("detach-shell-a")));
    must(os::write_all(holder.get(), R"({"op":"send","text":"detachd &","enter":true})"
                                     "\n"));
    must(os::read_all(holder.get(), limits::kib, after(patience)));
  }
  REQUIRE(ends(first));
  REQUIRE(eventually([&] { return os::connect_to(box.paths().daemon_socket()).has_value(); }));
  check_stop_keeps_to_its_own(box, "env -i sleep 600");
}

TEST_CASE("stop spares the sessions of another state root that were started in it") {
  Sandbox box;
  box.ok({"spawn", "a", "sh"});
  const auto other = "DETACH_STATE_ROOT=" + (box.root / "other").native();
  const auto script =
      box.install("serve", "#!/bin/sh\n" + leaving_behind("sleep 600") + "\nexec cat\n");
  run_in_session(box, fmt::format("{} detach spawn b {} {}", other, script.native(),
                                  (box.root / "b.pid").native()));
  const int foreign = running_pid_in(box.root / "b.pid", "sleep");
  REQUIRE(box.run({"env", other, "detach", "run", "b", "before"}).status == 0);
  box.ok({"stop", "a"});
  CHECK(is_running(foreign));
  CHECK(box.run({"env", other, "detach", "run", "b", "after"}).status == 0);
}

TEST_CASE("stop ends its own processes, whatever they are called and however they are marked") {
  Sandbox box;
  box.ok({"spawn", "a", "sh"});
  std::vector<int> own;
  for (const auto* name : {"detachd", "detach-holder", "tmux-helper"})
    for (const auto* wrapper : {"", "env -i "}) {
      // Nothing proves whose such an orphan is (docs/platform.md).
      if (*wrapper != '\0' && !os::abilities().adopts_orphans)
        continue;
      const auto program = box.root / name;
      const auto file = box.root / fmt::format("{}.pid", own.size());
      std::filesystem::copy_file("/bin/sleep", program,
                                 std::filesystem::copy_options::skip_existing);
      run_in_session(
          box, fmt::format("set -- {}; {}", file.native(),
                           leaving_behind(fmt::format("{}{} 600", wrapper, program.native()))));
      own.push_back(running_pid_in(file, name));
    }
  box.ok({"stop", "a"});
  for (const int pid : own)
    CHECK_FALSE(is_running(pid));
}

TEST_CASE("a stray signal to a holder ends nothing") {
  Sandbox box;
  App app{box};
  auto terminal = app.attach();
  for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR2, SIGALRM})
    send_signal(box.holder_pid("app"), signal);
  // Under tmux, the process that draws in the pane has the holder's name too.
  for (const int pid : box.processes("detach-holder"))
    if (os::find_process(pid).value_or(os::Process{}).parent == box.holder_pid("app"))
      send_signal(pid, SIGTERM);
  box.ok({"send", "app", "sent "});
  terminal.type("typed");
  CHECK(app.input_up_to("typed") == "sent typed");
  app.order("exit");
  CHECK(box.reaches("app", "effective_status", "completed"));
}

TEST_CASE("a program that a shutdown ends was interrupted, whatever its status") {
  Sandbox box;
  box.ok({"spawn", "job", "--", "sh", "-c", "trap 'exit 0' TERM; echo ready; sleep 600 & wait"});
  box.ok({"wait", "job", "--match", "ready", "--timeout", "30s"});
  for (const int pid : {box.holder_pid("job"), box.program_pid("job")})
    send_signal(pid, SIGTERM);
  CHECK(box.reaches("job", "effective_status", "interrupted"));
}

} // namespace detach::test
