// Has the user's terminal, through ncurses, for as long as it lives. It gives it back as it was,
// also when the program crashes.
#pragma once

#include "tui/shell/keyboard.hpp"

#include <memory>

struct screen;

namespace detach::tui {

class Screen {
public:
  static Result<std::unique_ptr<Screen>> open();
  explicit Screen(screen* terminal);
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  Size size() const { return size_; }
  /// Zero under NO_COLOR.
  int colors() const { return colors_; }
  Keyboard& keyboard() { return *keyboard_; }

  /// Takes the terminal's size anew, and repaints all of it with the next frame.
  void fit();
  /// Sends only what differs from the last frame.
  void show(const Canvas& canvas) const;

private:
  screen* terminal_;
  std::optional<Keyboard> keyboard_;
  Size size_;
  int colors_ = 0;
};

} // namespace detach::tui
