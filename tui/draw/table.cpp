#include "tui/draw/table.hpp"

#include <algorithm>

namespace detach::tui {
namespace {

constexpr int gap = 2;

} // namespace

Table::Table(std::vector<Column> columns, int width)
    : columns_(std::move(columns)), widths_(columns_.size()) {
  std::vector<std::size_t> by_rank;
  while (by_rank.size() < columns_.size())
    by_rank.push_back(by_rank.size());
  std::ranges::sort(by_rank, {}, [&](std::size_t index) { return columns_[index].rank; });

  int room = width + gap;
  for (const auto index : by_rank) {
    const auto& column = columns_[index];
    const int least =
        std::max(std::min(column.least, column.wanted), static_cast<int>(column.heading.size()));
    if (column.wanted > 0 && least + gap <= room) {
      widths_[index] = least;
      room -= least + gap;
    }
  }
  for (const auto index : by_rank)
    if (widths_[index] > 0) {
      const int more = std::clamp(columns_[index].wanted - widths_[index], 0, room);
      widths_[index] += more;
      room -= more;
    }
}

Line Table::headings(Style style) const {
  std::vector<Line> values;
  values.reserve(columns_.size());
  for (const auto& column : columns_)
    values.emplace_back(column.heading, style);
  return row(values);
}

Line Table::row(const std::vector<Line>& values) const {
  Line line;
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    if (widths_[index] == 0)
      continue;
    const int indent =
        columns_[index].to_right ? std::max(widths_[index] - values[index].width(), 0) : 0;
    line.cells.resize(line.width() + (line.width() > 0 ? gap : 0) + indent);
    line.add(values[index].fitted(widths_[index] - indent));
  }
  return line;
}

} // namespace detach::tui
