// The machines that the user has added, and how a name points at one.
#pragma once

#include "core/store/paths.hpp"

namespace detach::cli::remote {

/// What this machine is called among the others.
inline constexpr std::string_view this_host = "local";

/// Takes an alias, a name or an address, with or without "user@", and nothing that ssh could read
/// as an option or that the shell of a ProxyCommand could act on.
Result<> check_host(std::string_view host);

Result<Words> load_hosts(const Paths& paths);
/// Both say whether that changed anything.
Result<bool> add_host(const Paths& paths, const std::string& host);
Result<bool> remove_host(const Paths& paths, const std::string& host);

/// Takes "HOST:" off `name` if that is one of `hosts`. Any other colon belongs to the name.
std::optional<std::string> take_host(std::string& name, const Words& hosts);

} // namespace detach::cli::remote
