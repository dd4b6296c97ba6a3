// The restore file of Ghostty Session Manager: a list of agents, bare or under "sessions".
#pragma once

#include "core/session/outsider.hpp"

namespace detach::cli {

inline constexpr std::size_t most_restore_entries = 1000;

/// One result for each entry, so that one that is bad keeps no other from being restored.
Result<std::vector<Result<Outsider>>> parse_restore_file(std::string_view text);

} // namespace detach::cli
