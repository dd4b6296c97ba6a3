#include "cli/brief/brief.hpp"

#include <algorithm>
#include <ctime>
#include <unordered_map>

namespace detach::cli {
namespace {

std::optional<Time> last_time_of_day(std::string_view text, Time now) {
  const auto parts = split(text, ':');
  if (parts.size() != 2 || parts[1].size() != 2)
    return std::nullopt;
  const auto hour = parse_number<unsigned>(parts[0]);
  const auto minute = parse_number<unsigned>(parts[1]);
  if (!hour || !minute || *hour > 23 || *minute > 59)
    return std::nullopt;
  // By the calendar, since a night need not be a day's length from the one before.
  const auto on_day = [&](int days_back) {
    auto local = local_parts(now);
    local.tm_mday -= days_back;
    local.tm_hour = static_cast<int>(*hour);
    local.tm_min = static_cast<int>(*minute);
    local.tm_sec = 0;
    local.tm_isdst = -1;
    return Time{std::chrono::seconds{std::mktime(&local)}};
  };
  return on_day(0) <= now ? on_day(0) : on_day(1);
}

std::optional<Section> section_of_live(const BriefEntry& entry) {
  const auto& record = entry.session.record;
  switch (need_of(record)) {
  case Need::blocked:
    return Section::question;
  case Need::stalled:
  case Need::troubled:
    return Section::failed;
  case Need::limited:
    return Section::limited;
  case Need::answer_ready:
    if (is_at_error(record))
      return Section::failed;
    return record.queued > 0 && !record.queue_paused ? Section::working : Section::finished;
  case Need::working:
    // A server or a shell that only prints is no news.
    if (record.provider.is_agent() || record.agent_session_id || record.state_source != "output")
      return Section::working;
    return std::nullopt;
  default:
    if (record.queued > 0)
      return Section::working;
    return entry.work.turns.empty() ? std::nullopt : std::optional{Section::finished};
  }
}

std::optional<Section> section_of(const BriefEntry& entry, Time since) {
  const auto& record = entry.session.record;
  if (record.is_live() || need_of(record) == Need::troubled)
    return section_of_live(entry);
  const auto status = record.effective_status;
  const auto& turns = entry.work.turns;
  const bool has_worked = !turns.empty() && turns.back().ended_at >= since;
  const bool is_recent = entry.session.state_since >= since;
  // What its user has stopped is over, whatever it would have wanted.
  if (status == Status::stopped || status == Status::unknown)
    return has_worked ? std::optional{Section::finished} : std::nullopt;
  if (!is_recent && !has_worked && status != Status::recoverable && record.queued == 0)
    return std::nullopt;
  if (status != Status::completed || record.queued > 0)
    return Section::failed;
  return has_worked || record.provider.is_shell() ? std::optional{Section::finished} : std::nullopt;
}

} // namespace

Result<Time> parse_since(std::string_view text, Time now) {
  auto time = text.ends_with('Z') ? parse_time(text) : last_time_of_day(text, now);
  if (const auto day = parse_coming_time(fmt::format("{} 00:00", text), now);
      day && text.contains('-'))
    time = *day;
  // A bare number would be milliseconds, which nobody means here.
  if (const auto ago = parse_duration(text); ago && !parse_number<double>(text))
    time = now - *ago;
  if (!time)
    return fail(
        Code::invalid,
        "--since takes a time such as 12h, 22:00, 2026-01-31 or 2026-01-31T22:00:00Z, not '{}'",
        text);
  if (*time > now)
    return fail(Code::invalid, "--since {} is in the future", text);
  return *time;
}

std::vector<const BriefEntry*> arrange(std::vector<BriefEntry>& sessions, Time since) {
  struct Uses {
    int all = 0;
    int live = 0;
  };
  const auto from_here = [](const BriefEntry& entry, const std::string& name) {
    return entry.host.empty() ? name : entry.host + ':' + name;
  };
  std::unordered_map<std::string, Uses> uses;
  for (auto& entry : sessions) {
    entry.name = from_here(entry, entry.session.record.label());
    auto& counted = uses[entry.name];
    ++counted.all;
    counted.live += entry.session.record.is_live() ? 1 : 0;
  }
  std::vector<const BriefEntry*> told;
  for (auto& entry : sessions) {
    const auto section = section_of(entry, since);
    if (!section)
      continue;
    entry.section = *section;
    const auto& record = entry.session.record;
    if (const auto [all, live] = uses[entry.name]; (record.is_live() ? live : all) > 1)
      entry.name = from_here(entry, record.session_name);
    told.push_back(&entry);
  }
  std::ranges::stable_sort(told, {}, [](const BriefEntry* entry) {
    return std::pair{entry->section, entry->session.rank()};
  });
  return told;
}

} // namespace detach::cli
