// Which machine a command is for, and whether it has to run there.
#pragma once

#include "cli/command.hpp"

namespace detach::cli::remote {

/// The host from --host or from "HOST:NAME", which becomes NAME. Nothing for this machine.
Result<std::optional<std::string>> take_destination(const Command& command, Arguments& arguments,
                                                    const Paths& paths);

/// It reads a machine's files or processes, so no request to a supervisor can stand in for it.
bool is_about_the_machine(const Command& command);
/// Runs it there through ssh, and ends this process with its status.
Result<> run_there(const Context& context, const Command& command);

} // namespace detach::cli::remote
