// A user's terminal: a pty that the test owns, with a command running on it and a model of what the
// user sees. Like a real one it reads and answers by itself, on a thread of its own.
//
//   Terminal terminal{box, {"detach", "attach", "job"}};
//   REQUIRE(terminal.shows("ready"));
//   terminal.type(detach_key);
//   CHECK(terminal.wait() == 0);
#pragma once

#include "tests/support/sandbox.hpp"
#include "transports/vt/terminal.hpp"

namespace detach::test {

inline constexpr std::string_view detach_key = "\x1c";

struct TerminalOptions {
  Size size{80, 24};
  /// What the terminal was sent before the command started.
  std::string earlier_output;
  /// How long it takes to answer a query; empty for never.
  std::optional<Duration> answer_delay = 0ms;
  /// The pause after the first byte of each answer.
  Duration answer_gap = 0ms;
  /// Answers to the queries that the model leaves to a real terminal.
  std::vector<std::pair<std::string, std::string>> extra_answers;
};

class Terminal {
public:
  /// Its colours, as it reports them.
  static constexpr std::string_view foreground = "rgb:1111/2222/3333";
  static constexpr std::string_view background = "rgb:fafa/fbfb/fcfc";

  Terminal(const Sandbox& box, const Words& command, TerminalOptions options = {});
  Terminal(Terminal&&) noexcept;
  ~Terminal();

  /// Returns at once; the bytes go in as fast as the command reads them.
  void type(std::string_view bytes);
  /// Returns once the command has read all keys and answers, so that what follows is a new read.
  void await_reading();
  void resize(Size size);
  /// Stops reading, like a frozen connection, or goes on.
  void stall(bool stalled = true);
  /// Closes the window.
  void hang_up();

  int pid() const;
  /// Waits for the command's end and the last of its output, and gives its status.
  int wait();

  /// Whether `text` came to be on the screen in time. If not, the screen goes in the test's log.
  [[nodiscard]] bool shows(std::string_view text) const;
  /// The visible rows without styles, each ended by '\n', and without the blank ones at the end.
  std::string screen() const;
  std::vector<std::string> rows(bool styled = false) const;
  /// The scrollback and the screen without styles. Wrapped rows count as one line.
  std::string history() const;
  /// Every byte that the command has written, up to the last 16 MiB.
  std::string received() const;
  vt::CursorReport cursor() const;
  vt::InputModes input_modes() const;
  std::string title() const;
  /// Whether a DEC private mode is set, such as 25 or 1049.
  bool mode(int number) const;
  /// What the terminal would answer to `query` now.
  std::string answer_to(std::string_view query) const;
  /// Whether the line settings are those from before the command started.
  bool has_original_settings() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace detach::test
