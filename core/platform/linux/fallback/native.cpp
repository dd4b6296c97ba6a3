// Linux made to lack what macOS lacks, so that the suites can run on posix/fallback/.
#include "core/platform/posix/native.hpp"

#include "core/platform/abilities.hpp"

namespace detach::os {

const Abilities& abilities() {
  static constexpr Abilities few{.shows_others_limits = true};
  return few;
}

Fd native::process_descriptor(int /*pid*/) {
  errno = ENOSYS;
  return {};
}

Path native::short_folder() {
  return "/tmp";
}

} // namespace detach::os
