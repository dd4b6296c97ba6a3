#include "tui/draw/canvas.hpp"

#include <algorithm>

namespace detach::tui {

Rect Rect::inset(int across, int down) const {
  return {x + across, y + down, std::max(width - 2 * across, 0), std::max(height - 2 * down, 0)};
}

Rect Rect::row(int index) const {
  return {x, y + index, width, index >= 0 && index < height ? 1 : 0};
}

Rect Rect::take_top(int rows) {
  rows = std::clamp(rows, 0, height);
  y += rows;
  height -= rows;
  return {x, y - rows, width, rows};
}

Rect Rect::take_bottom(int rows) {
  rows = std::clamp(rows, 0, height);
  height -= rows;
  return {x, y + height, width, rows};
}

Rect Rect::take_left(int columns) {
  columns = std::clamp(columns, 0, width);
  x += columns;
  width -= columns;
  return {x - columns, y, columns, height};
}

Rect Rect::centered(int columns, int rows) const {
  columns = std::min(columns, width);
  rows = std::min(rows, height);
  return {x + (width - columns) / 2, y + (height - rows) / 2, columns, rows};
}

bool Rect::contains(Point point) const {
  return point.x >= x && point.x < x + width && point.y >= y && point.y < y + height;
}

Canvas::Canvas(Size size)
    : area_{0, 0, size.columns, size.rows}, rows_(size.rows, Line::repeated(" ", size.columns)) {}

std::string Canvas::text() const {
  std::string text;
  for (const auto& row : rows_)
    text += row.text() + '\n';
  return text;
}

void Canvas::put(Rect place, const Line& line) {
  if (place.height > 0 && area_.contains({place.x, place.y}))
    rows_[place.y].put(place.x, line.cut(place.width));
}

void Canvas::put_right(Rect place, const Line& line) {
  place.take_left(place.width - line.width());
  put(place, line);
}

void Canvas::put_lines(Rect place, const std::vector<Line>& lines) {
  for (const auto& line : lines)
    put(place.take_top(1), line);
}

void Canvas::put_centered(Rect place, const std::vector<Line>& lines) {
  int width = 0;
  for (const auto& line : lines)
    width = std::max(width, line.width());
  put_lines(place.centered(width, static_cast<int>(lines.size())), lines);
}

Rect Canvas::box(Rect place, Style edge, const Captions& captions) {
  const auto across = [&](const char* left, const char* middle, const char* right) {
    return Line{left, edge}.add(Line::repeated(middle, place.width - 2, edge)).add(right, edge);
  };
  const auto side = across("│", " ", "│");
  for (int row = 1; row < place.height - 1; ++row)
    put(place.row(row), side);
  put(place.row(0), across("╭", "─", "╮"));
  put(place.row(place.height - 1), across("╰", "─", "╯"));

  const auto span = place.inset(2, 0);
  const auto spaced = [&](const Line& caption) {
    return caption.width() > 0 ? Line{" "}.add(caption.cut(span.width - 2)).add(" ") : caption;
  };
  put(span.row(0), spaced(captions.title));
  if (captions.title.width() + captions.top_right.width() + 5 <= span.width)
    put_right(span.row(0), spaced(captions.top_right));
  put(span.row(place.height - 1), spaced(captions.bottom_left));
  return place.inset(1, 1);
}

void Canvas::scrollbar(Rect inside, int first, int total, Style style) {
  if (total <= inside.height)
    return;
  const int length = std::max(inside.height * inside.height / total, 1);
  const int last_first = total - inside.height;
  const int start = (inside.height - length) * std::min(first, last_first) / last_first;
  put_lines({inside.x + inside.width, inside.y + start, 1, inside.height - start},
            std::vector<Line>(length, {"┃", style}));
}

void Canvas::highlight(Rect row, const Theme& theme) {
  for (int x = row.x; row.contains({x, row.y}) && area_.contains({x, row.y}); ++x) {
    auto& style = rows_[row.y].cells[x].style;
    if (theme.selection == Color{})
      style = {.attributes = (style.attributes & (bold | underline)) | reverse};
    else
      style.background = theme.selection;
  }
}

void Canvas::fade(Style style) {
  for (auto& row : rows_)
    for (auto& cell : row.cells)
      cell.style = style;
  forget_clicks();
  cursor.reset();
}

std::optional<Key> Canvas::key_at(Point point) const {
  for (const auto& [place, key] : hotspots_)
    if (place.contains(point))
      return key;
  return std::nullopt;
}

} // namespace detach::tui
