// The system's service that puts the machine to sleep and shuts it down: the locks that it grants,
// and what it announces. Each system's folder implements this.
#pragma once

#include "core/platform/files.hpp"

#include <memory>

namespace detach::power {

/// In force until its last copy is dropped, which does not block. Null if it was not granted.
using Lock = std::shared_ptr<void>;

/// The locks that keep the machine awake.
struct Protection {
  Lock sleep;
  Lock lid;
  /// For a desktop that suspends an idle machine in spite of `sleep`.
  Lock desktop;
  /// Why these are not enough.
  std::optional<std::string> obstacle;
};

enum class Announcement : std::uint8_t {
  /// The service has stopped or started, so its locks may be void.
  service_replaced,
  sleep_begins,
  sleep_is_over,
  shutdown_begins,
  shutdown_is_cancelled,
};

/// A connection on which the service's announcements arrive.
class Announcements {
public:
  Announcements() = default;
  Announcements(const Announcements&) = delete;
  Announcements& operator=(const Announcements&) = delete;
  virtual ~Announcements() = default;

  /// Readable when more may have arrived.
  virtual int fd() const = 0;
  /// Does not block. An error means that the connection is lost.
  virtual Result<std::vector<Announcement>> take() = 0;
};

/// All that is wanted of the service in one round.
struct SleepRequest {
  bool listen = false;
  bool protect = false;
  bool delay_sleep = false;
  bool delay_shutdown = false;
  /// Lock the screen if the lid has closed since the last request that watched it.
  bool watch_lid = false;
};

struct SleepReply {
  /// It may be there although the service is not, whose arrival it will then announce.
  std::unique_ptr<Announcements> announcements;
  bool reachable = false;
  /// Why it is not reachable, if that is other than `no_sleep_service`.
  std::optional<std::string> absence;
  std::optional<Protection> protection;
  /// While these are held, the machine waits before it sleeps or shuts down.
  Lock sleep_delay;
  Lock shutdown_delay;
  Result<> screen_lock;
};

class SleepService {
public:
  /// `sensors` is `sensors_root()`.
  static std::unique_ptr<SleepService> of_this_system(Path sensors);
  SleepService() = default;
  SleepService(const SleepService&) = delete;
  SleepService& operator=(const SleepService&) = delete;
  virtual ~SleepService() = default;

  /// Blocks. Any thread may call it, but only one at a time.
  virtual SleepReply ask(const SleepRequest& request) = 0;
};

/// What a session's power status says when the service is not reachable.
extern const std::string_view no_sleep_service;

} // namespace detach::power
