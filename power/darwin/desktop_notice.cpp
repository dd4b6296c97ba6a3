#include "power/desktop_notice.hpp"

#include "core/base/applescript.hpp"
#include "power/darwin/tool.hpp"

namespace detach::power {

Result<> notify_desktop(const std::string& summary, const std::string& body) {
  TRY(within("cannot notify the desktop", run_apple_tool(notice_command(summary, body))));
  return {};
}

} // namespace detach::power
