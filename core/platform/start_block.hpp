// The block in which macOS shows how a process was started (sysctl KERN_PROCARGS2). It is read
// here, outside darwin/, so that it can be tested on any system.
#pragma once

#include "core/base/text.hpp"

namespace detach::os {

struct StartBlock {
  /// The path that was given to exec.
  std::string program;
  Words arguments;
  /// Empty for Apple's restricted programs, whose environment the kernel leaves out.
  Words environment;
};

/// The layout is argc as an int, the program's path padded with nulls to a multiple of 8 bytes, the
/// arguments, the environment, and then strings of the kernel's own. A cut string is left out.
StartBlock parse_start_block(std::string_view bytes);

} // namespace detach::os
