// macOS tells a listener of a sleep on a thread of its own, and then waits up to 30 s for the
// answer. This turns that into the announcements and the delay lock that the governor knows.
#pragma once

#include "power/sleep_service.hpp"

#include <functional>
#include <mutex>

namespace detach::power::mac {

/// Any thread may call any of these.
class SleepNotices {
public:
  /// Only the latest listener hears.
  Result<std::unique_ptr<Announcements>> listen();
  /// While it is held, the next sleep is not allowed to go on.
  Lock delay();

  /// `allow` is called once: when the delay is dropped, or at once if none is held.
  void sleep_begins(std::function<void()> allow);
  void sleep_is_over();

private:
  struct Mailbox;
  struct Delay;
  class Listener;

  void announce(Announcement announcement);

  std::mutex mutex_;
  std::weak_ptr<Mailbox> mailbox_;
  std::weak_ptr<Delay> delay_;
};

} // namespace detach::power::mac
