// `detach ui` and the picker in a terminal, against a real supervisor.
#include "tests/mock_agent/mock_agent.hpp"
#include "tests/support/terminal.hpp"

#include <algorithm>

namespace detach::test {
namespace {

constexpr std::string_view down = "\x1bOB";
constexpr std::string_view escape = "\x1b";

Terminal dashboard(const Sandbox& box, Size size = {120, 36}) {
  return {box, {"detach", "ui"}, {.size = size}};
}

/// A session that shows "NAME is up", and answers each line with "NAME got LINE".
void spawn_echo(const Sandbox& box, const std::string& name) {
  box.ok({"spawn", name, "--", "sh", "-c",
          R"(printf '\033[35m%s is up\033[m\n' "$0"; while read -r l; do echo "$0 got $l"; done)",
          name});
}

bool stops_showing(const Terminal& terminal, std::string_view text) {
  return eventually([&] { return !terminal.screen().contains(text); });
}

void close_page(Terminal& terminal, std::string_view its_text) {
  terminal.type(escape);
  REQUIRE(stops_showing(terminal, its_text));
}

void check_restored(const Terminal& terminal) {
  CHECK(terminal.has_original_settings());
  CHECK(terminal.mode(25));
  for (const int mode : {1, 1000, 1006, 1049, 2004})
    CHECK_MESSAGE(!terminal.mode(mode), mode);
}

TEST_CASE("the dashboard follows sessions and their screens, without attaching or resizing") {
  const Sandbox box;
  auto terminal = dashboard(box);
  REQUIRE(terminal.shows("No sessions yet"));
  box.ok({"spawn", "job", "--size", "50x9", "--", "sh", "-c",
          R"(printf '\033[35mpurple\033[m\n'; while read -r l; do stty size; done)"});
  REQUIRE(terminal.shows("│ purple"));
  CHECK(join(terminal.rows(true), "\n") == Containing{"35mpurple"});
  box.ok({"run", "job", "size"});
  CHECK(terminal.shows("9 50"));
  CHECK(box.record("job").number("clients") == 0);
  box.ok({"report", "job", "blocked"});
  CHECK(terminal.shows("Needs you"));
  terminal.type("l/purp\r");
  CHECK(terminal.shows("Log of job"));
  CHECK(terminal.shows("/purp"));
}

TEST_CASE("detaching returns to the dashboard") {
  const Sandbox box;
  spawn_echo(box, "one");
  auto terminal = dashboard(box);
  REQUIRE(terminal.shows("one is up"));
  terminal.type("\r");
  REQUIRE(box.reaches("one", "clients", "1"));
  terminal.type("hello\r");
  REQUIRE(terminal.shows("one got hello"));
  CHECK(!terminal.mode(1049));
  terminal.type(detach_key);
  REQUIRE(terminal.shows("detached from"));
  terminal.type("i\x1b[200~qs é\x1b[201~\r");
  REQUIRE(terminal.shows("│ one got qs é"));

  terminal.type("\r");
  REQUIRE(box.reaches("one", "clients", "1"));
  terminal.type("last\r");
  REQUIRE(terminal.shows("one got last"));
  send_signal(terminal.pid(), SIGTERM);
  CHECK(terminal.wait() == 0);
  check_restored(terminal);
}

TEST_CASE("an agent's life from the dashboard: start, answer, prompt, park, stop, resume, delete") {
  const AgentSandbox box;
  auto terminal = dashboard(box);
  REQUIRE(terminal.shows("No sessions yet"));
  terminal.type("n\t\tfixer\t\t\tgo @permission\r");
  REQUIRE(terminal.shows("blocked (permission)"));
  REQUIRE(terminal.shows("Do you want to proceed?"));
  REQUIRE(terminal.shows("i answer"));
  terminal.type("i1");
  REQUIRE(terminal.shows("ACK go @permission"));
  REQUIRE(terminal.shows("Answer ready"));
  close_page(terminal, "Your keys go to");
  terminal.type("iand more\r");
  REQUIRE(terminal.shows("ACK and more"));
  REQUIRE(terminal.shows("p park"));
  terminal.type("p");
  REQUIRE(terminal.shows("Parked fixer"));
  terminal.type("\r");
  REQUIRE(box.reaches("fixer", "clients", "1"));
  // A client is counted before it has taken its terminal, and until then the key is a SIGQUIT.
  REQUIRE(eventually([&] { return !terminal.has_original_settings(); }));
  terminal.type(detach_key);
  REQUIRE(terminal.shows("detached from"));
  terminal.type("R\x15修理\r");
  REQUIRE(terminal.shows("▌修理"));
  REQUIRE(stops_showing(terminal, "Rename"));
  terminal.type("sy");
  REQUIRE(terminal.shows("Stopped 修理"));
  REQUIRE(terminal.shows("■ stopped"));
  terminal.type("r");
  REQUIRE(terminal.shows("Resumed 修理"));
  CHECK(box.launch(3)["earlier_prompts"].items().size() == 2);
  box.ok({"stop", "fixer"});
  REQUIRE(terminal.shows("■ stopped"));
  terminal.type("dy");
  CHECK(terminal.shows("No sessions yet"));
}

TEST_CASE("the storage view cleans up, and the settings view saves or says why not") {
  const Sandbox box;
  spawn_echo(box, "old");
  spawn_echo(box, "kept");
  box.ok({"stop", "old"});
  auto terminal = dashboard(box);
  REQUIRE(terminal.shows("▌kept"));
  terminal.type("S");
  REQUIRE(terminal.shows("Checkpoints"));
  terminal.type("c");
  REQUIRE(terminal.shows("Delete 1 session"));
  terminal.type("y");
  REQUIRE(terminal.shows("Deleted 1 session"));
  CHECK(Json::lines(box.ok({"list", "--json"})).size() == 1);

  terminal.type("q,");
  REQUIRE(terminal.shows("history-lines"));
  terminal.type(std::string{down} + "\rx\r");
  REQUIRE(terminal.shows("is not a whole number"));
  terminal.type("\x15"
                "123\r");
  REQUIRE(terminal.shows("history-lines         123"));
  CHECK(box.ok({"config", "history-lines"}) == "123\n");
}

TEST_CASE("a frozen supervisor does not freeze the screen, and a new one heals it") {
  const Sandbox box;
  spawn_echo(box, "one");
  auto terminal = dashboard(box);
  REQUIRE(terminal.shows("one is up"));
  const int daemon = box.daemon_pid();
  send_signal(daemon, SIGSTOP);
  terminal.type("sy");
  REQUIRE(terminal.shows("stopping…"));
  terminal.type("?");
  REQUIRE(terminal.shows("Getting around"));
  kill_process(daemon);
  REQUIRE(terminal.shows("closed without an answer"));
  terminal.type("q");
  REQUIRE(stops_showing(terminal, "Getting around"));
  box.ok({"run", "one", "again"});
  REQUIRE(terminal.shows("one got again"));
  kill_process(box.daemon_pid());
  CHECK(terminal.shows("Reconnected to the supervisor"));

  // What is asked for just before quitting is still done.
  terminal.type("syq");
  CHECK(terminal.wait() == 0);
  CHECK(box.reaches("one", "effective_status", "stopped"));
}

TEST_CASE("wide characters keep the columns through resizes, and the mouse selects") {
  const Sandbox box;
  for (const auto* name : {"plain", "翻訳🚀", "👩\u200D💻❤\uFE0F"})
    spawn_echo(box, name);
  auto terminal = dashboard(box);
  REQUIRE(terminal.shows("1 of 3"));
  for (const Size size : {Size{40, 10}, Size{300, 50}, Size{3, 2}, Size{81, 24}}) {
    terminal.resize(size);
    const auto is_aligned = [&](const std::string& row) {
      return !row.contains("▌") || display_width(row) == size.columns;
    };
    CHECK_MESSAGE(eventually([&] {
                    const auto rows = terminal.rows();
                    return size.rows < 10 || (occurrences(join(rows, ""), "▌") == 3 &&
                                              rows[size.rows - 1].contains("? help") &&
                                              std::ranges::all_of(rows, is_aligned));
                  }),
                  terminal.screen());
  }
  for (const auto* name : {"plain", "翻訳🚀"})
    box.ok({"report", name, "blocked"});
  REQUIRE(terminal.shows("Needs you 2"));
  terminal.type("\x1b[<0;10;6M\x1b[<0;10;6m");
  REQUIRE(terminal.shows("翻訳🚀 is up"));
  terminal.type("\x1b[<64;10;6M");
  REQUIRE(terminal.shows("plain is up"));
  // A key that terminfo does not know ends in a letter, which must not be taken for a key.
  terminal.type("\x1b[99;9q\x1b[<65;10;6M\x1b[<65;10;6M");
  CHECK(terminal.shows("3 of 3"));
  terminal.type("\x1b[M 3%");
  CHECK(terminal.shows("─ 1 of 3"));
}

TEST_CASE("colour is used as far as the terminal and its user allow") {
  Sandbox box;
  spawn_echo(box, "one");
  const auto styled_screen = [&] {
    auto terminal = dashboard(box);
    REQUIRE(terminal.shows("one is up"));
    REQUIRE(terminal.shows("? help"));
    return visible(join(terminal.rows(true), "\n"));
  };
  {
    auto terminal = dashboard(box);
    CHECK(eventually([&] { return join(terminal.rows(true), "").contains("48;5;25"); }));
  }
  box.environment.set("TERM", "xterm");
  const auto eight = styled_screen();
  CHECK(eight == Containing{"35mone is up"});
  CHECK(!eight.contains("8;5;"));
  box.environment.set("TERM", "xterm-256color");
  box.environment.set("NO_COLOR", "1");
  const auto plain = styled_screen();
  CHECK(plain == Containing{";7m❯"});
  CHECK(!plain.contains("35m"));
  CHECK(!plain.contains("8;5;"));
}

TEST_CASE("the terminal is given back however the dashboard ends") {
  Sandbox box;
  CHECK(box.refused({"ui"}) == Containing{"needs a terminal"});
  // The sanitizer would report the crash that this test stages.
  box.environment.set("ASAN_OPTIONS", box.environment.get("ASAN_OPTIONS").value_or("") +
                                          ":handle_segv=0:handle_abort=0");
  for (const int signal : {0, SIGTERM, SIGINT, SIGHUP, SIGSEGV, SIGABRT}) {
    CAPTURE(signal);
    Terminal terminal{box, {"sh", "-c", "ulimit -c 0; exec detach ui"}};
    REQUIRE(terminal.shows("No sessions yet"));
    REQUIRE(terminal.mode(1049));
    if (signal == 0)
      terminal.type("q");
    else
      send_signal(terminal.pid(), signal);
    CHECK(terminal.wait() == (signal == SIGSEGV || signal == SIGABRT ? 128 + signal : 0));
    check_restored(terminal);
  }
  auto closed = dashboard(box);
  REQUIRE(closed.shows("No sessions yet"));
  closed.hang_up();
  CHECK(ends(closed.pid()));

  box.environment.set("TERM", "dumb");
  auto dumb = dashboard(box);
  CHECK(dumb.wait() == 1);
  CHECK(dumb.screen() == Containing{"TERM='dumb'"});
  check_restored(dumb);
}

TEST_CASE("Ctrl-Z gives the shell its terminal, and fg takes it again") {
  Sandbox box;
  box.environment.set("PS1", "ready> ");
  Terminal terminal{box, {"sh", "-i"}};
  terminal.type("detach ui\n");
  REQUIRE(terminal.shows("No sessions yet"));
  terminal.type("\x1a");
  REQUIRE(terminal.shows("Stopped"));
  check_restored(terminal);
  terminal.type("fg\n");
  CHECK(terminal.shows("No sessions yet"));
}

TEST_CASE("the picker attaches, a double detach key switches, and Esc leaves the user detached") {
  Sandbox box;
  box.environment.set("DETACH_DOUBLE_TAP_MS", "20000");
  spawn_echo(box, "alpha");
  spawn_echo(box, "beta");
  Terminal terminal{box, {"detach", "pick"}};
  REQUIRE(terminal.shows("2 of 2"));
  terminal.type("bt\r");
  REQUIRE(terminal.shows("beta is up"));
  const auto tap_twice = [&] {
    terminal.type(std::string{detach_key} + std::string{detach_key});
    REQUIRE(terminal.shows("Switch to"));
    REQUIRE(terminal.shows("2 of 2"));
  };
  tap_twice();
  terminal.type("\r");
  REQUIRE(terminal.shows("alpha is up"));
  CHECK(box.reaches("beta", "clients", "0"));
  tap_twice();
  terminal.type(escape);
  CHECK(terminal.wait() == 0);
  CHECK(terminal.screen() == Containing{"[detached from detach-shell-alpha]"});
  check_restored(terminal);
}

TEST_CASE("an ambiguous session is picked in a terminal, and is an error without one") {
  Sandbox box;
  spawn_echo(box, "alpha");
  spawn_echo(box, "beta");
  box.folder = box.home;
  spawn_echo(box, "elsewhere");
  box.folder = box.project;
  CHECK(box.refused({"stop"}) == Containing{"several live sessions"});
  const auto pick = [&](const Words& command, std::string_view offered, std::string_view keys) {
    Terminal terminal{box, command};
    REQUIRE(terminal.shows(offered));
    terminal.type(keys);
    return terminal.wait();
  };
  CHECK(pick({"detach", "kick"}, "2 of 2", escape) == 1);
  CHECK(pick({"detach", "stop"}, "2 of 2", "beta\r") == 0);
  CHECK(box.record("beta").text("effective_status") == "stopped");
  CHECK(box.record("alpha").text("effective_status") == "running");

  // Only ended sessions can share a name.
  box.folder = box.home;
  spawn_echo(box, "gone");
  box.ok({"stop", "gone"});
  box.ok({"rename", "beta", "twin"});
  box.ok({"rename", "gone", "twin"});
  CHECK(pick({"detach", "rename", "twin", "single"}, "2 of 2", "project\r") == 0);
  CHECK(box.record("single").text("name") == "beta");

  box.folder = box.root;
  Terminal terminal{box, {"detach", "attach"}};
  REQUIRE(terminal.shows("2 of 2"));
  terminal.type("elsewhere\r");
  CHECK(terminal.shows("elsewhere is up"));
}

} // namespace
} // namespace detach::test
