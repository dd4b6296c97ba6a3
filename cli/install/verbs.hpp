// The commands that look after an installation (docs/install.md).
#pragma once

#include "cli/command.hpp"

namespace detach::cli::install {

/// Refuses a command that was pointed at another supervisor than this installation's.
Result<> check_is_local(const Context& context);

} // namespace detach::cli::install

namespace detach::cli::verbs {

Result<> setup(Context& context);
Result<> doctor(Context& context);
Result<> repair(Context& context);
Result<> uninstall(Context& context);

/// What the installers and the shells call: `__install PREFIX`, `__manual [dch]` and
/// `__complete WORD...`. They are no interface for users, and so not in the table.
Result<> internal(const Words& words);

} // namespace detach::cli::verbs
