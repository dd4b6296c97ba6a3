// For choices between plain values, such as a folder's name. Both branches then compile everywhere.
// Anything more than a value belongs in a system's folder.
#pragma once

#include <cerrno>
#include <cstdlib>

namespace detach::os {

#ifdef __APPLE__
inline constexpr bool is_macos = true;
#else
inline constexpr bool is_macos = false;
#endif

/// The last part of this process's argv[0].
inline const char* invoked_name() {
#ifdef __APPLE__
  return getprogname();
#else
  return program_invocation_short_name;
#endif
}

} // namespace detach::os
