// Resizing. The main screen's lines are wrapped anew. The alternate screen is only cropped, as its
// program will draw it again.
#include "transports/vt/screen.hpp"
#include "transports/vt/unicode.hpp"

#include <deque>
#include <iterator>

namespace detach::vt {
namespace {

/// Lays old rows out in a new size, one by one. What overflows the top is retired. Once that would
/// take the cursor's row, the rest is cut off instead.
class Reflow {
public:
  Reflow(Size size, Scrollback& scrollback, const Links& links)
      : size_(size), scrollback_(scrollback), links_(links) {}

  /// `cursor` is given with the row that it is on, and must outlive this object.
  void add(const Row& source, Cursor* cursor = nullptr) {
    if (!line_open_ && !start_row())
      return;
    const int mark = cursor ? cursor->column + int{cursor->wrap_pending} : -1;
    const int end = std::max(source.text_end(), std::min(mark, source.used()));
    for (int column = 0; column < end; ++column) {
      if (!source.is_tail(column) && !copy_cell(source, column))
        return;
      if (column == mark) {
        const int last = rows_.back().used() - 1;
        const bool on_left_half = rows_.back().is_tail(last) && !source.is_tail(column);
        place(*cursor, on_left_half ? last - 1 : last);
      }
    }
    if (mark >= end)
      place(*cursor, rows_.back().used() + mark - end);
    line_open_ = source.wrapped();
    if (!line_open_)
      end_line(source);
  }

  Grid finish() {
    rows_.back().set_wrapped(false);
    return Grid(size_, {std::move_iterator(rows_.begin()), std::move_iterator(rows_.end())});
  }

private:
  bool start_row() {
    if (std::ssize(rows_) == size_.rows) {
      if (cursor_ && cursor_->row == 0) {
        line_open_ = false;
        return false;
      }
      scrollback_.retire(rows_.front(), links_);
      rows_.pop_front();
      if (cursor_)
        --cursor_->row;
    }
    rows_.emplace_back(size_.columns);
    return true;
  }

  bool copy_cell(const Row& source, int column) {
    const std::string grapheme = source.grapheme(column);
    // Measured, because a screen of one column holds wide characters in single cells.
    const int width = std::min(grapheme_width(grapheme), size_.columns);
    if (rows_.back().used() + width > size_.columns) {
      rows_.back().set_wrapped(true);
      if (!start_row())
        return false;
    }
    Row& row = rows_.back();
    const bool all_reported = column < source.reported() && row.reported() == row.used();
    row.write_grapheme(row.used(), grapheme, width, source.style(column));
    if (all_reported)
      row.set_reported(row.used());
    return true;
  }

  void end_line(const Row& source) {
    Row& row = rows_.back();
    if (row.used() < size_.columns)
      row.erase(row.used(), size_.columns, source.fill());
    if (source.reported() == Row::whole && row.reported() == row.used())
      row.set_reported(Row::whole);
  }

  void place(Cursor& cursor, int column) {
    cursor_ = &cursor;
    cursor.row = static_cast<int>(rows_.size()) - 1;
    cursor.column = std::min(column, size_.columns - 1);
    cursor.wrap_pending = column == size_.columns && rows_.back().used() == size_.columns;
  }

  Size size_;
  Scrollback& scrollback_;
  const Links& links_;
  std::deque<Row> rows_;
  Cursor* cursor_ = nullptr;
  bool line_open_ = false;
};

void keep_inside(Cursor& cursor, Size size) {
  cursor.row = std::clamp(cursor.row, 0, size.rows - 1);
  cursor.column = std::min(cursor.column, size.columns - 1);
  cursor.wrap_pending = false;
}

} // namespace

void Screen::resize(Size size, std::vector<Row> recalled) {
  Cursor anchor = main_cursor();
  const int anchor_row = anchor.row;
  const int height = std::max(main_.grid.text_height(), anchor_row + 1);
  Reflow reflow(size, scrollback, links);
  for (Row& row : recalled) {
    // The colour that wrapping left after the text was never part of the line.
    if (!row.wrapped() && row.used() < row.columns())
      row.erase(row.used(), row.columns(), {});
    row.set_reported(row.wrapped() ? row.used() : Row::whole);
    reflow.add(row);
  }
  for (int row = 0; row < height; ++row)
    reflow.add(main_.grid[row], row == anchor_row ? &anchor : nullptr);
  main_.grid = reflow.finish();

  if (on_alternate_) {
    resize_alternate(size);
    if (main_.saved)
      main_.saved->cursor = anchor;
  } else {
    alternate_ = {};
    cursor_ = anchor;
    if (main_.saved)
      main_.saved->cursor.row += anchor.row - anchor_row;
  }
  for (Page* each : {&main_, &alternate_}) {
    if (each->saved)
      keep_inside(each->saved->cursor, size);
  }
  for (int column = size_.columns; column < size.columns; ++column)
    tab_stops[column] = default_tab_stops()[column];
  size_ = size;
  region_ = whole_screen();
}

void Screen::resize_alternate(Size size) {
  const int first = std::max(0, cursor_.row + 1 - size.rows);
  std::vector<Row> rows;
  for (int row = first; row < std::min(size_.rows, first + size.rows); ++row) {
    rows.push_back(std::move(alternate_.grid[row]));
    rows.back().crop(size.columns);
  }
  rows.back().set_wrapped(false);
  alternate_.grid = Grid(size, std::move(rows));
  keep_inside(cursor_, size);
}

} // namespace detach::vt
