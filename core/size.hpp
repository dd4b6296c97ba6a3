#pragma once

namespace detach {

/// The size of a terminal, in cells.
struct Size {
  int columns = 80;
  int rows = 24;

  bool operator==(const Size&) const = default;
};

} // namespace detach
