// For choices between plain values, such as a folder's name. Both branches then compile everywhere.
// A call that only one system has belongs in that system's folder.
#pragma once

namespace detach::os {

#ifdef __APPLE__
inline constexpr bool is_macos = true;
#else
inline constexpr bool is_macos = false;
#endif

} // namespace detach::os
