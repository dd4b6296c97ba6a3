// The styles by their meaning, for the background that the terminal has.
#pragma once

#include "tui/draw/style.hpp"

#include <optional>

namespace detach::tui {

/// The defaults use the user's own palette, and so suit any background.
struct Theme {
  Style muted{.attributes = faint};
  Style border{.attributes = faint};
  Style accent{Color::indexed(5)};
  Style urgent{Color::indexed(3)};
  Style good{Color::indexed(2)};
  Style bad{Color::indexed(1)};
  Style busy{Color::indexed(6)};
  /// The background of the selected row, which without one is reversed.
  Color selection;
  bool is_dark = false;

  static Theme of(std::optional<int> background, int colors);
  /// A session's own colour, lifted to stand out from a dark background.
  Style identity(int rgb) const { return {Color::rgb(is_dark ? brightened(rgb) : rgb)}; }
};

} // namespace detach::tui
