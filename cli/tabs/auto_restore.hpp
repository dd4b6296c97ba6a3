// Whether a shell that has just started should restore: once after each loss, in one tab only.
#pragma once

#include "cli/command.hpp"

namespace detach::cli {

/// The lock to hold while restoring; empty if there is nothing to do, or another tab does it. It
/// reads a few small files, and neither starts nor asks the supervisor.
os::Fd claim_auto_restore(const Context& context);

/// Notes that all that is lost by now has had its try.
Result<> note_auto_restore(Context& context);

} // namespace detach::cli
