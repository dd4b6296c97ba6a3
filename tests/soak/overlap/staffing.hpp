// How agents come and go between two storms.
#pragma once

#include "tests/soak/overlap/day.hpp"

namespace detach::test {

/// Starts agents until there are `count`, most of them in worktrees, and the counter.
void hire(Day& day, std::size_t count);
/// Starts `count` agents under the programs in `release`, and then installs today's in their place,
/// as a package manager would. What runs is still the release.
void hire_under_release(Day& day, std::size_t count, const Path& release);
/// Finishes the merge, discard or stop that a storm has begun, and deletes the session.
void see_off(Day& day, Worker& worker);

} // namespace detach::test
