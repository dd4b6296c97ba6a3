#include "power/darwin/sensors.hpp"

#include "power/darwin/tool.hpp"
#include "power/mac/tools.hpp"

#include <mutex>

#include <libkern/OSThermalNotification.h>

// notify(3) is part of libSystem, but the cross build lacks its header. Each returns 0 for success.
extern "C" {
std::uint32_t notify_register_check(const char* name, int* token);
std::uint32_t notify_check(int token, int* changed);
std::uint32_t notify_get_state(int token, std::uint64_t* state);
}

namespace detach::power {
namespace {

constexpr Duration battery_reading_life = 30s;

std::optional<int> notify_token(const char* name) {
  int token = 0;
  return notify_register_check(name, &token) == 0 ? std::optional{token} : std::nullopt;
}

/// The governor asks every 2 s, which is too often to start pmset on a battery's account.
Readings recent_batteries() {
  // kIOPSNotifyPowerSource, which is posted when the mains come or go.
  static const auto source = notify_token("com.apple.system.powersources.source");
  static std::mutex mutex;
  static Readings last;
  static Clock::time_point stale_at;
  const std::scoped_lock lock{mutex};
  int changed = 0;
  if (source)
    notify_check(*source, &changed);
  if (changed != 0 || Clock::now() >= stale_at) {
    last = read_batteries().value_or(Readings{});
    stale_at = Clock::now() + battery_reading_life;
  }
  return last;
}

} // namespace

Result<Readings> read_batteries() {
  return mac::parse_batteries(TRY(run_apple_tool({"pmset", "-g", "batt"})));
}

Result<Thermal> read_heat() {
  static const auto pressure = notify_token(kOSThermalNotificationPressureLevelName);
  std::uint64_t level = 0;
  if (!pressure || notify_get_state(*pressure, &level) != 0)
    return fail(Code::failed, "cannot read the thermal pressure");
  return mac::thermal_of_pressure(level);
}

/// macOS shows its sensors in no folder, so nothing here looks at this.
Path sensors_root() {
  return {};
}

Readings read_sensors(const Path&) {
  auto readings = recent_batteries();
  readings.thermal = read_heat().value_or(Thermal::unknown);
  return readings;
}

bool may_have_lid(const Path&) {
  // The kernel sets that key only where there is a lid, and ioreg prints only what has the key.
  static const auto listed =
      run_apple_tool({"ioreg", "-r", "-d", "1", "-k", "AppleClamshellState"});
  return !listed || listed->contains("AppleClamshellState");
}

} // namespace detach::power
