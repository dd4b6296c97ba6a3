#include "power/sleep_service.hpp"

#include "power/linux/logind.hpp"
#include "power/linux/protection.hpp"

namespace detach::power {
namespace {

Lock take_delay(Bus& bus, const char* what) {
  return logind::inhibit(bus, what, "delay", "Saving the agents' conversations").value_or(nullptr);
}

class LogindAnnouncements final : public Announcements {
public:
  explicit LogindAnnouncements(Bus bus) : bus_(std::move(bus)) {}

  int fd() const override { return bus_.fd(); }
  Result<std::vector<Announcement>> take() override { return logind::take_announcements(bus_); }

private:
  Bus bus_;
};

class LogindService final : public SleepService {
public:
  explicit LogindService(Path sysfs) : sysfs_(std::move(sysfs)) {}

  SleepReply ask(const SleepRequest& request) override {
    SleepReply reply;
    reply.reachable = fill(reply, request).has_value();
    if (!reply.reachable && !Libsystemd::load())
      reply.absence = "no libsystemd";
    lid_was_open_ &= request.watch_lid;
    // A lock that came after its call had timed out would stay held, unread, in the connection.
    const bool asked_for_locks = request.protect || request.delay_sleep || request.delay_shutdown;
    if (!reply.reachable || asked_for_locks || !request.watch_lid)
      bus_.reset();
    return reply;
  }

private:
  Result<> fill(SleepReply& reply, const SleepRequest& request) {
    // Listening comes first, so that no announcement about the locks below is missed.
    if (request.listen) {
      bus_.reset();
      reply.announcements = std::make_unique<LogindAnnouncements>(TRY(logind::listen()));
    }
    if (!bus_)
      bus_ = TRY(Bus::system());
    TRY(logind::ping(*bus_));
    if (request.protect)
      reply.protection = take_protection(*bus_, sysfs_);
    if (request.delay_sleep)
      reply.sleep_delay = take_delay(*bus_, "sleep");
    if (request.delay_shutdown)
      reply.shutdown_delay = take_delay(*bus_, "shutdown");
    if (request.watch_lid)
      reply.screen_lock = watch_lid(*bus_);
    return {};
  }

  /// The lid's state is polled, because before systemd 255 it sends no signal.
  Result<> watch_lid(Bus& bus) {
    const auto is_closed = bus.flag(logind::manager, "LidClosed");
    if (is_closed && std::exchange(lid_was_open_, !*is_closed) && *is_closed)
      return logind::lock_screens(bus);
    return {};
  }

  Path sysfs_;
  /// Kept between requests that only watch the lid, which come often.
  std::optional<Bus> bus_;
  bool lid_was_open_ = false;
};

} // namespace

const std::string_view no_sleep_service = "no logind";

std::unique_ptr<SleepService> SleepService::of_this_system(Path sensors) {
  return std::make_unique<LogindService>(std::move(sensors));
}

} // namespace detach::power
