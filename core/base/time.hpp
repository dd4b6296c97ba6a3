// Wall-clock times for records, deadlines for timers, and the way users write durations.
#pragma once

#include "core/base/result.hpp"

#include <chrono>
#include <ctime>
#include <optional>

namespace detach {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;
using Clock = std::chrono::steady_clock;
/// When a timer is due; empty for never.
using Deadline = std::optional<Clock::time_point>;
using namespace std::chrono_literals;

inline constexpr Duration longest_duration = std::chrono::days{3650};

Time now();
/// "2026-12-25T16:24:32Z"
std::string format_time(Time time);
/// From an agent's record. Only 32 bits count, so that no sum with it can overflow.
Time time_of_seconds(std::int64_t since_1970);
std::tm local_parts(Time time);
/// In local time, by a format of strftime(3).
std::string format_local(Time time, const char* format);
/// For a person: "03:00", with the day before it unless that is today.
std::string format_local_time(Time time);
/// Reads the first form, with or without milliseconds.
std::optional<Time> parse_time(std::string_view text);

/// A time to come as people write it: "03:00" for the next such, "2026-12-25 03:00" in local time,
/// the same with "Z" or an offset, or a duration such as "2h" from now.
Result<Time> parse_coming_time(std::string_view text, Time now);

/// Milliseconds, or a number with one of the units ms, s, m, h, d.
Result<Duration> parse_duration(std::string_view text);
/// The largest unit alone, rounded down: "45s", "3m", "2d".
std::string format_duration(Duration duration);

template <class Moment>
std::optional<Moment> earliest(std::optional<Moment> first,
                               std::type_identity_t<std::optional<Moment>> second) {
  return first && (!second || *first <= *second) ? first : second;
}

Deadline after(std::optional<Duration> delay);
bool is_due(Deadline deadline);
/// A timeout for poll(2).
int poll_timeout(Deadline deadline);

} // namespace detach
