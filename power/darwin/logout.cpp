// Leaving a login's session takes private calls on macOS, and would cut an agent off from the
// keychain that holds its credentials. So nothing is moved, and the warning says so.
#include "power/logout.hpp"

namespace detach::power {

Result<> shelter_supervisor() {
  return {};
}

Result<> shelter_holder(int, const std::string&) {
  return {};
}

std::optional<std::string> logout_warning(int) {
  return "sessions may end when you log out, since outliving that is not supported here; lock the "
         "screen instead, or run 'detach setup restore'";
}

} // namespace detach::power
