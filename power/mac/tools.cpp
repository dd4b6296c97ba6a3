#include "power/mac/tools.hpp"

#include "core/base/text.hpp"
#include "power/policy.hpp"

namespace detach::power::mac {
namespace {

std::optional<std::int64_t> percent_in(std::string_view line) {
  const auto end = line.find('%');
  if (end == std::string_view::npos)
    return std::nullopt;
  const auto before = line.substr(0, end);
  return parse_number<std::int64_t>(before.substr(before.find_last_of(" \t") + 1));
}

} // namespace

Result<Readings> parse_batteries(std::string_view printed) {
  const auto lines = split(printed, '\n');
  if (lines.empty() || !lines.front().contains("drawing from '"))
    return fail(Code::failed, "pmset names no power source: '{}'",
                printable(cut_to_bytes(printed, limits::label_bytes)));
  // Any other entry is a UPS, whose charge matters only while the machine draws on it.
  const bool is_on_ups = lines.front().contains("'UPS Power'");
  std::vector<Battery> batteries;
  for (const auto line : lines)
    if (line.starts_with(" -") && line.starts_with(" -InternalBattery") != is_on_ups &&
        !line.contains("present: false"))
      batteries.push_back({.percent = percent_in(line)});
  return Readings{.on_battery = is_on_ups || lines.front().contains("'Battery Power'"),
                  .battery_percent = pooled_percent(batteries)};
}

Thermal thermal_of_pressure(std::uint64_t level) {
  // Nominal, moderate, heavy, trapping and sleeping, in <libkern/OSThermalNotification.h>.
  constexpr std::array levels{Thermal::nominal, Thermal::fair, Thermal::serious, Thermal::critical,
                              Thermal::critical};
  return level < levels.size() ? levels[level] : Thermal::unknown;
}

} // namespace detach::power::mac
