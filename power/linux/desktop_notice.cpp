#include "power/desktop_notice.hpp"

#include "core/base/text.hpp"
#include "power/linux/bus.hpp"

namespace detach::power {
namespace {

/// The bus may have to start the notification server first.
constexpr Duration notice_patience = 10s;

Result<> send_notification(const std::string& summary, const std::string& body) {
  constexpr Endpoint server{"org.freedesktop.Notifications", "/org/freedesktop/Notifications",
                            "org.freedesktop.Notifications"};
  auto bus = TRY(Bus::user(notice_patience));
  // The application, the notice to replace, icon, summary, body, actions, hints, lifetime.
  TRY(bus.call(server, "Notify", "susssasa{sv}i", "detach", 0U, "utilities-terminal",
               summary.c_str(), body.c_str(), 0, 0, -1));
  return {};
}

} // namespace

Result<> notify_desktop(const std::string& summary, const std::string& body) {
  // Notification servers read markup in the body.
  return within("cannot notify the desktop", send_notification(summary, escape_markup(body)));
}

} // namespace detach::power
