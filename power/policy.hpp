// When the machine is kept awake, and what is then said about it (docs/power.md). Nothing here
// reads a clock, a file or a bus.
#pragma once

#include "core/session/record.hpp"
#include "power/sensors.hpp"

namespace detach::power {

inline constexpr int low_battery_percent = 10;

/// Whether a session in this state asks for the machine to stay awake.
bool wants_lease(const Record& record, bool is_agent, bool keep_awake);

struct Battery {
  std::optional<std::int64_t> percent;
  /// In µWh.
  std::optional<std::int64_t> now;
  std::optional<std::int64_t> full;
};

/// By energy where all batteries tell theirs, and otherwise that of the fullest.
std::optional<int> pooled_percent(std::span<const Battery> batteries);

struct Trip {
  std::string type;
  std::int64_t millidegrees = 0;
};

Thermal judge_zone(std::int64_t millidegrees, std::span<const Trip> trips);

/// A hot spell begins with one serious reading, and ends only when it has stayed cool.
class HeatLatch {
public:
  static constexpr Duration cool_time = 30s;
  /// After this long without a reading, a cool one is enough: that spell is history.
  static constexpr Duration memory = 5min;

  void take(Thermal reading, Clock::time_point now);
  bool is_hot() const { return is_hot_; }
  /// True once in each spell.
  bool owes_warning() { return is_hot_ && !std::exchange(has_warned_, true); }

private:
  bool is_hot_ = false;
  bool has_warned_ = false;
  Deadline cool_since_;
  Clock::time_point read_at_;
};

/// What the system's sleep service has granted.
struct Grant {
  bool reachable = false;
  bool sleep = false;
  bool lid = false;
  /// Why the last attempt to take the locks fell short.
  std::optional<std::string> obstacle;
  /// Why the service is not reachable, if that is other than `no_sleep_service`.
  std::optional<std::string> absence;
};

struct Situation {
  PowerMode mode = PowerMode::automatic;
  int leases = 0;
  Readings readings;
  bool too_hot = false;
  Grant grant;
};

bool wants_locks(const Situation& situation);
PowerStatus judge_power(const Situation& situation);
/// The refusal of a run whose lease has led to `status`, under `config power required`.
Result<> check_protection(const PowerStatus& status);

} // namespace detach::power
