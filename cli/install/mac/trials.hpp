#pragma once

#include "cli/install/checks.hpp"

namespace detach::cli::install::mac {

/// Tries osascript, launchd and the terminals' scripts. It shows one notification, and neither
/// opens a tab nor loads an agent.
Checks try_apple_tools(const Paths& paths, const Environment& environment);

} // namespace detach::cli::install::mac
