// The handlers of the commands that bring conversations back, carry them, and account for them.
#pragma once

#include "cli/command.hpp"

namespace detach::cli::verbs {

// revive.cpp
Result<> resume(Context& context);
Result<> recover(Context& context);
Result<> park(Context& context);
Result<> export_conversation(Context& context);
Result<> import_conversation(Context& context);

// restore.cpp
Result<> restore(Context& context);
Result<> shell_init(Context& context);

// outside.cpp
Result<> scan(Context& context);
Result<> watch(Context& context);
Result<> adopt(Context& context);

// storage.cpp
Result<> storage(Context& context);
Result<> cleanup(Context& context);
void warn_of_only_copy(std::string_view identifier);

} // namespace detach::cli::verbs
