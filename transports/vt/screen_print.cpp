// Puts characters on the screen: wrapping, insertion, wide characters and graphemes.
#include "transports/vt/screen.hpp"
#include "transports/vt/unicode.hpp"

namespace detach::vt {

void Screen::print_ascii(std::string_view text) {
  while (!text.empty()) {
    make_room(1);
    const std::string_view part = text.substr(0, size_.columns - cursor_.column);
    const int width = static_cast<int>(part.size());
    if (modes[Mode::insert])
      cursor_row().insert_blanks(cursor_.column, width, background());
    cursor_row().write_ascii(cursor_.column, part, cursor_.pen);
    advance(width);
    text.remove_prefix(part.size());
  }
}

bool Screen::print(std::u32string_view codes) {
  bool has_cell = false;
  for (std::size_t count = 0; !codes.empty(); codes.remove_prefix(count)) {
    const CharacterShape shape = shape_of(codes[0]);
    has_cell = !is_control(codes[0]) && !(shape.may_join && join(codes[0], shape.width)) &&
               shape.width > 0;
    count = 1;
    if (!has_cell)
      continue;
    // Rules and CJK text are long runs of one width, which go into the row together.
    while (count < codes.size() && shape_of(codes[count]) == CharacterShape{.width = shape.width})
      count = std::min(codes.find_first_not_of(codes[count], count), codes.size());
    place(codes.substr(0, count), std::min(shape.width, size_.columns));
  }
  return has_cell;
}

/// Gives each character `width` cells.
void Screen::place(std::u32string_view codes, int width) {
  while (!codes.empty()) {
    make_room(width);
    const std::u32string_view part = codes.substr(0, (size_.columns - cursor_.column) / width);
    const int cells = static_cast<int>(part.size()) * width;
    if (modes[Mode::insert])
      cursor_row().insert_blanks(cursor_.column, cells, background());
    cursor_row().write(cursor_.column, part, width, cursor_.pen);
    advance(cells);
    codes.remove_prefix(part.size());
  }
}

/// Moves the cursor to where `width` cells fit.
void Screen::make_room(int width) {
  if (!cursor_.wrap_pending && cursor_.column + width <= size_.columns) [[likely]]
    return;
  if (!modes[Mode::autowrap]) {
    cursor_.column = size_.columns - width;
    return;
  }
  if (!cursor_.wrap_pending) {
    cursor_row().pad_to(cursor_.column);
    cursor_row().erase(cursor_.column, size_.columns, background());
  }
  wrap();
}

void Screen::advance(int width) {
  cursor_.wrap_pending = cursor_.column + width == size_.columns;
  cursor_.column = std::min(cursor_.column + width, size_.columns - 1);
}

void Screen::wrap() {
  if (cursor_.row == region_.bottom) {
    cursor_row().set_wrapped(true);
    scroll_region_up(1);
  } else if (cursor_.row < size_.rows - 1) {
    cursor_row().set_wrapped(true);
    ++cursor_.row;
  }
  cursor_.column = 0;
  cursor_.wrap_pending = false;
}

/// Adds `code` to the grapheme before the cursor, if it belongs there.
bool Screen::join(char32_t code, int width) {
  const int end = cursor_.column + (cursor_.wrap_pending ? 1 : 0);
  Row& row = cursor_row();
  if (end == 0 || (width > 0 && end > row.used()))
    return false;
  row.pad_to(end);
  const int start = end - (row.is_tail(end - 1) ? 2 : 1);
  std::string grapheme = row.grapheme(start);
  if (width > 0 && (grapheme.size() == 1 || !continues_grapheme(grapheme, code)))
    return false;
  append_utf8(grapheme, code);
  if (grapheme.size() > limits::grapheme_bytes)
    return true;

  const Style style = row.style(start);
  const int old_width = row.is_tail(start + 1) ? 2 : 1;
  if (std::min(grapheme_width(grapheme), size_.columns) <= old_width) {
    row.write_grapheme(start, grapheme, old_width, style);
    return true;
  }
  // It has become an emoji, which takes a second cell and may have to move to the next row.
  move_to(cursor_.row, start);
  make_room(2);
  if (modes[Mode::insert])
    cursor_row().insert_blanks(cursor_.column, cursor_.column == start ? 1 : 2, background());
  cursor_row().write_grapheme(cursor_.column, grapheme, 2, style);
  advance(2);
  return true;
}

} // namespace detach::vt
