// How a cell looks, and how near a terminal with few colours can come to that.
#pragma once

#include <cstdint>

namespace detach::tui {

struct Color {
  enum class Kind : std::uint8_t { unset, indexed, rgb };

  Kind kind = Kind::unset;
  int value = 0;

  static constexpr Color indexed(int index) { return {Kind::indexed, index & 0xFF}; }
  static constexpr Color rgb(int value) { return {Kind::rgb, value}; }
  bool operator==(const Color&) const = default;
};

enum Attribute : std::uint8_t { bold = 1, faint = 2, italic = 4, underline = 8, reverse = 16 };

struct Style {
  Color foreground;
  Color background;
  unsigned attributes = 0;

  Style with(unsigned more) const { return {foreground, background, attributes | more}; }
  bool operator==(const Style&) const = default;
};

inline constexpr Style strong{.attributes = bold};

/// `percent` of the way from one 0xRRGGBB to another.
int blend(int from, int to, int percent);
/// The same hue, bright enough for a dark background.
int brightened(int rgb);
bool is_dark(int rgb);
/// The number of the nearest of a terminal's `colors`, or -1 for its default.
int nearest_color(Color color, int colors);

} // namespace detach::tui
