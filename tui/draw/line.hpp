// Styled text as terminal cells, one for each column, so that an index is a column.
//
// Nothing that goes in can act on the terminal. Terminals disagree on the width of joined emoji, so
// those are reduced to their first, on which all agree.
#pragma once

#include "tui/draw/style.hpp"

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace detach::tui {

struct Cell {
  /// A character and its combining marks. Empty in the second column of a wide one.
  std::array<char32_t, 3> codes{U' '};
  Style style;

  bool is_continuation() const { return codes[0] == 0; }
};

class Line {
public:
  Line() = default;
  Line(std::string_view text, Style style = {}) { add(text, style); }
  /// A line of the mirror's styled text, in which each SGR starts from a reset.
  static Line of_styled(std::string_view styled);
  static Line repeated(std::string_view character, int count, Style style = {});

  Line& add(std::string_view text, Style style = {});
  Line& add(const Line& more);
  /// Overwrites from `column` on, as far as this line goes.
  void put(int column, const Line& other);

  int width() const { return static_cast<int>(cells.size()); }
  /// Half a wide character becomes a blank.
  Line slice(int from, int count) const;
  /// At most `width` wide, with an ellipsis if anything was cut.
  Line cut(int width) const;
  /// Exactly `width` wide.
  Line fitted(int width) const;
  /// Breaks after blanks where it can. There is always a first row, and none of rules alone.
  std::vector<Line> wrapped(int width) const;
  std::string text() const;

  std::vector<Cell> cells;

private:
  void blank_if_split(int column);
};

/// For comparing without regard to case.
std::u32string folded(std::string_view text);
char32_t folded(char32_t code);

} // namespace detach::tui
