// The life of the supervisor and the holders, their sockets, and what goes wrong around them.
#include "core/platform/abilities.hpp"
#include "tests/terminal/app.hpp"

#include <unistd.h>

namespace detach::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* script = DETACH_SOURCE_DIR "/tests/terminal/client.py";

std::string request(std::string_view line) {
  return fmt::format("{}\n{}\n", R"({"hello":"detach","protocol":1})", line);
}

std::string answer_to(const Sandbox& box, std::string_view bytes) {
  return box.run({"python3", "-IS", script, box.paths().daemon_socket(), "--raw"}, bytes).out;
}

void check_responds(const Sandbox& box, const std::string& name, const std::string& word) {
  box.ok({"run", name, word});
  box.ok({"wait", name, "--match", word, "--timeout", "30s"});
}

/// How often a process's threads have gone to sleep.
std::size_t sleeps_of(int pid) {
  constexpr std::string_view key = "\nvoluntary_ctxt_switches:";
  std::size_t total = 0;
  for (const auto& thread : os::list_folder(fmt::format("/proc/{}/task", pid))) {
    const auto status = contents(thread / "status");
    if (const auto at = status.find(key); at != std::string::npos)
      total += std::stoul(status.substr(at + key.size()));
  }
  return total;
}

} // namespace

TEST_CASE("twenty first commands at once start one supervisor") {
  Sandbox box;
  std::vector<Job> jobs;
  jobs.reserve(20);
  for (int index = 0; index < 20; ++index)
    jobs.push_back(box.start(index % 2 == 0 ? Words{"list"} : Words{"spawn", "one", "cat"}));
  int succeeded = 0;
  for (auto& job : jobs) {
    const auto outcome = job.wait();
    succeeded += outcome.status == 0 ? 1 : 0;
    CHECK_MESSAGE((outcome.status == 0 || outcome.err.contains("already")), outcome.err);
  }
  CHECK(succeeded == 11);
  CHECK(occurrences(box.ok({"daemon", "logs"}), " detachd ") == 1);
  CHECK(box.processes("cat").size() == 1);
}

TEST_CASE("a killed supervisor comes back unasked, and clients lose no byte") {
  Sandbox box;
  App app{box};
  auto terminal = app.attach();
  const int program = box.program_pid("app");
  auto waiting = box.start({"wait", "app", "--regex", "^end$", "--timeout", "2m"});
  for (int round = 0; round < 3; ++round) {
    const int daemon = box.daemon_pid();
    app.order("print", 1, numbered(round * 4000 + 1, round * 4000 + 2000, "\r\n"));
    kill_process(daemon);
    app.order("print", 1, numbered(round * 4000 + 2001, round * 4000 + 4000, "\r\n"));
    terminal.type(std::to_string(round));
    REQUIRE(eventually([&] { return box.daemon_pid() != 0; }));
    CHECK(box.reaches("app", "clients", "1"));
  }
  app.print("end");
  REQUIRE(terminal.shows("end"));
  // tmux keeps the history to itself.
  const auto shown = Sandbox::transport() == "pty" ? terminal.history() : box.ok({"logs", "app"});
  CHECK((trim(shown) == numbered(1, 12'000) + "end"));
  CHECK(app.input_up_to("2") == "012");
  CHECK(waiting.wait().out == "end\n");
  CHECK(box.program_pid("app") == program);
}

TEST_CASE("sessions go on while the supervisor is stopped, and their end is recorded") {
  Sandbox box;
  CHECK(box.refused({"daemon", "status"}) == Containing{"not running"});
  App app{box};
  const int holder = box.holder_pid("app");
  const int daemon = box.daemon_pid();
  CHECK(box.ok({"daemon", "status"}) == Containing{fmt::format("pid {}\n", daemon)});
  box.ok({"daemon", "stop"});
  REQUIRE(ends(daemon));
  app.print("last words");
  app.order("exit", 7);
  REQUIRE(ends(holder));
  CHECK(box.daemon_pid() == 0);

  const auto record = box.record("app");
  CHECK(record.number("exit_status") == 7);
  CHECK(record.text("effective_status") == "failed");
  CHECK(box.ok({"logs", "app"}) == "last words\n");
}

TEST_CASE("the log survives the death of everything, as at a power cut") {
  Sandbox box;
  App app{box};
  app.print(numbered(1, 100, "\r\n") + "on the screen");
  const auto folder = box.paths().sessions(ProviderName::shell()) / "detach-shell-app";
  REQUIRE(eventually([&] { return contents(folder / "output.log").contains("on the screen"); }));
  const int daemon = box.daemon_pid();
  const int holder = box.holder_pid("app");
  send_signal(daemon, SIGSTOP);
  kill_process(holder);
  kill_process(daemon);
  CHECK(box.ok({"logs", "app"}) == numbered(1, 100) + "on the screen\n");
}

TEST_CASE("a stopped supervisor or holder harms no attached client and no other session") {
  Sandbox box;
  App app{box};
  box.ok({"spawn", "frozen", "cat"});
  auto terminal = app.attach();
  send_signal(box.holder_pid("frozen"), SIGSTOP);
  CHECK(box.ok({"list"}) == Containing{"frozen"});
  app.settle("read");
  send_signal(box.daemon_pid(), SIGSTOP);
  terminal.type("typed");
  app.print(" and shown");
  CHECK(terminal.shows("read and shown"));
  CHECK(app.input_up_to("typed") == "typed");
}

// The POSIX build looks for the end of a process at intervals (docs/platform.md).
TEST_CASE("an idle supervisor and holder do not wake" *
          doctest::skip(!os::abilities().has_process_descriptors)) {
  Sandbox box;
  App app{box};
  auto terminal = app.attach();
  app.settle("quiet now");
  const std::array pids{box.daemon_pid(), box.holder_pid("app"), terminal.pid()};
  const auto sleeps = [&] { return sleeps_of(pids[0]) + sleeps_of(pids[1]) + sleeps_of(pids[2]); };
  CHECK(eventually([&] {
    const auto before = sleeps();
    return !eventually([&] { return sleeps() != before; }, 3s);
  }));
}

TEST_CASE("a cleaner that removes sockets costs no session") {
  Sandbox box;
  SUBCASE("without XDG_RUNTIME_DIR") {}
  SUBCASE("with it") {
    box.environment.set("XDG_RUNTIME_DIR", (box.root / "tmp").native());
  }
  box.ok({"spawn", "job", "cat"});
  const int program = box.program_pid("job");
  const auto paths = box.paths();
  int round = 0;
  for (const auto& lost :
       {paths.holder_socket("detach-shell-job"), paths.daemon_socket(), paths.run()}) {
    INFO(lost.native());
    // Its owners put it back, and may be quick enough to keep a folder from going.
    best_effort(os::remove_tree(lost));
    CHECK(box.ok({"list"}) == Containing{"job"});
    CHECK(box.refused({"spawn", "job", "cat"}) == Containing{"already"});
    const auto word = fmt::format("round {}", ++round);
    check_responds(box, "job", word);
    Terminal terminal{box, {"detach", "attach", "job"}};
    CHECK(terminal.shows(word));
    CHECK(box.processes("cat") == std::vector{program});
  }
  CHECK(box.daemon_pid() != 0);
}

TEST_CASE("a state root too long for a socket address works") {
  Sandbox box;
  box.environment.set("DETACH_STATE_ROOT", (box.root / std::string(200, 'x')).native());
  box.ok({"spawn", "job", "cat"});
  check_responds(box, "job", "far away");
}

TEST_CASE("a Python script can speak the protocol" * native_only()) {
  Sandbox box;
  const auto socket = box.ok({"socket"});
  const auto outcome = box.run({"python3", "-IS", script, std::string{trim(socket)}});
  CHECK(outcome.err.empty());
  CHECK(outcome.out == "protocol 1\nstarted detach-shell-py\nlisted ['py']\n"
                       "read ['stressed', 'desserts']\nerror not_found\nparted stopped\n");
}

TEST_CASE("garbage on the socket is told what is wrong, and harms nobody") {
  Sandbox box;
  box.ok({"spawn", "job", "cat"});
  const int daemon = box.daemon_pid();
  const std::vector<std::pair<std::string, std::string>> cases{
      {"GET / HTTP/1.1\r\n\r\n", "expected the greeting"},
      {std::string(limits::handshake_bytes + 1, '\xff'), "limit"},
      {"{\"hello\":\"detach\"}\n", "protocol version"},
      {request("{\"op\":"), "bad request"},
      {request("[1]"), "expected an object"},
      {request(std::string(5000, '[')), "bad request"},
      {request(std::string(limits::message_bytes + 1, ' ')), "limit"},
      {request(R"({"op":"dance"})"), "'dance' is not a request"},
      {request(R"({"op":"dance","name":"job"})"), "'dance' is not a request"},
      {request(R"({"op":"send","name":"job","text":7})"), "text"},
      {request(R"({"op":"read","name":"job","recent":-1})"), "recent"},
      {request(R"({"op":"attach","name":"job","size":{"columns":0,"rows":99999}})"), "range"},
      {request(R"({"op":"start","cwd":"here"})"), "absolute"},
      {request(R"({"op":"wait","name":"job","regex":"a{9999}{9999}"})"), "error"},
      {request(R"({"op":"wait","name":"job","match":"x","timeout_ms":-9223372036854775808})"),
       "error"},
  };
  for (const auto& [bytes, cause] : cases)
    CHECK(answer_to(box, bytes) == Containing{cause});
  check_responds(box, "job", "unharmed");
  CHECK(box.daemon_pid() == daemon);
}

TEST_CASE("only the same user gets an answer") {
  Sandbox box;
  box.ok({"daemon", "start"});
  const auto socket = box.paths().daemon_socket();
  CHECK(fs::status(socket).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(fs::status(box.paths().state_root).permissions() == fs::perms::owner_all);
  if (geteuid() != 0) {
    MESSAGE("only root can act as a second user; the file modes alone were checked");
    return;
  }
  // With the modes opened wide, the check of the peer is all that is left.
  for (auto part = socket; part != box.root.parent_path(); part = part.parent_path())
    fs::permissions(part, fs::perms::all);
  write_file(box.root / "client.py", contents(script));
  fs::permissions(box.root / "client.py", fs::perms::all);
  const auto list_as = [&](const std::string& uid) {
    return box.run({"setpriv", "--reuid", uid, "/usr/bin/python3", "-IS", box.root / "client.py",
                    socket, "--raw"},
                   request(R"({"op":"list"})"));
  };
  CHECK(list_as("0").out == Containing{"\"ok\""});
  const auto stranger = list_as("65534");
  CHECK(stranger.status == 0);
  CHECK(stranger.out.empty());
}

TEST_CASE("the supervisor's log is bounded") {
  Sandbox box;
  const auto file = box.paths().daemon_log();
  const Path older = file.native() + ".1";
  write_file(older, "oldest\n");
  write_file(file, std::string(limits::daemon_log_bytes, 'x') + "\n");
  box.ok({"daemon", "start"});
  CHECK(contents(older).size() == limits::daemon_log_bytes + 1);
  CHECK(contents(file).size() < limits::kib);
  const auto shown = box.ok({"daemon", "logs"});
  CHECK(shown.contains("started as process"));
  CHECK_FALSE(shown.contains("oldest"));
}

TEST_CASE("stop ends what ignores it and what left the process group, even after a crash") {
  Sandbox box;
  box.ok({"config", "stop-grace", "300ms"});
  box.ok({"spawn", "job", "sh", "-c",
          "trap '' HUP TERM; (setsid sleep 1000 &); setsid sleep 1001 & exec sleep 1002"});
  box.ok({"spawn", "polite", "sh", "-c", "trap 'echo tidied; exit 0' TERM; echo up; cat & read x"});
  box.ok({"spawn", "shell", "bash", "--norc"});
  box.ok({"wait", "polite", "--match", "up", "--timeout", "30s"});
  REQUIRE(eventually([&] { return box.processes("sleep").size() == 3; }));
  kill_process(box.daemon_pid());
  CHECK(box.ok({"stop", "job"}) == "Stopped detach-shell-job\n");
  CHECK(box.processes("sleep").empty());
  CHECK(box.record("job").number("exit_status") == 128 + SIGKILL);

  box.ok({"config", "stop-grace", "10m"});
  CHECK(occurrences(box.ok({"stop", "--all"}), "Stopped") == 2);
  CHECK(box.ok({"logs", "polite"}) == Containing{"tidied"});
  CHECK(eventually([&] { return box.processes("detach-holder").empty(); }));
}

TEST_CASE("a holder reaps the orphans that it inherits") {
  Sandbox box;
  box.ok({"spawn", "job", "sh", "-c", "for i in $(seq 100); do (true &); done; echo up; exec cat"});
  box.ok({"wait", "job", "--match", "up", "--timeout", "30s"});
  const auto children = fmt::format("/proc/{0}/task/{0}/children", box.holder_pid("job"));
  const auto only = fmt::format("{} ", box.program_pid("job"));
  // Under tmux, the process that draws its pane is its child too.
  CHECK(eventually([&] {
    const auto listed = contents(children);
    return Sandbox::transport() == "pty"
               ? listed == only
               : (' ' + listed).contains(' ' + only) && std::ranges::count(listed, ' ') == 2;
  }));
}

TEST_CASE("a full disk is named, and running sessions lose nothing to it") {
  Sandbox box;
  const auto disk = box.root / "disk";
  must(os::make_folders(disk));
  box.environment.set("DETACH_STATE_ROOT", (disk / "state").native());
  const auto mounted =
      box.run({"unshare", "--map-root-user", "--mount", "sh", "-c",
               R"(mount -t tmpfs -o size=1m tmpfs "$0" && detach daemon start)", disk});
  if (mounted.status != 0) {
    MESSAGE("skipped, for want of a mount namespace: ", mounted.err);
    return;
  }
  const auto seen_from_outside = [daemon = box.daemon_pid()](const Path& path) {
    return fmt::format("/proc/{}/root{}", daemon, path.native());
  };
  box.environment.set("DETACH_SOCKET", seen_from_outside(box.paths().daemon_socket()));
  App app{box};
  App ending{box, "ending"};
  const auto ballast = seen_from_outside(disk / "ballast");
  box.run({"cp", "/dev/zero", ballast});

  CHECK(box.refused({"spawn", "late", "cat"}) == Containing{"No space left on device"});
  CHECK(box.processes("cat").empty());
  app.print(numbered(1, 5000, "\r\n"));
  app.settle("end");
  CHECK(eventually([&] { return box.record("app").text("last_error").contains("No space"); }));
  CHECK(box.ok({"logs", "app"}).starts_with(numbered(1, 5000)));
  ending.order("exit", 9);
  CHECK(box.reaches("ending", "exit_status", "9"));

  fs::remove(ballast);
  app.settle("room again");
  CHECK(box.reaches("app", "last_error", "null"));
  box.ok({"stop", "app"});
  CHECK(box.ok({"logs", "app"}).starts_with(numbered(1, 5000)));
  box.ok({"spawn", "late", "cat"});
}

} // namespace detach::test
