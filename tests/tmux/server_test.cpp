// The private server, its panes, and who owns them.
#include "tests/tmux/tmux_sandbox.hpp"
#include "transports/tmux/control.hpp"
#include "transports/tmux/language.hpp"

namespace detach::test {
namespace {

TEST_CASE("tmux's version is read as its releases print it") {
  for (const auto* good :
       {"tmux 3.3a\n", "tmux 3.6", "tmux 3.10", "tmux next-3.7", "tmux 4.0", "tmux master"})
    CHECK_MESSAGE(tmux::check_version(good), good);
  for (const auto* bad : {"tmux 3.2a", "tmux 2.9", "", "not tmux"})
    CHECK_FALSE_MESSAGE(tmux::check_version(bad), bad);
}

TEST_CASE("a control client that cannot be started says why") {
  const auto spawn = [](const auto&) { return Result<int>{fail(Code::failed, "no processes")}; };
  const auto control = tmux::Control::open(spawn, [] {}).value();
  // The first may be asked before the failure is known; the second is asked after.
  for (const auto* line : {"start-server", "list-panes"})
    CHECK(control->run(line).error().message == "no processes");
}

TEST_CASE("a missing or old tmux is named, and leaves no session") {
  TmuxSandbox box;
  box.environment.set("DETACH_TMUX_BIN", "no-tmux");
  CHECK(box.refused({"spawn", "job"}) == Containing{"install tmux, or use --transport pty"});
  box.environment.set("DETACH_TMUX_BIN",
                      box.install("old", "#!/bin/sh\necho tmux 3.1c\n").native());
  CHECK(box.refused({"spawn", "job"}) == Containing{"'tmux 3.1c' is too old"});
  CHECK(box.ok({"list", "--json"}).empty());
  box.ok({"spawn", "job", "--transport", "pty"});
}

TEST_CASE("the server is private, and each session has its own caller's environment") {
  TmuxSandbox box;
  write_file(box.home / ".tmux.conf", "run 'touch ~/was-read'\nset -g prefix C-a\n");
  box.environment.set("API_KEY", "first-secret");
  box.ok({"spawn", "first", "--", "cat"});
  box.environment.set("API_KEY", "second-secret");
  box.ok({"spawn", "job", "--size", "100x30", "--", "sh", "-c",
          "echo $API_KEY $TERM | tr a-z A-Z; cat"});
  CHECK(box.ok({"wait", "job", "--match", "SECRET"}) == "SECOND-SECRET TMUX-256COLOR\n");
  CHECK(box.show("#{pane_pid} #{pane_width}x#{pane_height} #{prefix}") ==
        fmt::format("{} 100x30 C-b", box.holder_pid("job")));
  CHECK(std::filesystem::read_symlink(fmt::format("/proc/{}/cwd", box.server_pid())) ==
        box.paths().state_root);
  CHECK_FALSE(os::exists(box.home / "was-read"));

  // A pane that the user splits off has it too, and closes as usual.
  box.tmux({"split-window", "-t", "=detach-shell-job:"});
  box.tmux(
      {"send-keys", "-t", "=detach-shell-job:", "echo $API_KEY $PWD >../split; exit", "Enter"});
  CHECK(box.comes_to("#{window_panes}", "1"));
  CHECK(contents(box.home / "split") == fmt::format("second-secret {}\n", box.project.native()));

  std::string exposed = box.tmux({"show-environment", "-g"}) +
                        box.tmux({"show-environment", "-t", "detach-shell-job"});
  for (const auto& process : own_processes())
    exposed += join(os::arguments_of(process.id.pid), " ");
  for (const auto& file : std::filesystem::recursive_directory_iterator{box.paths().state_root})
    exposed += file.is_regular_file() ? contents(file) : "";
  CHECK_FALSE(exposed.contains("-secret"));
}

TEST_CASE("one control client serves every query, and is replaced with its supervisor") {
  const TmuxSandbox box;
  box.ok({"spawn", "job", "--", "cat"});
  const auto clients = [&] {
    return box.tmux({"list-clients", "-F", "#{client_pid} #{client_control_mode}"});
  };
  const auto first = clients();
  CHECK(first.ends_with(" 1"));
  box.ok({"spawn", "other", "--", "cat"});
  box.ok({"status", "job"});
  box.ok({"stop", "other"});
  CHECK(clients() == first);

  auto terminal = box.attach("job");
  kill_process(box.daemon_pid());
  terminal.type("still here\r");
  CHECK(terminal.shows("still here\nstill here"));
  CHECK(box.record("job").text("health_reason") == "healthy");
  terminal.type("\x02"
                "d");
  CHECK(terminal.wait() == 0);
  CHECK(box.reaches("job", "clients", "0"));
}

TEST_CASE("the server outlives supervisors in quick succession, but not the last session") {
  const TmuxSandbox box;
  box.ok({"spawn", "job", "--", "cat"});
  const int server = box.server_pid();
  for (int round = 0; round < 12; ++round) {
    kill_process(box.daemon_pid());
    box.ok({"run", "job", "hello"});
  }
  box.ok({"stop", "job"});
  box.ok({"delete", "--force", "job"});
  CHECK(is_running(server));
  box.ok({"daemon", "stop"});
  CHECK(ends(server));
}

TEST_CASE(
    "a supervisor's tmux client is gone before the next one's comes, which could crash tmux") {
  const TmuxSandbox box;
  box.ok({"spawn", "job", "--", "cat"});
  const auto clients = [&] { return box.tmux({"list-clients", "-F", "#{client_pid}"}); };
  const int earlier = parse_number<int>(clients()).value();
  send_signal(earlier, SIGSTOP);
  kill_process(box.daemon_pid());
  CHECK(box.record("job").text("health_reason") == "healthy");
  CHECK(ends(earlier));
  CHECK(eventually([&] { return parse_number<int>(clients()).value_or(earlier) != earlier; }));
}

TEST_CASE("a pane outlasts its program, until the session is resumed or deleted") {
  const TmuxSandbox box;
  box.ok({"spawn", "job", "--", "sh", "-c", "read line; echo last words; exit 3"});
  auto terminal = box.attach("job");
  terminal.type("\r");
  CHECK(box.comes_to("#{pane_dead} #{pane_dead_status}", "1 3"));
  CHECK(box.tmux({"capture-pane", "-p", "-S", "-", "-t", "=detach-shell-job:"}) ==
        Containing{"last words"});
  CHECK(terminal.shows("failed (3)"));
  CHECK(terminal.rows(true).back() == Containing{"185;28;28"});
  CHECK(box.record("job").text("health_reason") == "pane_exited");

  const auto pane = box.show("#{pane_id}");
  box.ok({"resume", "-d", "job"});
  CHECK(box.show("#{pane_id} #{pane_dead}") == pane + " 0");
  CHECK(box.reaches("job", "health_reason", "healthy"));
  box.ok({"stop", "job"});
  CHECK(terminal.shows("stopped"));
  CHECK(terminal.rows(true).back() == Containing{"63;63;70"});
  SUBCASE("delete") {
    box.ok({"delete", "--force", "job"});
  }
  SUBCASE("reconcile") {
    CHECK(box.ok({"reconcile", "--json"}) == Containing{"remove_dead_tmux"});
  }
  CHECK(terminal.wait() == 0);
  CHECK(box.tmux({"list-sessions", "-F", "#S"}) == "_detach");
}

TEST_CASE("removing a dead pane leaves the panes that the user split off") {
  const TmuxSandbox box;
  box.ok({"spawn", "job", "--", "cat"});
  box.tmux({"split-window", "-t", "=detach-shell-job:", "cat"});
  const auto split = box.show("#{pane_id}");
  box.ok({"stop", "job"});
  Terminal terminal{box, {"detach", "attach", "job"}, {{120, 24}}};
  CHECK(terminal.shows("stopped"));
  box.ok({"kick", "job"});
  CHECK(terminal.wait() == 0);
  box.ok({"reconcile"});
  box.ok({"delete", "--force", "job"});
  CHECK(box.show("#{window_panes} #{pane_id}") == "1 " + split);
  box.ok({"spawn", "job", "--", "cat"});
  CHECK(box.record("job").text("health_reason") == "healthy");
}

TEST_CASE("closing the program's pane stops the session") {
  const TmuxSandbox box;
  box.ok({"spawn", "job", "--", "cat"});
  box.ok({"status", "job"});
  box.tmux({"kill-pane", "-t", "=detach-shell-job:"});
  CHECK(box.reaches("job", "effective_status", "stopped"));
}

TEST_CASE("a stranger's tmux session of the same name is a collision, and is left alone") {
  const TmuxSandbox box;
  box.ok({"spawn", "job", "--", "cat"});
  box.ok({"stop", "job"});
  box.tmux({"kill-session", "-t", "=detach-shell-job", ";", "new-session", "-d", "-s",
            "detach-shell-job", "cat", ";", "new-session", "-d", "-s", "detach-shell-new", "cat"});
  const auto panes = [&] {
    return box.tmux({"list-panes", "-a", "-F", "#S #{pane_pid} #{pane_dead}"});
  };
  const auto before = panes();
  CHECK(box.record("job").text("effective_status") == "collision");
  CHECK(box.record("job").text("health_reason") == "foreign_tmux");
  for (const auto& command : {Words{"stop", "job"},
                              {"recover", "-d", "job"},
                              {"delete", "--force", "job"},
                              {"spawn", "new"}})
    CHECK(box.refused(command) == Containing{"not detach's"});
  CHECK(Terminal{box, {"detach", "attach", "job"}}.wait() == 1);
  CHECK(panes() == before);
}

TEST_CASE("a pane with another run's token is corrupt, and a renamed session is still ours") {
  const TmuxSandbox box;
  box.ok({"spawn", "job", "--", "cat"});
  box.tmux({"rename-session", "-t", "=detach-shell-job", "mine"});
  CHECK(box.record("job").text("health_reason") == "healthy");
  box.tmux({"set", "-p", "-t", "=mine:", "@detach_token", "other"});
  CHECK(box.record("job").text("health_reason") == "run_token_mismatch");
}

TEST_CASE("when the server dies the agent lives, hung, and is not signalled") {
  const TmuxSandbox box;
  box.start_agent("claude", "job");
  box.ok({"ask", "job", "one"});
  const int agent = box.program_pid("job");
  const auto events = box.start({"events"});
  REQUIRE(eventually([&] {
    return box.ok({"rename", "job", std::to_string(now().time_since_epoch().count())}),
           !events.out().empty();
  }));
  kill_process(box.server_pid());
  CHECK(events.prints("runtime_process_without_tmux"));
  CHECK(box.record("job").text("effective_status") == "hung");
  for (const auto& command :
       {Words{"stop", "job"}, {"recover", "-d", "job"}, {"delete", "--force", "job"}})
    CHECK(box.refused(command) == Containing{fmt::format("process {} still runs", agent)});
  CHECK(box.logged("signal").empty());

  kill_process(agent);
  box.await_state("job", "done");
  box.ok({"recover", "-d", "job"});
  CHECK(box.ok({"ask", "job", "two"}) == "ACK two\n");
}

TEST_CASE("a server that is frozen, or has lost its socket, costs no session") {
  const TmuxSandbox box;
  box.ok({"spawn", "job", "--", "sh", "-c", "read line; seq 500000; cat"});
  const int server = box.server_pid();
  send_signal(server, SIGSTOP);
  box.ok({"run", "job", "go"});
  box.ok({"wait", "job", "--match", "500000", "--timeout", "30s"});
  send_signal(server, SIGCONT);
  // In one step, since the folder is made again as soon as its socket goes.
  std::filesystem::rename(box.paths().run(), box.root / "cleaned");
  must(os::remove_tree(box.root / "cleaned"));
  REQUIRE(box.reaches("job", "health_reason", "healthy"));
  REQUIRE(eventually([&] { return os::exists(box.paths().tmux_socket()); }));
  REQUIRE(box.reaches("job", "health_reason", "healthy"));
  CHECK(box.server_pid() == server);
  CHECK(box.attach("job").shows("500000"));
}

TEST_CASE("a start finds the server that has lost its socket, and makes no second one") {
  const TmuxSandbox box;
  box.ok({"spawn", "job", "--", "cat"});
  const int server = box.server_pid();
  // No holder is left to mend the socket, and no supervisor is still linked to the server.
  box.ok({"stop", "job"});
  box.ok({"daemon", "stop"});
  std::filesystem::remove(box.paths().tmux_socket());
  box.ok({"spawn", "next", "--", "cat"});
  CHECK(box.server_pid() == server);
}

TEST_CASE("stopping the session that started the server leaves the server alone") {
  TmuxSandbox box;
  box.ok({"spawn", "outer", "--transport", "pty", "--", "cat"});
  // Its holder starts the next supervisor, and so adopts all that that one leaves behind.
  kill_process(box.daemon_pid());
  REQUIRE(eventually([&] { return box.daemon_pid() != 0; }));
  box.ok({"spawn", "job", "--", "cat"});
  box.ok({"stop", "outer"});
  CHECK(box.record("job").text("health_reason") == "healthy");
}

TEST_CASE("a state root that is too long for a socket works") {
  TmuxSandbox box;
  box.environment.set("DETACH_STATE_ROOT",
                      (box.root / std::string(120, 'x') / "a #{b} 'c' $d*").native());
  box.ok({"spawn", "job", "--", "sh", "-c", "echo ready; cat"});
  const auto terminal = box.attach("job");
  CHECK(terminal.shows("ready"));
  CHECK(terminal.shows("shell · project"));
}

} // namespace
} // namespace detach::test
