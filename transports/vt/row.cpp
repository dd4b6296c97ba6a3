// Edits keep wide characters whole: cutting through one leaves two spaces.
#include "transports/vt/row.hpp"

#include "transports/vt/unicode.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>

namespace detach::vt {
namespace {

/// Loops over blocks of this fixed size are the ones that the compiler vectorises at -O2.
constexpr int block = 16;

/// A row's tables may hold this many entries before the unused ones are dropped.
constexpr std::size_t table_limit(int columns) {
  return 2 * static_cast<std::size_t>(columns) + 8;
}

} // namespace

int Row::text_end() const {
  int end = used_;
  while (!wrapped_ && end > 0 && cells_[end - 1] == ' ')
    --end;
  return end;
}

bool Row::has_protected_cells() const {
  return std::ranges::any_of(styles_, &Style::is_protected) &&
         std::ranges::any_of(std::span(cells_.data(), used_),
                             [&](Cell cell) { return style_of(cell).is_protected(); });
}

int Row::style_run_end(int from, int to) const {
  if (styles_.empty())
    return to;
  int end = from + 1;
  while (end < to && (cells_[end] ^ cells_[from]) <= code_mask)
    ++end;
  return end;
}

void Row::append_text(std::string& out, int from, int to) const {
  if (from >= to || append_ascii(out, &cells_[from], to - from))
    return;
  for (int column = from; column < to; ++column) {
    const Cell code = code_of(cells_[column]);
    if (code < 0x80)
      out += static_cast<char>(code);
    else if (code < tail_code)
      append_utf8(out, code);
    else if (code > tail_code)
      out += graphemes_[code - first_grapheme_code];
  }
}

/// The cells have a spare block at their end, so this may read past those that it is given.
bool Row::append_ascii(std::string& out, const Cell* cells, int count) {
  std::array<char, limits::dimension + block> ascii;
  Cell seen = 0;
  for (int done = 0; done < count; done += block) {
    // Through a copy that nothing can alias, or the loop would not be vectorised.
    std::array<char, block> bytes{};
    for (int i = 0; i < block; ++i) {
      bytes[i] = static_cast<char>(cells[done + i]);
      seen |= cells[done + i];
    }
    std::memcpy(&ascii[done], bytes.data(), block);
  }
  if (code_of(seen) >= 0x80)
    return false;
  out.append(ascii.data(), count);
  return true;
}

std::string Row::grapheme(int column) const {
  std::string text;
  append_text(text, column, column + 1);
  return text;
}

void Row::write_ascii(int column, std::string_view text, const Style& style) {
  open(column, column + static_cast<int>(text.size()));
  const Cell bits = style_bits(style);
  Cell* cell = &cells_[column];
  for (; text.size() >= block; text.remove_prefix(block), cell += block) {
    std::array<unsigned char, block> bytes{};
    std::memcpy(bytes.data(), text.data(), block);
    for (int i = 0; i < block; ++i)
      cell[i] = bits | bytes[i];
  }
  for (const char byte : text)
    *cell++ = bits | byte;
}

void Row::write(int column, std::u32string_view codes, int width, const Style& style) {
  open(column, column + static_cast<int>(codes.size()) * width);
  const Cell bits = style_bits(style);
  Cell* cell = &cells_[column];
  for (const char32_t code : codes) {
    *cell++ = bits | code;
    if (width == 2)
      *cell++ = bits | tail_code;
  }
}

void Row::write_grapheme(int column, std::string_view grapheme, int width, const Style& style) {
  const Decoded base = decode_utf8(grapheme);
  write(column, {&base.code, 1}, width, style);
  if (base.length == grapheme.size())
    return;
  cells_[column] = (cells_[column] & ~code_mask) | (first_grapheme_code + graphemes_.size());
  graphemes_.emplace_back(grapheme);
}

void Row::pad_to(int column) {
  if (column <= used_)
    return;
  cells_.resize(columns_ + block);
  std::fill(&cells_[used_], &cells_[column], blank(fill_));
  used_ = column;
}

void Row::finish_graphemes() {
  for (std::string& grapheme : graphemes_)
    finish_emoji(grapheme);
}

void Row::clear(Color background) {
  styles_.clear();
  graphemes_.clear();
  used_ = 0;
  reported_ = 0;
  fill_ = background;
  wrapped_ = false;
}

void Row::erase(int from, int to, Color background) {
  if (from == 0 && to >= columns_) {
    clear(background);
    return;
  }
  if (to >= columns_)
    wrapped_ = false;
  if (from >= used_ && background == fill_)
    return;
  if (to >= columns_) {
    open(from, from);
    used_ = from;
    fill_ = background;
  } else {
    open(from, to);
    std::fill(&cells_[from], &cells_[to], blank(background));
  }
}

void Row::insert_blanks(int column, int count, Color background) {
  if (column >= used_ || count >= columns_ - column) {
    erase(column, column + count, background);
    return;
  }
  open(column, column);
  const int kept_end = std::min(used_, columns_ - count);
  split_wide_at(kept_end);
  std::copy_backward(&cells_[column], &cells_[kept_end], &cells_[kept_end + count]);
  std::fill_n(&cells_[column], count, blank(background));
  used_ = kept_end + count;
}

void Row::remove(int column, int count, Color background) {
  if (background != fill_)
    pad_to(columns_);
  if (column + count >= used_) {
    erase(column, columns_, background);
    return;
  }
  open(column, column + count);
  std::copy(&cells_[column + count], &cells_[used_], &cells_[column]);
  used_ -= count;
  fill_ = background;
  wrapped_ = false;
}

void Row::crop(int columns) {
  if (columns == columns_)
    return;
  // A row of one column may hold a wide character in a single cell, which no other row may.
  if (columns_ == 1)
    clear(fill_);
  split_wide_at(columns);
  used_ = std::min(used_, columns);
  columns_ = columns;
  wrapped_ = false;
  if (!cells_.empty())
    cells_.resize(columns_ + block);
}

void Row::compact() {
  Row old(columns_);
  old.styles_ = std::exchange(styles_, {});
  old.graphemes_ = std::exchange(graphemes_, {});
  for (Cell& cell : std::span(cells_.data(), used_)) {
    Cell code = code_of(cell);
    if (code >= first_grapheme_code) {
      graphemes_.push_back(std::move(old.graphemes_[code - first_grapheme_code]));
      code = first_grapheme_code + graphemes_.size() - 1;
    }
    cell = style_bits(old.style_of(cell)) | code;
  }
}

/// Only the latest style is looked for. Repeats cost less than searching would.
Row::Cell Row::style_bits(const Style& style) {
  static_assert(table_limit(limits::dimension) + 8 < 1U << (32 - code_bits));
  if (style == plain_style)
    return 0;
  if (styles_.empty() || styles_.back() != style)
    styles_.push_back(style);
  return static_cast<Cell>(styles_.size()) << code_bits;
}

/// Makes the cells from `from` up to `to` exist, ready to be overwritten.
void Row::open(int from, int to) {
  if (from < reported_)
    reported_ = 0;
  if (cells_.empty()) [[unlikely]]
    cells_.resize(columns_ + block);
  if (std::max(styles_.size(), graphemes_.size()) > table_limit(columns_)) [[unlikely]]
    compact();
  if (from < used_) {
    split_wide_at(from);
    split_wide_at(to);
  } else if (from > used_) {
    pad_to(from);
  }
  used_ = std::max(used_, to);
}

void Row::split_wide_at(int column) {
  if (is_tail(column))
    cells_[column - 1] = cells_[column] = (cells_[column] & ~code_mask) | ' ';
}

} // namespace detach::vt
