#include "core/base/time.hpp"

#include <algorithm>
#include <charconv>
#include <climits>

namespace detach {
namespace {

struct Unit {
  std::string_view suffix;
  Duration length;
};

constexpr std::array units{Unit{"d", 24h}, Unit{"h", 1h},   Unit{"m", 1min},
                           Unit{"s", 1s},  Unit{"ms", 1ms}, Unit{"", 1ms}};

} // namespace

Time now() {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

std::string format_time(Time time) {
  const std::time_t seconds = time.time_since_epoch() / 1s;
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}Z", parts.tm_year + 1900, parts.tm_mon + 1,
                     parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
}

std::optional<Time> parse_time(std::string_view text) {
  const std::string terminated{text};
  std::tm parts{};
  const char* rest = strptime(terminated.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (rest == nullptr)
    return std::nullopt;
  double fraction = 0;
  std::from_chars(rest, terminated.c_str() + terminated.size(), fraction, std::chars_format::fixed);
  const std::chrono::duration<double> within_second{fraction < 1 && fraction > 0 ? fraction : 0};
  return Time{std::chrono::seconds{timegm(&parts)} + std::chrono::round<Duration>(within_second)};
}

Time time_of_seconds(std::int64_t since_1970) {
  return Time{std::chrono::seconds{static_cast<std::uint32_t>(since_1970)}};
}

std::tm local_parts(Time time) {
  const std::time_t seconds = time.time_since_epoch() / 1s;
  std::tm parts{};
  localtime_r(&seconds, &parts);
  return parts;
}

std::string format_local(Time time, const char* format) {
  const auto parts = local_parts(time);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

std::string format_local_time(Time time) {
  const bool is_today = format_local(time, "%F") == format_local(now(), "%F");
  return format_local(time, is_today ? "%R" : "%F %R");
}

Result<Time> parse_coming_time(std::string_view text, Time now) {
  std::string written{text.substr(text.starts_with('+') ? 1 : 0)};
  // A bare number is more likely an hour than milliseconds.
  if (const auto delay = parse_duration(written); delay && std::isalpha(written.back()) != 0)
    return now + *delay;
  std::ranges::replace(written, 'T', ' ');
  for (const std::string_view form : {"%R", "%T", "%F %R", "%F %T", "%F %R%z", "%F %T%z"}) {
    auto parts = local_parts(now);
    parts.tm_sec = 0;
    const char* rest = strptime(written.c_str(), std::string{form}.c_str(), &parts);
    if (rest == nullptr || *rest != '\0')
      continue;
    const std::chrono::year_month_day day{std::chrono::year{parts.tm_year + 1900} /
                                          (parts.tm_mon + 1) / parts.tm_mday};
    const auto offset = parts.tm_gmtoff;
    const auto local = [](std::tm copy, int days_later) {
      copy.tm_isdst = -1;
      copy.tm_mday += days_later;
      return Time{std::chrono::seconds{mktime(&copy)}};
    };
    if (!day.ok())
      break;
    if (form.ends_with('z'))
      return Time{std::chrono::seconds{timegm(&parts) - offset}};
    return local(parts, !form.starts_with("%F") && local(parts, 0) <= now ? 1 : 0);
  }
  return fail(Code::invalid, "'{}' is not a time; write it like 03:00, '2026-12-25 03:00' or 2h",
              text);
}

Result<Duration> parse_duration(std::string_view text) {
  double count = 0;
  const auto [rest, status] = std::from_chars(text.begin(), text.end(), count);
  const auto* unit = std::ranges::find(units, std::string_view{rest, text.end()}, &Unit::suffix);
  if (status != std::errc{} || unit == units.end() || !(count >= 0))
    return fail(Code::invalid, "'{}' is not a time; give milliseconds or a unit, as in 30s or 5m",
                text);
  if (count * unit->length > longest_duration)
    return fail(Code::invalid, "'{}' is too long; the limit is {}", text,
                format_duration(longest_duration));
  return std::chrono::round<Duration>(count * unit->length);
}

std::string format_duration(Duration duration) {
  for (const auto& unit : units)
    if (duration >= unit.length)
      return fmt::format("{}{}", duration / unit.length, unit.suffix);
  return "0s";
}

Deadline after(std::optional<Duration> delay) {
  if (!delay)
    return std::nullopt;
  return Clock::now() + std::clamp(*delay, 0ms, longest_duration);
}

bool is_due(Deadline deadline) {
  return deadline && *deadline <= Clock::now();
}

int poll_timeout(Deadline deadline) {
  if (!deadline)
    return -1;
  const auto left = std::chrono::ceil<Duration>(*deadline - Clock::now());
  return static_cast<int>(std::clamp<Duration::rep>(left.count(), 0, INT_MAX));
}

} // namespace detach
