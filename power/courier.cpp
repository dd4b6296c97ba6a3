#include "power/courier.hpp"

#include "power/logind.hpp"

namespace detach::power {
namespace {

os::Fd delay(Bus& bus, const char* what) {
  auto lock = logind::inhibit(bus, what, "delay", "Saving the agents' conversations");
  return lock ? std::move(*lock) : os::Fd{};
}

} // namespace

Delivery Courier::run(const Errands& errands) {
  Delivery delivery;
  delivery.reachable = visit(errands, delivery).has_value();
  lid_was_open_ &= errands.watch_lid;
  // A lock that came after its call had timed out would stay held, unread, in the connection.
  const bool asked_for_locks = errands.protect || errands.delay_sleep || errands.delay_shutdown;
  if (!delivery.reachable || asked_for_locks || !errands.watch_lid)
    bus_.reset();
  return delivery;
}

Result<> Courier::visit(const Errands& errands, Delivery& delivery) {
  // First, so that nothing can happen unheard to the locks that follow.
  if (errands.listen) {
    bus_.reset();
    delivery.news = TRY(logind::listen());
  }
  if (!bus_)
    bus_ = TRY(Bus::system());
  TRY(logind::ping(*bus_));
  if (errands.protect)
    delivery.protection = take_protection(*bus_, sysfs_);
  if (errands.delay_sleep)
    delivery.sleep_delay = delay(*bus_, "sleep");
  if (errands.delay_shutdown)
    delivery.shutdown_delay = delay(*bus_, "shutdown");
  if (errands.watch_lid)
    delivery.screen_lock = watch_lid(*bus_);
  return {};
}

// It must be asked for: before systemd 255, the lid sends no signal.
Result<> Courier::watch_lid(Bus& bus) {
  const auto is_closed = bus.flag(logind::manager, "LidClosed");
  if (is_closed && std::exchange(lid_was_open_, !*is_closed) && *is_closed)
    return logind::lock_screens(bus);
  return {};
}

} // namespace detach::power
