// A session that runs app.py, and the means to direct it.
#pragma once

#include "tests/support/terminal.hpp"

namespace detach::test {

class App {
public:
  /// Spawns the session, and returns once the program has its terminal in raw mode.
  explicit App(const Sandbox& box, std::string name = "app", Words options = {});

  /// Has the program write `text`, `times` over, and waits until it has.
  void print(std::string_view text, std::size_t times = 1);
  /// Gives one of app.py's orders and returns at once.
  void order(std::string_view verb, std::size_t number = 0, std::string_view text = "");
  /// Waits until every order has been carried out.
  void finish() const;
  /// Waits until the holder has taken in all output, which leaves `mark` on the screen.
  void settle(const std::string& mark);

  /// A terminal that is attached, and past the exchange with which a client starts.
  Terminal attach(TerminalOptions options = {}, const Words& flags = {}) const;

  /// All that the program has read.
  std::string input() const { return contents(folder_ / "input"); }
  std::size_t input_size() const;
  /// All of it, once it ends with `ending`, with its controls spelled out.
  std::string input_up_to(std::string_view ending) const;
  /// The size at each SIGWINCH, as in "65x35 80x24 ".
  std::string sizes() const { return contents(folder_ / "sizes"); }
  [[nodiscard]] bool comes_to_size(std::string_view size) const;

private:
  const Sandbox& box_;
  std::string name_;
  Path folder_;
  os::Fd orders_;
  std::size_t ordered_ = 0;
};

/// Presses the detach key, and expects the client to leave.
void leave(Terminal& terminal);

/// "first\n" to "last\n", with another `ending` if it is given.
std::string numbered(int first, int last, std::string_view ending = "\n");

} // namespace detach::test
