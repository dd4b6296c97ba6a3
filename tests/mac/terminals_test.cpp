// What macOS's terminals are told. Real shells read the lines; nothing here runs AppleScript.
#include "cli/tabs/mac_terminals.hpp"
#include "core/base/applescript.hpp"
#include "core/tabs/locate.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/support/terminal.hpp"

namespace detach::test {
namespace {

const std::string awkward = R"(-e "a" & (do shell script "b") 'c' \(d) $HOME `e` !! ; é)";

/// What osascript takes for options and for the script.
Words script_of(const Words& command) {
  return {command.begin(), std::ranges::find(command, "--")};
}

TEST_CASE("macOS's terminals are known by the owner of the tty, or by their variables") {
  const auto identify = [](std::string_view owner, Words variables) {
    return identify_terminal(owner, Environment{std::move(variables)}).value_or("none");
  };
  CHECK(identify("iTermServer-3.5.", {"TERM_PROGRAM=ghostty"}) == "iterm2");
  CHECK(identify("Terminal", {}) == "apple-terminal");
  CHECK(identify("", {"TERM_PROGRAM=iTerm.app"}) == "iterm2");
  CHECK(identify("", {"TERM_PROGRAM=Apple_Terminal"}) == "apple-terminal");
  CHECK(identify("", {"TERM_PROGRAM=ghostty", "__CFBundleIdentifier=com.cmuxterm.app"}) == "cmux");
}

TEST_CASE("a notice's text is a value, never a part of the script") {
  const auto command = notice_command(awkward, "one\n\x1b[m\xff" + std::string(5000, 'x'));
  CHECK(script_of(command) == script_of(notice_command("", "")));
  REQUIRE(command.size() == 6);
  CHECK(command[4] == awkward);
  CHECK(command[5].starts_with("one \uFFFD[m\uFFFDxx"));
  CHECK(command[5].size() < 1100);
}

TEST_CASE("the line typed into iTerm2 or Terminal reaches each shell as the folder and command") {
  const Sandbox box;
  const auto folder = box.home / awkward;
  REQUIRE(os::make_folders(folder));
  const Words command{"sh", "-c", R"(printf '%s|%s' "$PWD" "$0")", awkward};
  for (const auto* terminal : {"iterm2", "apple-terminal"}) {
    const auto launch = must(cli::mac_launches(terminal, {command, folder})).at(0);
    CHECK(script_of(launch) == script_of(must(cli::mac_launches(terminal, {{"x"}, "/"})).at(0)));
    for (const auto* shell : {"bash", "zsh", "fish"})
      CHECK(box.run({shell, "-c", launch.back()}).out == folder.native() + '|' + awkward);
  }
}

TEST_CASE("nothing is typed that a tty would act on or cut off") {
  for (const auto& bad : Words{"/a\rb", "/a\x03", "/a\tb", "/\xff", std::string(1024, 'a')}) {
    CHECK(must(cli::mac_launches("iterm2", {{"detach"}, bad})).at(0).back() == " detach");
    CHECK(cli::mac_launches("apple-terminal", {{bad}, "/"}).error().message ==
          Containing{"cannot type"});
  }
}

TEST_CASE("Ghostty is asked for a tab, a window and a new process, with a line that bash keeps") {
  const Sandbox box;
  const auto launches = must(cli::mac_launches("ghostty", {{"printf", "%s", awkward}, awkward}));
  REQUIRE(launches.size() == 3);
  const auto line = launches[0].at(5);
  CHECK(box.run({"bash", "-c", "exec -l " + line}).out == awkward);
  CHECK(Words{launches[0].begin() + 3, launches[0].end()} == Words{"--", awkward, line, "tab"});
  CHECK(launches[1].back() == "window");
  CHECK(launches[2].back() == "--initial-command=" + line);
}

TEST_CASE("a tab that iTerm2 may not open says why, and stays for another try") {
  Sandbox box;
  Terminal lost{box, {"detach", "-n", "job", "--", "sh", "-c", "echo up; cat"}};
  REQUIRE(lost.shows("up"));
  lost.hang_up();
  REQUIRE(ends(lost.pid()));
  REQUIRE(box.reaches("job", "clients", "0"));

  box.ok({"config", "tab-launcher", "iterm2"});
  // The user refuses only after the time that other launchers get to fail in.
  box.install("osascript", "#!/bin/sh\nsleep 6; echo 'Not authorized (-1743)' >&2; exit 1\n");
  CHECK(box.detach({"restore", "--tabs"}).out == Containing{"Not authorized"});
  box.install("osascript", "#!/bin/sh\nprintf %s \"$4\" >typed\n");
  CHECK(box.ok({"restore", "--tabs"}) == Containing{"Opened a tab"});
  CHECK(contents(box.project / "typed") == Containing{"attach"});
}

} // namespace
} // namespace detach::test
