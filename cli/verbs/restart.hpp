#pragma once

#include "cli/command.hpp"

namespace detach::cli::verbs {

Result<> restart(Context& context);

} // namespace detach::cli::verbs
