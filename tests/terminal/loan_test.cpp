// The terminal that a local client lends to its holder, and every way in which it gets it back.
#include "tests/terminal/app.hpp"

#include <random>

namespace detach::test {
namespace {

/// A client whose holder has its terminal.
struct Lent {
  Lent() { lend(); }

  void lend() {
    REQUIRE(eventually([this] {
      terminal.type(".");
      app.print(".");
      return is_out();
    }));
    terminal.type(";");
    app.input_up_to(";");
  }

  /// Under tmux, the borrower is the process that runs this viewer's tmux client.
  bool is_out() const {
    for (const int pid : box.processes("detach-holder"))
      for (const auto& link : os::list_folder(fmt::format("/proc/{}/fd", pid)))
        if (std::error_code closed; read_symlink(link, closed) == device)
          return true;
    return false;
  }

  Sandbox box;
  App app{box};
  Terminal terminal = app.attach();
  const int holder = box.holder_pid("app");
  const Path device = read_symlink(Path{fmt::format("/proc/{}/fd/0", terminal.pid())});
};

TEST_CASE_FIXTURE(Lent, "keys and their echo do not need the client" * native_only()) {
  send_signal(terminal.pid(), SIGSTOP);
  terminal.type("up\x1b[A");
  CHECK(app.input_up_to("\x1b[A").ends_with(";up\\e[A"));
  app.print("\x1b[?2026hechoed\x1b[?2026l");
  CHECK(terminal.shows("echoed"));
}

TEST_CASE_FIXTURE(Lent, "a paste, a lone Esc and the detach key go by way of the client" *
                            native_only()) {
  terminal.type("\x1b[200~a");
  app.input_up_to("a");
  terminal.type("\x1c\x1b[201~");
  CHECK(app.input_up_to("1~").ends_with(visible(";\x1b[200~a\x1c\x1b[201~")));
  lend();
  terminal.type("\x1b");
  CHECK(app.input_up_to("\x1b").ends_with(";\\e"));
  lend();
  terminal.type(fmt::format("last{}x", detach_key));
  CHECK(terminal.wait() == 0);
  CHECK(app.input_up_to("last").ends_with(";last"));
}

TEST_CASE_FIXTURE(Lent, "every way of leaving ends the loan, and undoes the modes set during it" *
                            native_only()) {
  app.print("\x1b[?2004hset");
  REQUIRE(terminal.shows("set"));
  lend();
  SUBCASE("a signal") {
    send_signal(terminal.pid(), SIGTERM);
  }
  SUBCASE("a kick") {
    box.ok({"kick", "app"});
  }
  SUBCASE("the program's end") {
    app.order("exit");
  }
  SUBCASE("the holder's death") {
    kill_process(holder);
  }
  terminal.wait();
  CHECK_FALSE(is_out());
  CHECK_FALSE(terminal.input_modes().bracketed_paste);
  CHECK(terminal.has_original_settings());
}

TEST_CASE_FIXTURE(Lent,
                  "a frozen holder cannot keep the user, nor write once it thaws" * native_only()) {
  send_signal(holder, SIGSTOP);
  app.print("too late");
  SUBCASE("the detach key") {
    terminal.type(std::string{detach_key} + "x");
  }
  SUBCASE("a signal") {
    send_signal(terminal.pid(), SIGTERM);
  }
  CHECK(terminal.wait() == 0);
  // As a full-screen program would that the user starts next.
  REQUIRE(box.run({"stty", "-F", device, "raw"}).status == 0);
  send_signal(holder, SIGCONT);
  box.ok({"wait", "app", "--match", "too late"});
  terminal.wait();
  CHECK_FALSE(terminal.received().contains("too late"));
}

TEST_CASE_FIXTURE(Lent, "the shell of a suspended client gets what is typed") {
  send_signal(terminal.pid(), SIGSTOP);
  REQUIRE(box.run({"stty", "-F", device, "sane"}).status == 0);
  terminal.type("for the shell\n");
  CHECK(eventually([&] { return !is_out(); }));
  CHECK(box.run({"head", "-n1", device}).out == "for the shell\n");
}

TEST_CASE_FIXTURE(Lent,
                  "nothing is lost or reordered while the terminal changes hands" * native_only()) {
  std::minstd_rand random{1}; // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  std::string typed = app.input();
  int lines = 0;
  app.print("\r\n");
  for (int step = 1; step <= 300; ++step) {
    const auto keys = fmt::format(
        random() % 4 == 0 ? fmt::runtime("\x1b[200~{}\x1b[201~") : fmt::runtime("{},"), step);
    terminal.type(keys);
    typed += keys;
    // Now and then more than the terminal takes at once, or a change of modes.
    const int count = random() % 20 == 0 ? 3000 : 1;
    app.print(numbered(lines + 1, lines + count, "\r\n") +
              (random() % 10 == 0 ? fmt::format("\x1b[?1{}", "hl"[step % 2]) : ""));
    lines += count;
    if (step % 100 == 0)
      box.ok({"restart", "app", "-f"});
  }
  terminal.type("end");
  CHECK((app.input_up_to("end") == visible(typed + "end")));
  REQUIRE(terminal.shows(fmt::format("{}\n", lines)));
  CHECK(terminal.history().ends_with('\n' + numbered(1, lines)));
}

} // namespace
} // namespace detach::test
