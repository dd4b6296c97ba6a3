// The readings one by one, with the reason for one that fails.
#pragma once

#include "power/sensors.hpp"

namespace detach::power {

Result<Readings> read_batteries();
Result<Thermal> read_heat();

} // namespace detach::power
