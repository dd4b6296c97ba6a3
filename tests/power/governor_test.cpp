// The real binaries against python3-dbusmock's logind, on private buses.
#include "actors/power/lease.hpp"
#include "core/store/manifest.hpp"
#include "tests/power/machine.hpp"

#include <unistd.h>

namespace detach::test {
namespace {

constexpr const char* mock = "org.freedesktop.DBus.Mock";
constexpr const char* manager = "org.freedesktop.login1.Manager";

class Laptop : public Machine {
public:
  Laptop() : bus_pid(start_bus("system")), logind_pid(start_logind()) {}

  int start_logind() {
    return serve("system", "org.freedesktop.login1",
                 {"/usr/bin/python3", "-m", "dbusmock", "-t", "logind", "-l", root / "logind.log"});
  }

  void script(const std::string& method, const std::string& in, const std::string& out,
              const std::string& python) const {
    logind(mock, {"AddMethod", "sssss", manager, method, in, out, python});
  }

  /// Runs a line of Python before each lock is granted.
  void before_inhibit(const std::string& python) const {
    script("Inhibit", "ssss", "h",
           python + "\nfrom dbusmock.templates import logind\nret = logind.Inhibit(self, *args)");
  }

  void announce(const std::string& signal, const std::string& begins) const {
    logind(mock, {"EmitSignal", "sssav", manager, signal, "b", "1", "b", begins});
  }

  void set(const std::string& device, std::string_view attributes) const {
    describe_device(root / "sys/class" / device, attributes);
  }

  /// No checkpoint of that session can be made while the result is kept.
  os::Fd stall_checkpoints(const std::string& name) const {
    return must(lock_checkpoints(paths().sessions(ProviderName{"claude"}) /
                                 record(name).text("session_name")));
  }

  /// Every view must use the same words.
  void check_views(const std::string& name, const std::string& state,
                   const std::string& words) const {
    CHECK(Json{ok({"list", "--json"})}.text("power_protection_state") == state);
    CHECK(record(name).text("power_protection_state") == state);
    CHECK(power().text("state") == state);
    CHECK(ok({"power", "status"}) == Containing{words});
    CHECK(ok({"status", name}) == Containing{words});
    CHECK(ok({"status", "--bar"}) == Containing{words.substr(0, words.find(" ("))});
  }

  int bus_pid;
  int logind_pid;
};

TEST_CASE_FIXTURE(Machine, "without a bus, sessions start silently unless protection is required") {
  const auto started = detach({"claude", "-d", "-n", "a"});
  CHECK(started.status == 0);
  CHECK(started.err == "");
  CHECK(record("a").text("power_reason") == "no logind");
  CHECK(power().text("state") == "unavailable");
  CHECK_FALSE(power()["helper_reachable"].is_true());
  ok({"stop", "a"});

  CHECK(refused({"config", "power", "always"}) == Containing{"auto, required, off"});
  CHECK(refused({"power", "off"}) == Containing{"config power"});
  ok({"config", "power", "required"});
  CHECK(refused({"codex", "-d"}) == Containing{"cannot be kept awake: no logind"});
  CHECK(refused({"resume", "-d", "a"}) == Containing{"no logind"});
  CHECK(refused({"spawn", "b", "--keep-awake", "cat"}) == Containing{"no logind"});
  CHECK(logged("launch").size() == 1);
  CHECK(record("a").text("effective_status") == "stopped");
  ok({"spawn", "plain", "cat"});
  CHECK(Json::lines(ok({"list", "--json"})).size() == 2);
}

TEST_CASE_FIXTURE(Laptop,
                  "without libsystemd the work goes on, and is protected once it is there") {
  // The loader stops at the first file of that name, whatever the machine has installed.
  const auto library = root / "lib/libsystemd.so.0";
  write_file(library, "");
  environment.set("LD_LIBRARY_PATH", library.parent_path().native());
  start_agent("claude", "a");
  CHECK(ok({"ask", "a", "first"}) == "ACK first\n");
  keep_awake("b");
  CHECK(reaches("b", "power_reason", "no libsystemd"));
  CHECK(ok({"power", "status"}) == Containing{"unavailable (no libsystemd)"});
  const auto report = ok({"doctor"});
  CHECK(report == Containing{library.native()});
  CHECK(report == Containing{"libsystemd0"});
  CHECK_FALSE(report.contains("sessions outlive it"));

  const int supervisor = daemon_pid();
  must(os::remove_tree(library));
  CHECK(comes_to("protected"));
  CHECK(locks() == both_locks);
  CHECK(daemon_pid() == supervisor);
  CHECK_FALSE(ok({"doctor"}).contains("libsystemd0"));
}

TEST_CASE_FIXTURE(Laptop, "the locks come before the agent and go after its turn's checkpoint") {
  before_inhibit("time.sleep(0.1)");
  const auto wrapper = install("claude", fmt::format(R"(#!/bin/sh
busctl --address "$DBUS_SYSTEM_BUS_ADDRESS" call org.freedesktop.login1 /org/freedesktop/login1 \
  {} ListInhibitors >"$HOME/locks"
exec {} "$@"
)",
                                                     manager, mock_agent("claude").native()));
  environment.set("DETACH_CLAUDE_BIN", wrapper.native());
  ok({"config", "power", "required"});
  start_agent("claude", "a");
  CHECK(occurrences(contents(home / "locks"), "\"block\"") == 2);

  ok({"run", "a", "@until=" + (root / "done").native()});
  await_state("a", "working");
  CHECK(comes_to("protected"));
  check_views("a", "protected", "stays awake");
  CHECK(locks() == both_locks);
  {
    const auto stall = stall_checkpoints("a");
    write_file(root / "done", "");
    await_state("a", "idle");
    CHECK_FALSE(eventually([&] { return locks() != both_locks; }, Lease::grace + 1s));
  }
  CHECK(comes_to_hold(""));
  CHECK(record("a")["checkpoint_fresh"].is_true());
  CHECK(comes_to("allowed"));
  check_views("a", "allowed", "can sleep");

  ok({"stop", "a"});
  CHECK(comes_to_hold("", "delay"));
  ok({"resume", "-d", "a"});
  launch(2);
  CHECK(occurrences(contents(home / "locks"), "\"block\"") == 2);
}

TEST_CASE_FIXTURE(Laptop, "another program gets a lease by saying so, not by drawing") {
  ok({"spawn", "clock", "--", "sh", "-c", "while date; do sleep 0.2; done"});
  await_state("clock", "working");
  CHECK(power().number("lease_count") == 0);
  ok({"report", "clock", "working"});
  CHECK(comes_to_hold(both_locks));
  keep_awake("build");
  CHECK(power().number("lease_count") == 2);
  ok({"report", "clock", "blocked"});
  CHECK(eventually([&] { return power().number("lease_count") == 1; }));
  CHECK(locks() == both_locks);

  ok({"config", "power", "off"});
  CHECK(comes_to_hold(""));
  CHECK(comes_to_hold("", "delay"));
  CHECK(ok({"power", "status"}) == Containing{"turned off"});
  ok({"config", "power", "auto"});
  CHECK(comes_to_hold(both_locks));
}

TEST_CASE_FIXTURE(Laptop, "a crash frees the locks, and restarts take them again") {
  keep_awake("a");
  keep_awake("started-under-the-locks");
  // Stopped, the holders cannot start a new supervisor before the test has looked.
  const auto holders = processes("detach-holder");
  for (const int holder : holders)
    send_signal(holder, SIGSTOP);
  kill_process(daemon_pid());
  CHECK(comes_to_hold(""));
  CHECK(comes_to_hold("", "delay"));
  for (const int holder : holders)
    send_signal(holder, SIGCONT);
  CHECK(comes_to_hold(both_locks));

  kill_process(logind_pid);
  CHECK(reaches("a", "power_reason", "no logind"));
  CHECK_FALSE(power()["assertion_active"].is_true());
  start_logind();
  CHECK(comes_to_hold(both_locks));
  CHECK(comes_to_hold(both_delays, "delay"));

  kill_process(bus_pid);
  CHECK(reaches("a", "power_reason", "no logind"));
  start_bus("system");
  start_logind();
  CHECK(comes_to_hold(both_locks));
  CHECK(comes_to_hold(both_delays, "delay"));
  CHECK(reaches("a", "power_protection_state", "protected"));
}

TEST_CASE_FIXTURE(Laptop, "a logind or a bus that hangs holds up no session") {
  keep_awake("a");
  send_signal(logind_pid, SIGSTOP);
  CHECK(power().text("state") == "unavailable");
  send_signal(logind_pid, SIGCONT);
  CHECK(comes_to("protected"));
  CHECK(locks() == both_locks);
  send_signal(bus_pid, SIGSTOP);
  ok({"spawn", "b", "cat"});
  send_signal(bus_pid, SIGCONT);
}

TEST_CASE_FIXTURE(Laptop, "a lock that is refused is named, and the other is kept") {
  before_inhibit("if args[0] == 'handle-lid-switch': raise dbus.exceptions.DBusException("
                 "'Permission denied', name='org.freedesktop.DBus.Error.AccessDenied')");
  keep_awake("a");
  check_views("a", "unavailable", "unavailable (polkit refuses the handle-lid-switch lock");
  CHECK(locks() == "sleep");
  CHECK(power()["assertion_active"].is_true());
  CHECK_FALSE(power()["closed_lid_protection_active"].is_true());
  ok({"config", "power", "required"});
  CHECK(refused({"claude", "-d"}) == Containing{"polkit"});

  before_inhibit("pass");
  keep_awake("b");
  CHECK(power().text("state") == "protected");
  CHECK(comes_to_hold(both_locks));
}

TEST_CASE_FIXTURE(Laptop, "a desktop that has taken the lid is not promised to obey") {
  script("ListInhibitors", "", "a(ssssuu)",
         "ret = [('handle-power-key:handle-suspend-key:handle-lid-switch', 'PowerDevil', '', "
         "'block', 0, 1)]");
  set("input/input0", "capabilities/sw=0");
  set("input/input1", "capabilities/sw=1");
  keep_awake("a");
  CHECK(power().text("reason") == "the desktop handles the lid itself");
  // The same desktop on a machine that has a headphone switch, but no lid.
  set("input/input1", "capabilities/sw=4");
  keep_awake("b");
  CHECK(power().text("state") == "protected");
}

TEST_CASE_FIXTURE(Laptop, "GNOME's inhibitor is held with the others") {
  const std::string gnome = "org.gnome.SessionManager";
  const std::string path = "/org/gnome/SessionManager";
  start_bus("session");
  serve("session", gnome,
        {"/usr/bin/python3", "-m", "dbusmock", "-l", root / "gnome.log", gnome, path, gnome});
  busctl("session", {"call", gnome, path, mock, "AddMethod", "sssss", gnome, "Inhibit", "susu", "u",
                     "ret = 7"});
  const auto is_connected = [&] { return busctl("session", {"list"}).contains("detachd"); };
  keep_awake("a");
  CHECK(contents(root / "gnome.log") ==
        Containing{R"(Inhibit "detach" 0 "An agent is working" 4)"});
  CHECK(is_connected());
  set("power_supply/BAT0", "type=Battery status=Discharging capacity=1");
  CHECK(comes_to("low_battery"));
  CHECK(eventually([&] { return !is_connected(); }));
}

TEST_CASE_FIXTURE(Laptop, "a low battery ends the protection, and the charger brings it back") {
  set("power_supply/BAT0", "type=Battery status=Discharging capacity=11");
  keep_awake("a");
  CHECK(locks() == both_locks);
  set("power_supply/BAT0", "capacity=10");
  CHECK(comes_to_hold(""));
  CHECK(comes_to("low_battery"));
  check_views("a", "low_battery", "low battery");
  set("power_supply/AC", "type=Mains online=1");
  CHECK(comes_to_hold(both_locks));

  // With no lease nothing watches the battery, so `list` has to look for itself.
  set("power_supply/AC", "online=0");
  ok({"report", "a", "idle"});
  CHECK(eventually([&] { return power().number("lease_count") == 0; }));
  CHECK(record("a").text("power_protection_state") == "low_battery");
  set("power_supply/AC", "online=1");
  CHECK(Json{ok({"list", "--json"})}.text("power_protection_state") == "allowed");
}

TEST_CASE_FIXTURE(Laptop, "heat ends the protection, with one warning") {
  start_bus("session");
  serve(
      "session", "org.freedesktop.Notifications",
      {"/usr/bin/python3", "-m", "dbusmock", "-t", "notification_daemon", "-l", root / "notices"});
  set("thermal/thermal_zone0", "trip_point_0_type=critical trip_point_0_temp=100000 temp=50000");
  keep_awake("a");
  CHECK(locks() == both_locks);
  set("thermal/thermal_zone0", "temp=95000");
  CHECK(comes_to_hold(""));
  CHECK(eventually([&] { return contents(root / "notices").contains("too hot"); }));
  for (const auto* temperature : {"temp=50000", "temp=99000", "temp=50000"}) {
    set("thermal/thermal_zone0", temperature);
    check_views("a", "temperature", "too hot");
  }
  CHECK(power().text("thermal_state") == "nominal");
  CHECK(locks() == "");
  CHECK(occurrences(contents(root / "notices"), "too hot") == 1);
}

TEST_CASE_FIXTURE(Laptop, "closing the lid locks this user's local screens, once") {
  script("ListSessions", "", "a(susso)",
         fmt::format("ret = [('mine', {0}, '', 'seat0', '/'), ('ssh', {0}, '', '', '/'), "
                     "('other', {1}, '', 'seat0', '/')]",
                     getuid(), getuid() + 1));
  logind(mock, {"AddProperty", "ssv", manager, "LidClosed", "b", "false"});
  const auto close_lid = [&](const std::string& closed) {
    logind("org.freedesktop.DBus.Properties", {"Set", "ssv", manager, "LidClosed", "b", closed});
  };
  const auto screen_locks = [&] {
    return occurrences(contents(root / "logind.log"), "LockSession");
  };
  power();
  close_lid("true");
  keep_awake("a");
  close_lid("false");
  power();
  CHECK(screen_locks() == 0);
  close_lid("true");
  CHECK(eventually([&] { return screen_locks() > 0; }));
  power();
  CHECK(screen_locks() == 1);
  CHECK(contents(root / "logind.log") == Containing{"LockSession \"mine\""});
}

TEST_CASE_FIXTURE(Laptop, "a suspend waits for the checkpoints") {
  start_agent("claude", "a");
  ok({"ask", "a", "hello"});
  CHECK(comes_to_hold(both_delays, "delay"));
  {
    const auto stall = stall_checkpoints("a");
    announce("PrepareForSleep", "true");
    CHECK(eventually([&] { return contents(paths().daemon_log()).contains("about to sleep"); }));
    CHECK_FALSE(eventually([&] { return locks("delay") != both_delays; }, 300ms));
  }
  CHECK(comes_to_hold("shutdown", "delay"));
  announce("PrepareForSleep", "false");
  CHECK(comes_to_hold(both_delays, "delay"));
}

TEST_CASE_FIXTURE(Laptop, "what ends during a shutdown can be restored, however politely it ends") {
  const auto end = [&](const std::string& name) {
    ok({"keys", name, "ctrl+d"});
    CHECK(reaches(name, "effective_status", "completed"));
  };
  ok({"spawn", "spared", "cat"});
  ok({"spawn", "ended", "cat"});
  CHECK(comes_to_hold(both_delays, "delay"));
  announce("PrepareForShutdown", "true");
  CHECK(comes_to_hold("sleep", "delay"));
  end("ended");
  announce("PrepareForShutdown", "false");
  CHECK(comes_to_hold(both_delays, "delay"));
  end("spared");

  ok({"daemon", "stop"});
  const auto restored = ok({"restore"});
  CHECK(restored == Containing{"ended"});
  CHECK_FALSE(restored.contains("spared"));
  ok({"run", "ended", "exit"});
  CHECK(reaches("ended", "effective_status", "completed"));
  CHECK(ok({"restore"}) == "Nothing to restore\n");
}

} // namespace
} // namespace detach::test
