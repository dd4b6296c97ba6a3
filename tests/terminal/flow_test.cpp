// Bytes under pressure: queries and their answers, large pastes, and clients that fall behind.
#include "core/base/encoding.hpp"
#include "tests/terminal/app.hpp"
#include "transports/vt/limits.hpp"

#include <random>

namespace detach::test {
namespace {

constexpr std::string_view attributes = "\x1b[?62;22c";

std::string random_text(std::size_t bytes) {
  std::minstd_rand random{bytes};
  std::string text(bytes, ' ');
  for (auto& byte : text)
    byte = static_cast<char>(' ' + random() % 95);
  return text;
}

/// The highest number that app.py's counter has reached in `screen`.
int count_in(std::string_view screen) {
  int highest = 0;
  for (const auto line : split(screen, '\n'))
    if (const auto words = split(line, ' '); words.size() == 3)
      highest = std::max(highest, parse_number<int>(words[1]).value_or(0));
  return highest;
}

std::size_t peak_memory(int pid) {
  const auto status = contents(fmt::format("/proc/{}/status", pid));
  return std::stoul(status.substr(status.find("VmHWM:") + 6)) * limits::kib;
}

} // namespace

TEST_CASE("queries are answered in order with nobody attached, before and after a visit" *
          native_only()) {
  Sandbox box;
  App app{box};
  const auto ask = [&] {
    const auto before = app.input().size();
    app.print("\x1b[5;7H\x1b[6n\x1b[?u\x1b]11;?\a\x1b[c");
    CHECK(eventually([&] { return app.input().substr(before).ends_with(attributes); }));
    return visible(app.input().substr(before));
  };
  const auto answers = [](std::string_view color) {
    return visible(fmt::format("\x1b[5;7R\x1b[?0u\x1b]11;{}\a{}", color, attributes));
  };
  CHECK(ask() == answers("rgb:0000/0000/0000"));
  auto terminal = app.attach();
  leave(terminal);
  REQUIRE(box.reaches("app", "clients", "0"));
  CHECK(ask() == answers(Terminal::background));
}

TEST_CASE("a program that asks at once learns the colours of the terminal that starts it" *
          native_only()) {
  Sandbox box;
  Terminal terminal{box, {"detach", "--", "sh", "-c", R"(printf '\033]11;?\a'; exec cat)"}};
  CHECK(terminal.shows(Terminal::background));
}

TEST_CASE("a query gets one answer however many terminals watch") {
  Sandbox box;
  App app{box};
  auto prompt = app.attach();
  auto slow = app.attach({.answer_delay = 200ms});
  app.print("\x1b[6n", 50);
  slow.type(detach_key);
  app.print("\x1b[6n", 50);
  CHECK(slow.wait() == 0);
  app.print("\x1b[5n");
  CHECK(app.input_up_to("\x1b[0n").size() == visible("\x1b[1;1R").size() * 100 + 5);
  CHECK(occurrences(app.input(), "\x1b[1;1R") == 100);
  CHECK_FALSE(prompt.received().contains("\x1b[6n"));
}

TEST_CASE("what only a terminal knows is asked of the controlling one, and keeps its place" *
          native_only()) {
  Sandbox box;
  App app{box};
  const std::string cell = "\x1b[6;16;8t";
  const std::string highlight = "\x1b]17;rgb:1234/5678/9abc\a";
  const std::string far_color = "\x1b]4;300;rgb:1234/5678/9abc\a";
  const TerminalOptions knowing{.extra_answers{
      {"\x1b[16t", cell}, {"\x1b]17;?\a", highlight}, {"\x1b]4;300;?\a", far_color}}};
  auto other = app.attach(knowing);
  auto controlling = app.attach(knowing);
  app.print("\x1b[16t\x1b[5n\x1b]17;?\a\x1b[6n\x1b[=c\x1b]4;300;?\a\x1b[c");
  CHECK(app.input_up_to(attributes) ==
        visible(cell + "\x1b[0n" + highlight + "\x1b[1;1R" + far_color + std::string{attributes}));
  CHECK_FALSE(other.received().contains("\x1b[16t"));
}

TEST_CASE("a terminal that never answers holds up no other answer for long") {
  Sandbox box;
  App app{box};
  auto mute = app.attach({.answer_delay = {}});
  app.print("\x1b[16t\x1b[c");
  // tmux 3.5 knows the size of a cell, and answers that itself.
  const auto answers = app.input_up_to(attributes);
  const bool has_cell_size =
      Sandbox::transport() == "tmux" && answers == visible("\x1b[6;32;16t") + visible(attributes);
  CHECK((answers == visible(attributes) || has_cell_size));
  leave(mute);
}

TEST_CASE("late and split answers to the client's own probe are not taken for typing" *
          native_only()) {
  Sandbox box;
  App app{box};
  auto terminal = app.attach({.answer_delay = 1s, .answer_gap = 100ms});
  terminal.type("hi");
  terminal.await_reading();
  terminal.type(".");
  CHECK(app.input_up_to(".") == "hi.");
  app.print("\x1b]11;?\a");
  CHECK(app.input_up_to("\a") == Containing{std::string{Terminal::background}});
}

TEST_CASE("large input arrives whole at a program that starts late and reads slowly") {
  Sandbox box;
  App app{box};
  auto terminal = app.attach();
  std::string expected;
  for (const bool headless : {false, true}) {
    // tmux 3.5 takes a paste's brackets off unless the program has asked for them.
    app.print(headless ? "\x1b[?2004lsending" : "\x1b[?2004hpasting");
    REQUIRE(terminal.shows(headless ? "sending" : "pasting"));
    for (const std::size_t bytes : {1024, 4097, 300 * 1024, 5'000'000}) {
      app.order("read", 0);
      app.finish();
      const auto text = "\x1b[200~" + random_text(bytes) + "\x1b[201~";
      expected += text;
      std::optional<Job> sending;
      if (headless) {
        sending.emplace(box.start({"send", "app", "-"}, text));
      } else {
        terminal.type(text);
        terminal.await_reading();
      }
      app.order("read", 1000);
      REQUIRE(eventually([&] { return app.input_size() >= expected.size(); }, 4 * patience));
      if (sending)
        CHECK(sending->wait().status == 0);
    }
  }
  CHECK(sha256_hex(app.input()) == sha256_hex(expected));
  CHECK(box.refused({"send", "app", "-"}, std::string(limits::input_bytes + 1, 'x')) ==
        Containing{"limit"});
  leave(terminal);
  CHECK(app.input_size() == expected.size());
}

TEST_CASE("the detach key works behind a paste that the program does not read" * native_only()) {
  Sandbox box;
  App app{box};
  auto terminal = app.attach();
  app.order("read", 0);
  app.finish();
  terminal.type(random_text(2 * limits::mib));
  terminal.type(detach_key);
  CHECK(terminal.wait() == 1);
  CHECK(terminal.history() == Containing{"never read the last"});
  CHECK(terminal.has_original_settings());
  CHECK(box.reaches("app", "clients", "0"));
}

TEST_CASE("a stalled client holds up nobody, and catches up when it wakes") {
  Sandbox box;
  App app{box};
  auto stalled = app.attach();
  bool stopped = false;
  SUBCASE("the process is stopped") {
    send_signal(stalled.pid(), SIGSTOP);
    stopped = true;
  }
  SUBCASE("its terminal does not read") {
    stalled.stall();
  }
  app.order("count", 1);
  // Further than all buffers on the way reach.
  CHECK(eventually([&] { return count_in(box.ok({"read", "app"})) > 20'000; }));

  auto other = app.attach();
  const int reached = count_in(box.ok({"read", "app"}));
  CHECK(eventually([&] { return count_in(other.screen()) > reached; }));
  CHECK(box.ok({"list"}) == Containing{"app"});
  leave(other);

  app.order("count", 0);
  app.settle("the end");
  if (stopped)
    send_signal(stalled.pid(), SIGCONT);
  stalled.stall(false);
  CHECK(stalled.shows("the end"));
  CHECK(eventually([&] { return stalled.screen().starts_with(box.ok({"read", "app"})); }));
}

TEST_CASE("the terminal that controls gets every line of a flood, and the last of an exit" *
          native_only()) {
  Sandbox box;
  Terminal terminal{box, {"detach", "--", "seq", "90000"}};
  CHECK(terminal.wait() == 0);
  CHECK(terminal.history().contains(numbered(1, 90'000)));
}

TEST_CASE("memory and the log level off, whatever is written past a stopped client" *
          native_only()) {
  Sandbox box;
  // AddressSanitizer keeps what is freed.
  box.environment.set("ASAN_OPTIONS",
                      *box.environment.get("ASAN_OPTIONS") + ":quarantine_size_mb=1");
  App app{box};
  auto terminal = app.attach();
  send_signal(terminal.pid(), SIGSTOP);
  std::string unit(128, 'x');
  std::string opening;
  SUBCASE("lines") {
    unit.replace(78, std::string::npos, "\r\n");
  }
  SUBCASE("one endless line") {}
  SUBCASE("an endless OSC string") {
    opening = "\x1b]0;";
  }

  // The bound is on the whole flood. How much of the history is compressed at any moment within it
  // depends on the machine's speed, and `wait` would add a copy of an endless line.
  const int holder = box.holder_pid("app");
  const auto before = peak_memory(holder);
  app.print(opening);
  app.print(unit, (vt::limits::history_bytes + 25 * limits::mib) / unit.size());
  app.print("\x1b\\\r\nover");
  REQUIRE(eventually([&] { return box.ok({"read", "app"}).contains("over"); }, 2min));
  CHECK(peak_memory(holder) < before + vt::limits::history_bytes + 12 * limits::mib);
  CHECK(box.ok({"logs", "app"}).size() < 2 * limits::log_segment_bytes + limits::mib);
}

} // namespace detach::test
