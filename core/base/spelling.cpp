#include "core/base/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace detach {
namespace {

constexpr std::size_t most_suggestions = 3;
constexpr std::size_t shortest_beginning = 3;
/// From this length on, a word is still recognised after two slips.
constexpr std::size_t long_word = 6;

/// How many bytes must be added, dropped, changed or swapped with their neighbour.
std::size_t count_slips(std::string_view typed, std::string_view meant) {
  std::vector<std::size_t> earlier(meant.size() + 1);
  auto previous = earlier;
  auto current = earlier;
  std::ranges::copy(std::views::iota(0UZ, previous.size()), previous.begin());
  for (std::size_t row = 1; row <= typed.size(); ++row) {
    current[0] = row;
    for (std::size_t at = 1; at <= meant.size(); ++at) {
      const std::size_t change = typed[row - 1] == meant[at - 1] ? 0 : 1;
      current[at] = std::min({previous[at] + 1, current[at - 1] + 1, previous[at - 1] + change});
      if (row > 1 && at > 1 && typed[row - 1] == meant[at - 2] && typed[row - 2] == meant[at - 1])
        current[at] = std::min(current[at], earlier[at - 2] + 1);
    }
    earlier.swap(previous);
    previous.swap(current);
  }
  return previous.back();
}

} // namespace

Words nearest_words(std::string_view typed, const Words& candidates) {
  const auto word = in_lower_case(typed);
  const std::size_t allowed = word.size() >= long_word ? 2 : 1;
  std::map<std::size_t, std::set<std::string>> by_slips;
  for (const auto& candidate : candidates) {
    const auto meant = in_lower_case(candidate);
    const auto [shorter, longer] = std::minmax({word.size(), meant.size()});
    const auto slips = longer - shorter <= allowed ? count_slips(word, meant) : allowed + 1;
    // With nothing left of it, any short word would do.
    if (slips <= allowed && slips < shorter)
      by_slips[slips].insert(candidate);
    else if (word.size() >= shortest_beginning && meant.starts_with(word))
      by_slips[allowed + 1].insert(candidate);
  }
  Words nearest;
  if (!by_slips.empty())
    std::ranges::copy(by_slips.begin()->second | std::views::take(most_suggestions),
                      std::back_inserter(nearest));
  return nearest;
}

std::string did_you_mean(std::string_view typed, const Words& candidates) {
  const auto nearest = nearest_words(typed, candidates);
  return nearest.empty() ? "" : fmt::format(". Did you mean '{}'?", join(nearest, "' or '"));
}

} // namespace detach
