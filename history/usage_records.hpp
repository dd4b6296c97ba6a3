// The usage records of all conversations, from a cache that holds no text.
#pragma once

#include "history/cache.hpp"

namespace detach::history {

inline constexpr std::array usage_counts{&Usage::input, &Usage::output, &Usage::cache_read,
                                         &Usage::cache_write};

/// For two records of one request: the largest of each count, and of the cost.
void take_largest(Usage& kept, const Usage& other);

struct UsedBy {
  protocol::ConversationHead conversation;
  /// Its sub-agents' too, in the order of their times. Each key is there once, with the largest of
  /// each count; but a fork has the keys of what it has copied too.
  std::vector<Usage> records;
  /// The latest of each name in each of its files.
  std::vector<PlanLimit> limits;
  /// The root of its project; for a worktree, the checkout that it was made from.
  Path project;
};

/// The conversations that have used anything, oldest first. One whose files have not changed
/// `since` is left out, and the others come whole. A source that cannot be read gets a line in
/// `notes`.
Result<std::vector<UsedBy>> load_usage(const Places& places, std::optional<Time> since,
                                       Inventory::Names names, const OnProgress& on_progress,
                                       Words& notes);

const Contents& usage_contents();

} // namespace detach::history
