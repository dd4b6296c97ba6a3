// One row of the screen.
//
// A cell takes four bytes, because its style and any long grapheme are numbers in tables that
// belong to the row and are emptied with it. Only the first `used()` cells exist. The rest are
// blank, in the colour `fill()`, and cost nothing.
#pragma once

#include "transports/vt/style.hpp"

#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace detach::vt {

class Row {
public:
  /// The value of `reported()` that covers every cell and the end of the line.
  static constexpr int whole = std::numeric_limits<int>::max();

  explicit Row(int columns) : columns_(columns) {}

  int columns() const { return columns_; }
  int used() const { return used_; }
  Color fill() const { return fill_; }
  /// Where the text ends: `used()` less any unstyled spaces, unless the line goes on.
  int text_end() const;

  /// Whether the line goes on in the next row. If so, this one is full, or one short of it
  /// because a wide character did not fit.
  bool wrapped() const { return wrapped_; }
  void set_wrapped(bool wrapped) { wrapped_ = wrapped; }

  /// How many cells came back from history, and so were retired before. Changing one resets it.
  int reported() const { return reported_; }
  void set_reported(int cells) { reported_ = cells; }

  /// Whether the cell is the right half of a wide character.
  bool is_tail(int column) const { return column < used_ && code_of(cells_[column]) == tail_code; }
  const Style& style(int column) const { return style_of(cells_[column]); }
  bool has_protected_cells() const;
  /// The first column after `from` that may differ from it in style, or else `to`.
  int style_run_end(int from, int to) const;
  void append_text(std::string& out, int from, int to) const;
  std::string grapheme(int column) const;

  // What is written must fit in the row.
  void write_ascii(int column, std::string_view text, const Style& style);
  void write(int column, std::u32string_view codes, int width, const Style& style);
  void write_grapheme(int column, std::string_view grapheme, int width, const Style& style);
  /// Brings the cells before `column` into being.
  void pad_to(int column);

  /// Makes the row's text safe to print next to other text, once nothing more can be added to it.
  void finish_graphemes();

  void clear(Color background);
  void erase(int from, int to, Color background);
  void insert_blanks(int column, int count, Color background);
  void remove(int column, int count, Color background);
  /// Changes the width, cutting off what no longer fits.
  void crop(int columns);
  /// Drops the styles and graphemes that no cell uses, and gives back their memory.
  void compact();

private:
  /// A style number above a code: a character, `tail_code`, or `first_grapheme_code` plus an index.
  using Cell = std::uint32_t;
  static constexpr int code_bits = 21;
  static constexpr Cell code_mask = (1U << code_bits) - 1;
  static constexpr Cell tail_code = 0x110000;
  static constexpr Cell first_grapheme_code = tail_code + 1;

  static Cell code_of(Cell cell) { return cell & code_mask; }
  const Style& style_of(Cell cell) const {
    return cell >> code_bits == 0 ? plain_style : styles_[(cell >> code_bits) - 1];
  }

  /// False, with nothing appended, unless all are seen to be ASCII.
  static bool append_ascii(std::string& out, const Cell* cells, int count);
  Cell style_bits(const Style& style);
  Cell blank(Color background) { return style_bits({.background = background}) | ' '; }
  void open(int from, int to);
  void split_wide_at(int column);

  std::vector<Cell> cells_;
  std::vector<Style> styles_;
  std::vector<std::string> graphemes_;
  int columns_;
  int used_ = 0;
  int reported_ = 0;
  Color fill_;
  bool wrapped_ = false;
};

} // namespace detach::vt
