// Finding what a user typed, without regard to case. Patterns and texts come `folded`.
#pragma once

#include "tui/draw/line.hpp"

#include <optional>

namespace detach::tui {

struct FuzzyMatch {
  /// Higher for letters that are adjacent or start words, and for a shorter text.
  int score = 0;
  std::vector<int> positions;
};

/// The best place where the letters of `pattern` occur in order.
std::optional<FuzzyMatch> fuzzy_match(std::u32string_view pattern, std::u32string_view text);
/// Whether each word of `pattern` is somewhere in `text`.
bool has_words(std::u32string_view pattern, std::u32string_view text);

void mark_fuzzy(Line& line, std::u32string_view pattern, Style style);
void mark_occurrences(Line& line, std::u32string_view pattern, Style style);

} // namespace detach::tui
