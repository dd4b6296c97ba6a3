// The handlers of the commands about other machines.
#pragma once

#include "cli/command.hpp"

namespace detach::cli::remote {

Result<> hosts(Context& context);
/// `hosts install`.
Result<> install_on_host(const Context& context, const std::string& host);
Result<> move(Context& context);
/// `list --all-hosts`.
Result<> list_everywhere(Context& context);
/// `events` with --host, --all-hosts or both.
Result<> follow_events(Context& context);

// What ssh runs on the far side.
Result<> survey(Context& context);
Result<> relay(Context& context);

} // namespace detach::cli::remote
