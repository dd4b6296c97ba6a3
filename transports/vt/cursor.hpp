// The cursor, with everything that is saved and restored along with it.
#pragma once

#include "transports/vt/style.hpp"

#include <array>

namespace detach::vt {

struct Charsets {
  /// Whether G0 and G1 hold the line-drawing set in place of ASCII.
  std::array<bool, 2> line_drawing{};
  /// Whether G1 is in use.
  bool shifted = false;

  bool draws_lines() const { return line_drawing[shifted ? 1 : 0]; }
  bool operator==(const Charsets&) const = default;
};

struct Cursor {
  int row = 0;
  int column = 0;
  /// The last column has just been written, and the next character goes to the next row.
  bool wrap_pending = false;
  Style pen;
  Charsets charsets;
};

struct SavedCursor {
  Cursor cursor;
  bool origin_mode = false;
};

} // namespace detach::vt
