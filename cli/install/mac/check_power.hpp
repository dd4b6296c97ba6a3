#pragma once

#include "cli/install/checks.hpp"
#include "core/protocol/diagnosis.hpp"

namespace detach::cli::install::mac {

/// `doctor`'s lines about power and logout on macOS.
Checks check_power(const Result<Diagnosis>& found);

} // namespace detach::cli::install::mac
