// Columns that give way, the least important first, as the terminal narrows.
#pragma once

#include "tui/draw/line.hpp"

namespace detach::tui {

struct Column {
  std::string_view heading;
  /// Low ranks get their room first.
  int rank = 0;
  /// The width of its widest value; with none, the column is left out.
  int wanted = 0;
  /// It may be squeezed to this to let another column in.
  int least = wanted;
  bool to_right = false;
};

class Table {
public:
  Table(std::vector<Column> columns, int width);

  /// Zero for a column that is left out.
  int width_of(std::size_t column) const { return widths_[column]; }
  Line headings(Style style) const;
  /// One value for each column.
  Line row(const std::vector<Line>& values) const;

private:
  std::vector<Column> columns_;
  std::vector<int> widths_;
};

} // namespace detach::tui
