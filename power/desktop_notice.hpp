#pragma once

#include "core/base/time.hpp"

namespace detach::power {

/// Shows a notification on the user's desktop, and blocks until that is accepted. Both are plain
/// text.
Result<> notify_desktop(const std::string& summary, const std::string& body);

} // namespace detach::power
