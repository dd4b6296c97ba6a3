// Moving, scrolling and erasing. An edit that parts two rows of a wrapped line ends the line there.
#include "transports/vt/screen.hpp"

namespace detach::vt {

const TabStops& default_tab_stops() {
  static const TabStops stops = [] {
    TabStops every_eighth;
    for (std::size_t column = 8; column < every_eighth.size(); column += 8)
      every_eighth.set(column);
    return every_eighth;
  }();
  return stops;
}

Screen::Screen(Size size, std::size_t history_lines)
    : scrollback{History(history_lines)}, size_(size), region_(whole_screen()), main_{Grid(size)} {}

void Screen::move_to(int row, int column) {
  const Region bounds = modes[Mode::origin] ? region_ : whole_screen();
  cursor_.row = std::clamp(row, bounds.top, bounds.bottom);
  cursor_.column = std::clamp(column, 0, size_.columns - 1);
  cursor_.wrap_pending = false;
}

void Screen::move_down(int rows) {
  const int top = cursor_.row >= region_.top ? region_.top : 0;
  const int bottom = cursor_.row <= region_.bottom ? region_.bottom : size_.rows - 1;
  move_to(std::clamp(cursor_.row + rows, top, bottom), cursor_.column);
}

bool Screen::has_custom_tab_stops() const {
  return ((tab_stops ^ default_tab_stops()) << (tab_stops.size() - size_.columns)).any();
}

void Screen::tab(int stops) {
  if (cursor_.wrap_pending && stops > 0)
    return;
  const int step = stops > 0 ? 1 : -1;
  const int edge = stops > 0 ? size_.columns - 1 : 0;
  int column = cursor_.column;
  while (stops != 0 && column != edge) {
    column += step;
    if (tab_stops[column])
      stops -= step;
  }
  move_to(cursor_.row, column);
}

void Screen::line_feed() {
  cursor_.wrap_pending = false;
  if (cursor_.row == region_.bottom)
    scroll_up(1);
  else
    move_to(cursor_.row + 1, cursor_.column);
}

void Screen::reverse_line_feed() {
  cursor_.wrap_pending = false;
  if (cursor_.row == region_.top)
    scroll_down(1);
  else
    move_to(cursor_.row - 1, cursor_.column);
}

void Screen::save_cursor() {
  page().saved = {cursor_, modes[Mode::origin]};
}

void Screen::restore_cursor() {
  const SavedCursor saved = page().saved.value_or(SavedCursor{});
  cursor_ = saved.cursor;
  modes.set(Mode::origin, saved.origin_mode);
  move_to(cursor_.row, cursor_.column);
}

bool Screen::set_region(Region region) {
  region.bottom = std::min(region.bottom, size_.rows - 1);
  if (region.top >= region.bottom && region != whole_screen())
    return false;
  region_ = region;
  return true;
}

void Screen::scroll_up(int count) {
  grid()[region_.bottom].set_wrapped(false);
  scroll_region_up(count);
  back_pending_wrap();
}

void Screen::scroll_region_up(int count) {
  count = std::min(count, region_.bottom - region_.top + 1);
  if (region_.top == 0 && !on_alternate_) {
    for (int row = 0; row < count; ++row)
      scrollback.retire(main_.grid[row], links);
  } else {
    unwrap_above(region_.top);
  }
  pull_rows_up(region_.top, count);
}

void Screen::scroll_down(int count) {
  push_rows_down(region_.top, count);
  back_pending_wrap();
}

void Screen::insert_lines(int count) {
  if (!region_.contains(cursor_.row))
    return;
  push_rows_down(cursor_.row, count);
  move_to(cursor_.row, 0);
}

void Screen::delete_lines(int count) {
  if (!region_.contains(cursor_.row))
    return;
  unwrap_above(cursor_.row);
  grid()[region_.bottom].set_wrapped(false);
  pull_rows_up(cursor_.row, count);
  move_to(cursor_.row, 0);
}

void Screen::pull_rows_up(int top, int count) {
  const int end = region_.bottom + 1;
  count = std::min(count, end - top);
  for (int row = top; row < top + count; ++row)
    grid()[row].clear(background());
  grid().rotate(top, top + count, end);
}

void Screen::push_rows_down(int top, int count) {
  const int end = region_.bottom + 1;
  count = std::min(count, end - top);
  unwrap_above(top);
  for (int row = end - count; row < end; ++row)
    grid()[row].clear(background());
  grid().rotate(top, end - count, end);
  grid()[region_.bottom].set_wrapped(false);
}

void Screen::shift_cells(int count) {
  shift_in_row(cursor_.row, cursor_.column, count);
}

void Screen::shift_columns(int column, int count) {
  if (!region_.contains(cursor_.row) || !allows_edit_of_every_cell())
    return;
  for (int row = region_.top; row <= region_.bottom; ++row)
    shift_in_row(row, column, count);
}

void Screen::shift_in_row(int row, int column, int count) {
  if (count > 0)
    grid()[row].insert_blanks(column, count, background());
  else
    grid()[row].remove(column, -count, background());
  if (grid()[row].used() == 0)
    unwrap_above(row);
  cursor_.wrap_pending = false;
}

void Screen::erase_cells(int count) {
  erase_in_row(cursor_.row, cursor_.column, cursor_.column + count);
  cursor_.wrap_pending = false;
}

void Screen::erase_in_line(int part) {
  // A full row is often followed by EL. As in most terminals, its last character survives.
  if (part > 2 || (part == 0 && cursor_.wrap_pending))
    return;
  erase_in_row(cursor_.row, part == 0 ? cursor_.column : 0,
               part == 1 ? cursor_.column + 1 : size_.columns);
  cursor_.wrap_pending = false;
}

void Screen::erase_in_display(int part) {
  const bool at_home = cursor_.row == 0 && cursor_.column == 0 && !cursor_.wrap_pending;
  if (part == 2 || (part == 0 && at_home)) {
    clear();
  } else if (part == 3) {
    scrollback.history.clear();
  } else if (part < 2) {
    erase_in_line(part);
    const int end = part == 0 ? size_.rows : cursor_.row;
    for (int row = part == 0 ? cursor_.row + 1 : 0; row < end; ++row)
      erase_in_row(row, 0, size_.columns);
  }
}

void Screen::erase_in_row(int row, int from, int to) {
  if (from == 0 && to >= size_.columns)
    unwrap_above(row);
  grid()[row].erase(from, to, background());
}

void Screen::clear() {
  if (!on_alternate_) {
    const int height = main_.grid.text_height();
    for (int row = 0; row < height; ++row)
      scrollback.retire(main_.grid[row], links);
    scrollback.end_open_line(main_.grid[std::min(height, size_.rows - 1)]);
  }
  for (int row = 0; row < size_.rows; ++row)
    grid()[row].clear(background());
  cursor_.wrap_pending = false;
}

void Screen::fill_with_alignment_pattern() {
  if (!allows_edit_of_every_cell())
    return;
  const std::string pattern(size_.columns, 'E');
  for (int row = 0; row < size_.rows; ++row) {
    erase_in_row(row, 0, size_.columns);
    grid()[row].write_ascii(0, pattern, plain_style);
  }
  region_ = whole_screen();
  move_to(0, 0);
}

void Screen::unwrap_above(int row) {
  if (row > 0)
    grid()[row - 1].set_wrapped(false);
  else if (!on_alternate_)
    scrollback.end_open_line(main_.grid[0]);
}

void Screen::show_alternate(bool alternate) {
  if (alternate == on_alternate_)
    return;
  on_alternate_ = alternate;
  alternate_.saved.reset();
  if (alternate) {
    if (alternate_.grid.height() == 0)
      alternate_.grid = Grid(size_);
    for (int row = 0; row < size_.rows; ++row)
      alternate_.grid[row].clear({});
  }
  back_pending_wrap();
}

/// A pending wrap outlives some changes of the row under it, but only a full row may wrap.
void Screen::back_pending_wrap() {
  if (cursor_.wrap_pending)
    cursor_row().pad_to(size_.columns);
}

void Screen::compact() {
  if (!on_alternate_)
    alternate_ = {};
  main_.grid.compact();
  alternate_.grid.compact();
  scrollback.history.compact();
  scrollback.retired.shrink_to_fit();
}

} // namespace detach::vt
