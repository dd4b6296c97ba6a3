// Starting at login with launchd. Like all in mac/, it builds and is tested on any system.
#pragma once

#include "cli/install/changes.hpp"

namespace detach::cli::install::mac {

enum class LaunchAgent : std::uint8_t { supervisor, restore };

/// launchctl's name for the user's desktop login.
std::string login_domain();
Result<std::string> plist_text(LaunchAgent agent, const Path& program, const Paths& paths);

/// What the agent still needs, to run `program` on the state in `paths`. It is `not_found` if the
/// file is the user's own, or a property list cannot hold the paths.
Result<Changes> plan_agent(LaunchAgent agent, const Path& program, const Paths& paths,
                           const Environment& environment);
/// Has launchd forget each agent whose file is gone. It reads the others at each login.
void forget_removed_agents(const Environment& environment);

} // namespace detach::cli::install::mac
