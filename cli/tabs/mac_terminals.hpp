// Opening a tab in the terminals of macOS, which are told by AppleScript. It builds and is tested
// on any system.
#pragma once

#include "cli/tabs/launchers.hpp"

namespace detach::cli {

/// The commands for "ghostty", "iterm2" or "apple-terminal", to be tried in turn; for any other
/// terminal there are none.
Result<std::vector<Words>> mac_launches(std::string_view terminal, const Opening& opening);

} // namespace detach::cli
