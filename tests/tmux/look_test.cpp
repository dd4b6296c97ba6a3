// What an attached user gets: the bar, the mouse and the keys.
#include "tests/tmux/tmux_sandbox.hpp"

namespace detach::test {
namespace {

/// Prints numbered lines, then copies its raw input to ../input.
void spawn_recorder(const TmuxSandbox& box) {
  box.ok({"spawn", "job", "--", "sh", "-c",
          R"(seq 200; printf '\033[?2004h'; stty raw -echo; printf ready; exec cat >../input)"});
  box.ok({"wait", "job", "--match", "ready"});
}

bool receives(const TmuxSandbox& box, std::string_view bytes) {
  const bool arrived = eventually([&] { return contents(box.home / "input").ends_with(bytes); });
  CHECK_MESSAGE(arrived, visible(contents(box.home / "input")));
  return arrived;
}

TEST_CASE("the bar shows the session, and its name stays text") {
  const TmuxSandbox box;
  box.start_agent("claude", "job");
  auto terminal = box.attach("job");
  CHECK(terminal.shows("job   claude · project"));
  CHECK(terminal.shows("idle · unavailable"));
  const auto color = box.record("job").text("session_color");
  const auto part = [&](int start) { return std::stoi(color.substr(start, 2), nullptr, 16); };
  CHECK(terminal.rows(true).back() ==
        Containing{fmt::format("48;2;{};{};{}", part(1), part(3), part(5))});
  terminal.type("@permission\r");
  CHECK(terminal.shows("blocked · "));
  for (const auto* name : {"#(touch ~/ran) #{pid} %Y", "#[fg=red]é日\"'\\;$HOME #", "-t;"}) {
    box.ok({"rename", "--", "job", name});
    CHECK(terminal.shows(fmt::format(" {}   claude", name)));
  }
  CHECK_FALSE(os::exists(box.home / "ran"));
}

TEST_CASE("inherit takes the user's theme and nothing else, in live sessions too") {
  const TmuxSandbox box;
  write_file(
      box.home / ".tmux.conf",
      "set -g prefix C-a\nset -g status-left 'my theme'\nrun 'touch ~/ran'\n"
      "set -g status-right x ; run 'touch ~/ran'\nsetw -g window-status-current-format \"mine\"\n");
  box.ok({"spawn", "job", "--", "cat"});
  const auto terminal = box.attach("job");
  box.ok({"config", "tmux-style", "inherit"});
  CHECK(terminal.shows("my thememine"));
  CHECK(box.show("#{prefix} #{status-style}") == "C-b bg=green,fg=black");
  CHECK_FALSE(os::exists(box.home / "ran"));
  box.ok({"config", "tmux-style", "detach"});
  CHECK(terminal.shows("shell · project"));
}

TEST_CASE("the wheel scrolls one line, a selection is copied and stays, and typing returns") {
  const TmuxSandbox box;
  spawn_recorder(box);
  auto terminal = box.attach("job");
  const auto scroll = [&](const char* position) {
    terminal.type("\x1b[<64;5;5M");
    REQUIRE(box.comes_to("#{scroll_position}", position));
  };
  scroll("1");
  scroll("2");
  terminal.type("\x1b[<0;1;2M\x1b[<32;2;2M\x1b[<32;3;3M\x1b[<0;3;3m");
  CHECK(eventually([&] { return terminal.received().contains("\x1b]52;"); }));
  CHECK(box.show("#{selection_present} #{scroll_position}") == "1 2");

  terminal.type("\x1b[5~");
  REQUIRE(eventually([&] { return parse_number<int>(box.show("#{scroll_position}")) > 10; }));
  terminal.type("\x1b[A\x10");
  terminal.type("\x1b");
  REQUIRE(box.comes_to("#{pane_in_mode}", "0"));
  CHECK(contents(box.home / "input").empty());

  for (const auto* key : {"q", "G", ";", "\"", "é", "ж", "Ё", " ", "\r", "\x7f"}) {
    scroll("1");
    terminal.type(key);
    REQUIRE(receives(box, key));
    CHECK(box.show("#{pane_in_mode}") == "0");
  }
}

TEST_CASE("turning the mouse off gives back tmux's own tables, under a later supervisor too") {
  const TmuxSandbox box;
  box.ok({"spawn", "job", "--", "cat"});
  kill_process(box.daemon_pid());
  box.ok({"config", "tmux-mouse", "off"});
  REQUIRE(box.comes_to("#{mouse}", "0"));
  for (const auto* table : {"copy-mode", "copy-mode-vi"}) {
    const auto own = box.run(
        {box.program, "-u", "-S", box.root / table, "-f", "/dev/null", "list-keys", "-T", table});
    CHECK(box.tmux({"list-keys", "-T", table}) + '\n' == own.out);
  }
}

TEST_CASE("a paste arrives unchanged, and a link stays one where tmux knows links") {
  const TmuxSandbox box;
  spawn_recorder(box);
  auto terminal = box.attach("job");
  REQUIRE(eventually([&] { return terminal.input_modes().bracketed_paste; }));
  std::string paste = "\x1b[200~";
  for (int line = 0; line < 2000; ++line)
    paste += fmt::format("{}\tжé日 \x02"
                         "d\x1c\n",
                         line);
  paste += "\x1b[201~";
  terminal.type(paste);
  CHECK(receives(box, paste));
  terminal.type("\x02"
                "d");
  CHECK(terminal.wait() == 0);

  box.ok({"spawn", "link", "--", "sh", "-c",
          R"(printf '\033]8;;https://example.com\033\\text\033]8;;\033\\'; cat)"});
  const auto other = box.attach("link");
  REQUIRE(other.shows("text"));
  CHECK(other.rows(true).front().contains("https://example.com") ==
        (box.show("#{version}") >= "3.4"));
}

TEST_CASE("attaching works from inside the user's own tmux, which is left alone") {
  TmuxSandbox box;
  box.ok({"spawn", "job", "--", "sh", "-c", "echo inner; cat"});
  Terminal terminal{box,
                    {box.program, "-u", "-S", box.root / "own", "-f", "/dev/null", "new-session",
                     "detach attach job; echo back; cat"},
                    {{120, 24}}};
  CHECK(terminal.shows("inner"));
  CHECK(terminal.shows("shell · project"));
  terminal.type(detach_key);
  CHECK(terminal.shows("back"));
  CHECK(box.reaches("job", "clients", "0"));
}

} // namespace
} // namespace detach::test
