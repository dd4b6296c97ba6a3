// The manual pages and the shells' completions, all made from the table of commands.
#pragma once

#include "cli/command.hpp"

namespace detach::cli::install {

/// detach(1) and detach-dch(1), in man(7).
std::string manual();
std::string dch_manual();

/// What the last of `words`, which follow "detach", may become: a line each, with a tab before its
/// description. Where there is none, the shells complete file names.
std::string completions(Context& context, const Words& words);

} // namespace detach::cli::install
