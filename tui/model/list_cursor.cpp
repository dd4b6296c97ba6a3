#include "tui/model/list_cursor.hpp"

#include <algorithm>

namespace detach::tui {

std::optional<int> motion_of(const Key& key, int page) {
  constexpr int all_the_way = 1 << 30;
  const int half = (page + 1) / 2;
  const auto along = [&](int rows, const char* back, const char* forth) {
    return (key.is(forth) ? rows : 0) - (key.is(back) ? rows : 0);
  };
  const int rows = along(1, "up", "down") + along(1, "k", "j") + along(1, "ctrl+p", "ctrl+n") +
                   along(1, "wheelup", "wheeldown") + along(half, "ctrl+u", "ctrl+d") +
                   along(page, "pageup", "pagedown") + along(page, "ctrl+b", "ctrl+f") +
                   along(all_the_way, "home", "end") + along(all_the_way, "g", "G");
  return rows != 0 ? std::optional{rows} : std::nullopt;
}

bool ListCursor::move(const Key& key, int count) {
  const auto rows = key.is("choose") ? key.item - index : motion_of(key, page);
  index = std::max(std::min(index + rows.value_or(0), count - 1), 0);
  return rows.has_value();
}

void ListCursor::reveal(int row, int total, int height) {
  page = std::max(height, 1);
  const int margin = page > 2 ? 1 : 0;
  first = std::clamp(first, row + margin + 1 - page, row - margin);
  first = std::max(std::min(first, total - page), 0);
}

} // namespace detach::tui
