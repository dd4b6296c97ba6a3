#include "power/policy.hpp"

#include "power/sleep_service.hpp"

#include <algorithm>

namespace detach::power {
namespace {

constexpr std::int64_t degree = 1000;
/// Firmware fills the trip points that it does not use with zero, -274 °C or 0xffff.
constexpr std::int64_t lowest_trip = 40 * degree;
constexpr std::int64_t highest_trip = 150 * degree;

bool is_low(const Readings& readings) {
  return readings.on_battery && readings.battery_percent &&
         *readings.battery_percent <= low_battery_percent;
}

/// Of several trip points of one type, the lower ones are early steps of the same remedy.
std::optional<std::int64_t> last_trip(std::span<const Trip> trips, std::string_view type) {
  std::optional<std::int64_t> last;
  for (const auto& trip : trips)
    if (trip.type == type && trip.millidegrees >= lowest_trip && trip.millidegrees <= highest_trip)
      last = std::max(last.value_or(0), trip.millidegrees);
  return last;
}

std::pair<PowerState, std::optional<std::string>> judge_state(const Situation& situation) {
  const auto& grant = situation.grant;
  if (situation.mode == PowerMode::off)
    return {PowerState::allowed, "turned off in the config"};
  if (!grant.reachable)
    return {PowerState::unavailable, grant.absence.value_or(std::string{no_sleep_service})};
  if (is_low(situation.readings))
    return {PowerState::low_battery, {}};
  if (situation.too_hot)
    return {PowerState::temperature, {}};
  if (situation.leases == 0)
    return {PowerState::allowed, {}};
  if (grant.obstacle)
    return {PowerState::unavailable, grant.obstacle};
  return {grant.sleep && grant.lid ? PowerState::awake : PowerState::transitioning, {}};
}

} // namespace

bool wants_lease(const Record& record, bool is_agent, bool keep_awake) {
  if (record.effective_status == Status::starting || record.effective_status == Status::recovering)
    return is_agent || keep_awake;
  if (record.state == State::done || record.effective_status == Status::parked)
    return false;
  if (is_agent)
    return record.state == State::working || record.state == State::unknown;
  // Output and silence say nothing about a program: a clock redraws, and a linker is quiet.
  const bool speaks = record.state_source == "report" || record.state_source == "osc7501";
  return speaks ? record.state == State::working : keep_awake;
}

std::optional<int> pooled_percent(std::span<const Battery> batteries) {
  // A lone battery's own figure is the one that the desktop shows.
  const bool by_energy = std::ranges::all_of(batteries, [&](const Battery& battery) {
    return battery.now >= 0 && battery.full > 0 && (batteries.size() > 1 || !battery.percent);
  });
  double now = 0;
  double full = 0;
  for (const auto& battery : batteries) {
    if (by_energy) {
      now += static_cast<double>(*battery.now);
      full += static_cast<double>(*battery.full);
    } else if (battery.percent >= 0) {
      now = std::max(now, static_cast<double>(*battery.percent));
      full = 100;
    } else {
      return std::nullopt;
    }
  }
  if (batteries.empty())
    return std::nullopt;
  return static_cast<int>(std::min(100 * now / full, 100.0));
}

Thermal judge_zone(std::int64_t millidegrees, std::span<const Trip> trips) {
  std::optional<std::int64_t> serious_from = last_trip(trips, "passive");
  std::optional<std::int64_t> critical_from = last_trip(trips, "hot");
  if (const auto power_off = last_trip(trips, "critical"))
    critical_from = earliest(critical_from, *power_off - 3 * degree);
  if (critical_from)
    serious_from = earliest(serious_from, *critical_from - 5 * degree);

  // A sensor that has failed reads as absolute zero, or as far more than silicon survives.
  if (!serious_from || millidegrees < -100 * degree || millidegrees > 200 * degree)
    return Thermal::unknown;
  if (critical_from && millidegrees >= *critical_from)
    return Thermal::critical;
  if (millidegrees >= *serious_from)
    return Thermal::serious;
  return millidegrees >= *serious_from - 10 * degree ? Thermal::fair : Thermal::nominal;
}

void HeatLatch::take(Thermal reading, Clock::time_point now) {
  const bool is_history = now - std::exchange(read_at_, now) >= memory;
  if (reading == Thermal::nominal || reading == Thermal::fair) {
    cool_since_ = cool_since_.value_or(now);
    if (is_history || now - *cool_since_ >= cool_time)
      is_hot_ = has_warned_ = false;
  } else {
    cool_since_.reset();
    is_hot_ |= reading != Thermal::unknown;
  }
}

bool wants_locks(const Situation& situation) {
  return situation.mode != PowerMode::off && situation.leases > 0 && !situation.too_hot &&
         !is_low(situation.readings);
}

PowerStatus judge_power(const Situation& situation) {
  auto [state, reason] = judge_state(situation);
  return {.state = state,
          .reason = std::move(reason),
          .mode = situation.mode,
          .lease_count = situation.leases,
          .assertion_active = situation.grant.sleep,
          .closed_lid_protection_active = situation.grant.lid,
          .helper_reachable = situation.grant.reachable,
          .transition_in_progress = state == PowerState::transitioning,
          .on_battery = situation.readings.on_battery,
          .battery_percent = situation.readings.battery_percent,
          .low_battery = is_low(situation.readings),
          .thermal_state = situation.readings.thermal,
          .thermal_safety_active = situation.too_hot};
}

Result<> check_protection(const PowerStatus& status) {
  if (status.mode != PowerMode::required || status.state == PowerState::awake)
    return {};
  return fail(Code::refused,
              "this machine cannot be kept awake: {}; 'detach config power auto' starts it anyway",
              status.reason.value_or(std::string{power_words(status.state)}));
}

} // namespace detach::power
