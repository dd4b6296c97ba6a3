// One round trip to logind, with all that the governor wants done there. It blocks.
#pragma once

#include "power/protection.hpp"

namespace detach::power {

struct Errands {
  bool listen = false;
  bool protect = false;
  bool delay_sleep = false;
  bool delay_shutdown = false;
  /// Lock the screen if the lid has closed since the last trip that watched it.
  bool watch_lid = false;
};

struct Delivery {
  /// Present also when the bus runs without logind, whose arrival it will tell.
  std::optional<Bus> news;
  bool reachable = false;
  std::optional<Protection> protection;
  os::Fd sleep_delay;
  os::Fd shutdown_delay;
  Result<> screen_lock;
};

class Courier {
public:
  explicit Courier(Path sysfs) : sysfs_(std::move(sysfs)) {}

  Delivery run(const Errands& errands);

private:
  Result<> visit(const Errands& errands, Delivery& delivery);
  Result<> watch_lid(Bus& bus);

  Path sysfs_;
  /// Kept between trips that only watch the lid, which come often.
  std::optional<Bus> bus_;
  bool lid_was_open_ = false;
};

} // namespace detach::power
