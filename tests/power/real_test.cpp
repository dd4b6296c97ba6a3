// The real binaries against the real systemd-logind, user manager and polkit, inside `own-machine`.
// There is no system manager, so a login is a cgroup of the right name, and a logout kills that
// cgroup.
#include "tests/power/machine.hpp"

#include <fcntl.h>

namespace detach::test {
namespace {

Words inside(const Path& cgroup, const Words& command) {
  must(os::make_folders(cgroup));
  Words words{"sh", "-c", R"(echo $$ >"$0/cgroup.procs" && exec "$@")", cgroup};
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

std::string unit_of(int pid) {
  return Path{trim(last_lines(contents(fmt::format("/proc/{}/cgroup", pid)), 1))}.filename();
}

void kill_cgroup(const Path& cgroup) {
  must(os::write_all(must(os::open_file(cgroup / "cgroup.kill", O_WRONLY)).get(), "1"));
  REQUIRE(eventually([&] { return contents(cgroup / "cgroup.events").contains("populated 0"); }));
}

class Host : public Machine {
public:
  Host() {
    // What follows would change the real machine.
    REQUIRE_MESSAGE(Environment::current().get("DETACH_OWN_MACHINE"),
                    "run this through own-machine");
    for (const auto* leftovers : {"/var/lib/systemd/linger", "/run/systemd/users"})
      must(os::remove_tree(leftovers));
    environment.set("XDG_RUNTIME_DIR", (root / "run").native());
    environment.set("SYSTEMD_UNIT_PATH", (root / "units").native());
    environment.set("SYSTEMD_GENERATOR_PATH", (root / "none").native());
    must(os::make_folders(root / "run"));
    start_bus("system");
  }

  int start_logind(bool kills = false, bool lingers = false) {
    write_file("/etc/systemd/logind.conf",
               fmt::format("[Login]\nKillUserProcesses={}\nKillExcludeUsers=nobody\n", kills));
    if (lingers)
      write_file("/var/lib/systemd/linger/root", "");
    return serve("system", "org.freedesktop.login1", {"/lib/systemd/systemd-logind"});
  }

  void start_user_manager() {
    const auto unit = [&](const char* name, const std::string& text) {
      write_file(root / "units" / name, "[Unit]\nDefaultDependencies=no\n" + text);
    };
    unit("default.target", "Wants=dbus.socket dbus.service\n");
    unit("dbus.socket", fmt::format("[Socket]\nListenStream={}\n", (root / "session").native()));
    unit("dbus.service", fmt::format("After=dbus.socket\n[Service]\nExecStart=/usr/bin/dbus-daemon "
                                     "--nofork --address=systemd: --config-file={}\n",
                                     bus_config().native()));
    unit("detachd.service", fmt::format("[Service]\nExecStart={}\n", built("detachd").native()));
    serve("session", "org.freedesktop.systemd1",
          inside(user_service, {"/lib/systemd/systemd", "--user"}));
  }

  std::string systemctl(Words arguments) const {
    arguments.insert(arguments.begin(), {"systemctl", "--user"});
    const auto outcome = run(arguments);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    return outcome.out;
  }

  /// Starts a program that forks at once, from that cgroup, and returns detach's remarks.
  std::string spawn_from(const Path& cgroup, const std::string& name) const {
    const auto outcome =
        run(inside(cgroup, {"detach", "spawn", name, "--", "sh", "-c", "sleep 600 & exec cat"}));
    REQUIRE(outcome.status == 0);
    return outcome.err;
  }

  const Path user_slice = "/sys/fs/cgroup/user.slice/user-0.slice";
  const Path login_scope = user_slice / "session-1.scope";
  const Path user_service = user_slice / "user@0.service";
  const Path terminal_scope = user_service / "terminal.scope";
};

TEST_CASE_FIXTURE(Host, "logind grants the locks, and they outlast its restart") {
  const int first = start_logind();
  keep_awake("a");
  CHECK(power().text("state") == "protected");
  CHECK(locks() == both_locks);
  CHECK(locks("delay") == both_delays);

  kill_process(first);
  CHECK(comes_to("unavailable"));
  start_logind();
  CHECK(locks() != "");
  CHECK(comes_to("protected"));
  CHECK(comes_to_hold(both_locks));

  ok({"stop", "a"});
  CHECK(comes_to_hold(""));
  CHECK(comes_to_hold("", "delay"));
}

TEST_CASE_FIXTURE(Host, "polkit refuses a user without a seat, until the rule is installed") {
  // The build folder need not be open to other users.
  for (const auto* program : {"detach", "detachd", "detach-holder"})
    std::filesystem::copy(built(program), root / "bin");
  REQUIRE(run({"chown", "-R", "nobody", root}).status == 0);
  REQUIRE(run({"chmod", "a+x", root}).status == 0);
  const auto as_nobody = [&](Words words) {
    words.insert(words.begin(),
                 {"setpriv", "--reuid=nobody", "--regid=nogroup", "--init-groups", "detach"});
    return run(words).out;
  };
  const auto start_polkit = [&] {
    return serve("system", "org.freedesktop.PolicyKit1", {"/usr/lib/polkit-1/polkitd"});
  };
  start_logind();
  const int polkit = start_polkit();
  as_nobody({"spawn", "a", "--keep-awake", "cat"});
  CHECK(as_nobody({"power", "status"}) == Containing{"polkit refuses the sleep lock"});
  CHECK(as_nobody({"doctor"}) == Containing{"polkit refuses the sleep lock"});
  CHECK(locks() == "");
  CHECK(comes_to_hold(both_delays, "delay"));

  kill_process(polkit);
  const auto rule = Path{DETACH_SOURCE_DIR} / "packaging/polkit/50-detach.rules";
  REQUIRE(run({"install", "-m", "644", rule, "/etc/polkit-1/rules.d"}).status == 0);
  start_polkit();
  as_nobody({"spawn", "b", "--keep-awake", "cat"});
  CHECK(as_nobody({"power", "status"}) == Containing{"stays awake"});
  CHECK(as_nobody({"doctor"}) == Containing{"sleep and the lid can be blocked"});
  CHECK(locks() == both_locks);
}

TEST_CASE_FIXTURE(Host, "with linger, each session has a scope and outlives the login") {
  start_logind(true, true);
  start_user_manager();
  CHECK(spawn_from(login_scope, "a") == "");
  CHECK(spawn_from(login_scope, "b") == "");
  const int supervisor = daemon_pid();
  const int a = program_pid("a");
  const int b = program_pid("b");
  CHECK(unit_of(supervisor) == Containing{"detachd-"});
  CHECK(unit_of(a) == unit_of(holder_pid("a")));
  CHECK(unit_of(a) != unit_of(b));
  CHECK(ok({"doctor"}) == Containing{"sessions outlive it"});
  CHECK(contents(login_scope / "cgroup.procs") == "");
  kill_cgroup(login_scope);
  CHECK(is_running(supervisor));

  CHECK(systemctl({"show", "-p", "OOMPolicy", unit_of(a)}) == "OOMPolicy=continue\n");
  systemctl({"stop", unit_of(a)});
  CHECK(ends(a));
  CHECK(reaches("a", "effective_status", "interrupted"));
  CHECK(ok({"restore", "--dry-run"}) == Containing{"Would restore"});
  CHECK(is_running(b));

  // The supervisor that a holder starts must not stay in that holder's scope.
  kill_process(supervisor);
  CHECK(eventually([&] {
    const auto found = processes("detachd");
    return found.size() == 1 && unit_of(found[0]).starts_with("detachd-");
  }));
  systemctl({"stop", unit_of(daemon_pid())});
  CHECK(program_pid("b") == b);
  CHECK(is_running(b));
}

TEST_CASE_FIXTURE(Host, "restarting detachd's own service ends no session") {
  start_logind();
  start_user_manager();
  systemctl({"start", "detachd.service"});
  REQUIRE(eventually([&] { return os::exists(paths().daemon_socket()); }));
  CHECK(spawn_from(login_scope, "a") == Containing{"loginctl enable-linger"});
  CHECK(unit_of(daemon_pid()) == "detachd.service");
  const int program = program_pid("a");
  systemctl({"restart", "detachd.service"});
  CHECK(record("a").text("effective_status") == "running");
  CHECK(is_running(program));
}

TEST_CASE_FIXTURE(Host,
                  "without linger, the user is told exactly when logout would end a session") {
  start_user_manager();
  SUBCASE("a login that is not killed is the safest place") {
    start_logind(false);
    CHECK(spawn_from(login_scope, "a") == "");
    const int program = program_pid("a");
    kill_cgroup(user_service);
    CHECK(is_running(program));
  }
  SUBCASE("a login that is killed") {
    start_logind(true);
    CHECK(spawn_from(login_scope, "a") == Containing{"loginctl enable-linger"});
    CHECK(spawn_from(login_scope, "b") == "");
    const int program = program_pid("a");
    kill_cgroup(login_scope);
    CHECK(ends(program));
  }
  SUBCASE("a terminal's scope, which may close before the logout") {
    start_logind(false);
    CHECK(spawn_from(terminal_scope, "a") == Containing{"loginctl enable-linger"});
    const int program = program_pid("a");
    CHECK(unit_of(program) == Containing{"detach-session-"});
    CHECK(unit_of(daemon_pid()) == Containing{"detachd-"});
    kill_cgroup(user_service);
    CHECK(ends(program));
  }
}

TEST_CASE_FIXTURE(Host, "with linger but no user manager, a session starts with a warning") {
  start_logind(true, true);
  CHECK(spawn_from(login_scope, "a") == Containing{"systemctl --user status"});
  CHECK(ok({"doctor"}) == Containing{"sessions will end when you log out"});
  CHECK(record("a").text("effective_status") == "running");
}

} // namespace
} // namespace detach::test
