// Moving through a list, with the same keys everywhere.
#pragma once

#include "tui/model/key.hpp"

#include <optional>

namespace detach::tui {

/// How many rows `key` moves, where `page` of them are in view.
std::optional<int> motion_of(const Key& key, int page);

struct ListCursor {
  int index = 0;
  /// The first row in view, and how many are.
  int first = 0;
  int page = 1;

  /// False if `key` is not one that moves or chooses.
  bool move(const Key& key, int count);
  /// Scrolls no more than it takes to have `row` in view, with a row to spare on either side.
  void reveal(int row, int total, int height);
};

} // namespace detach::tui
