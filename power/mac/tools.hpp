// What the answers of macOS's tools mean. Like all in mac/, it builds and is
// tested on any system; darwin/ makes the calls.
#pragma once

#include "power/sensors.hpp"

namespace detach::power::mac {

/// From the output of `pmset -g batt`. The heat stays unknown.
Result<Readings> parse_batteries(std::string_view printed);
/// From an `OSThermalPressureLevel`.
Thermal thermal_of_pressure(std::uint64_t level);

} // namespace detach::power::mac
