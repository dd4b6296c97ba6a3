// What detach asks of systemd-logind and hears from it (org.freedesktop.login1(5)).
#pragma once

#include "power/bus.hpp"

namespace detach::power::logind {

inline constexpr Endpoint manager{"org.freedesktop.login1", "/org/freedesktop/login1",
                                  "org.freedesktop.login1.Manager"};

/// Succeeds if logind answers.
Result<> ping(Bus& bus);
/// The lock lasts as long as the descriptor, which no child inherits.
Result<os::Fd> inhibit(Bus& bus, const char* what, const char* mode, const char* why);
/// Whether a desktop's power manager has taken the lid over, and so suspends whatever we hold.
bool desktop_handles_lid(Bus& bus);
/// Asks the screen lockers of this user's local sessions to lock.
Result<> lock_screens(Bus& bus);

enum class News : std::uint8_t {
  /// It has stopped or started.
  replaced,
  sleep_begins,
  sleep_is_over,
  shutdown_begins,
  shutdown_is_cancelled,
};

/// A connection on which logind's news arrive, whether or not it runs yet.
Result<Bus> listen();
/// Does not block. An error means that the bus has gone.
Result<std::vector<News>> take_news(Bus& bus);

} // namespace detach::power::logind
