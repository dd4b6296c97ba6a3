// For the commands that main() does not set up from the table, and those that ask more than once.
#pragma once

#include "cli/command.hpp"

namespace detach::cli {

/// This process's environment and its supervisor, with no arguments yet.
Result<Context> local_context();
/// A line from standard input, trimmed; nothing at its end.
std::optional<std::string> read_answer();

} // namespace detach::cli
