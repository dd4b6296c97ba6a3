// The steps of a storm. None waits for its effect, so each meets the others' in mid-air.
#pragma once

#include "tests/soak/overlap/day.hpp"

namespace detach::test {

struct Step {
  std::string_view name;
  /// How often it is taken, beside the others of its kind.
  std::size_t weight = 1;
  /// False if it found nothing to act on, and did nothing.
  bool (*take)(Day&, Worker&) = nullptr;
  /// It is left out of all but one round in this many, as it would hide what the others do.
  std::size_t rarity = 1;
};

/// What a user does, recovery included.
std::span<const Step> chores();
std::span<const Step> faults();

/// The command by which a worker meets its fate.
Words farewell(const Worker& worker);

} // namespace detach::test
