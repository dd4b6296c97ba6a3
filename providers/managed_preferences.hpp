// What an administrator sets for an agent through a configuration profile on macOS.
#pragma once

#include "core/base/environment.hpp"
#include "core/platform/files.hpp"

namespace detach {

struct ManagedPreferences {
  Path file;
  Result<std::string> json;
};

/// Those of `domain` that exist, lowest first: the machine's, then this user's. It blocks.
std::vector<ManagedPreferences> read_managed_preferences(std::string_view domain,
                                                         const Environment& environment);

} // namespace detach
