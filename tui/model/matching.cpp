#include "tui/model/matching.hpp"

#include <algorithm>

namespace detach::tui {
namespace {

constexpr auto nowhere = std::u32string_view::npos;

std::optional<FuzzyMatch> match_from(std::size_t at, std::u32string_view pattern,
                                     std::u32string_view text) {
  FuzzyMatch match{-static_cast<int>(at + text.size()) / 4};
  for (const auto code : pattern) {
    if (code == U' ')
      continue;
    const auto found = text.find(code, at);
    if (found == nowhere)
      return std::nullopt;
    const bool starts_word = found == 0 || std::u32string_view{U" -_/.:"}.contains(text[found - 1]);
    const bool is_adjacent = found == at && !match.positions.empty();
    match.score += (starts_word ? 24 : 0) + (is_adjacent ? 32 : 0) - static_cast<int>(found - at);
    match.positions.push_back(static_cast<int>(found));
    at = found + 1;
  }
  return match;
}

/// A line's characters, and the cell that each is in.
struct Characters {
  std::u32string codes;
  std::vector<Cell*> cells;

  explicit Characters(Line& line) {
    for (auto& cell : line.cells)
      for (const auto code : cell.codes)
        if (code != 0) {
          codes += folded(code);
          cells.push_back(&cell);
        }
  }
};

} // namespace

std::optional<FuzzyMatch> fuzzy_match(std::u32string_view pattern, std::u32string_view text) {
  const auto first = pattern.find_first_not_of(U' ');
  if (first == nowhere)
    return FuzzyMatch{};
  std::optional<FuzzyMatch> best;
  for (auto at = text.find(pattern[first]); at != nowhere; at = text.find(pattern[first], at + 1)) {
    auto match = match_from(at, pattern, text);
    if (!match)
      break;
    if (!best || match->score > best->score)
      best = std::move(match);
  }
  return best;
}

bool has_words(std::u32string_view pattern, std::u32string_view text) {
  while (!pattern.empty()) {
    const auto word = pattern.substr(0, pattern.find(U' '));
    if (!text.contains(word))
      return false;
    pattern.remove_prefix(std::min(word.size() + 1, pattern.size()));
  }
  return true;
}

void mark_fuzzy(Line& line, std::u32string_view pattern, Style style) {
  const Characters characters{line};
  if (const auto match = fuzzy_match(pattern, characters.codes))
    for (const int position : match->positions)
      characters.cells[position]->style = style;
}

void mark_occurrences(Line& line, std::u32string_view pattern, Style style) {
  if (pattern.empty())
    return;
  const Characters characters{line};
  const auto& codes = characters.codes;
  for (auto at = codes.find(pattern); at != nowhere; at = codes.find(pattern, at + 1))
    for (std::size_t offset = 0; offset < pattern.size(); ++offset)
      characters.cells[at + offset]->style = style;
}

} // namespace detach::tui
