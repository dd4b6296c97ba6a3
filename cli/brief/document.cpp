// The brief for scripts (docs/morning.md).
#include "cli/brief/brief.hpp"
#include "cli/usage/usage.hpp"
#include "core/base/json_fields.hpp"

#include <algorithm>

namespace detach::cli {
namespace {

// What the supervisor has sent is passed on as text, which keeps the keys of a later release and is
// far quicker than encoding it again.

std::string turn_json(const Recap& turn, const TurnJson& strings) {
  const auto only_if = [](bool is_known, std::string_view json) {
    return is_known ? json : "null";
  };
  const bool has_ended = turn.outcome != TurnOutcome::unfinished;
  const bool has_failed =
      turn.outcome == TurnOutcome::failed || turn.outcome == TurnOutcome::limited;
  return fmt::format(
      R"({{"agent_turn_id":{},"duration_ms":{},"ended_at":{},"error":{},"outcome":"{}",)"
      R"("prompt":{},"reply":{},"started_at":"{}"}})",
      strings.id, only_if(has_ended, std::to_string((turn.ended_at - turn.started_at).count())),
      only_if(has_ended, '"' + format_time(turn.ended_at) + '"'), only_if(has_failed, strings.text),
      name_of(turn.outcome), strings.prompt,
      only_if(turn.outcome == TurnOutcome::answered, strings.text), format_time(turn.started_at));
}

std::string session_json(const BriefEntry& entry) {
  Words turns;
  std::ranges::transform(entry.work.turns, entry.turns_json, std::back_inserter(turns), turn_json);
  return printable_json(fmt::format(R"({{"section":"{}","record":{},"turns":[{}],"queue":{}}})",
                                    name_of(entry.section), entry.record_json, join(turns, ","),
                                    json::dump(entry.work.queue)));
}

} // namespace

std::string brief_json(const Brief& brief) {
  auto document =
      fmt::format(R"({{"schema":1,"since":"{}","sessions":[)", format_time(brief.since));
  for (const auto* entry : brief.entries)
    document.append(entry == brief.entries.front() ? "" : ",").append(session_json(*entry));
  return document.append(R"(],"unreachable":)").append(printable_json(json::dump(brief.failures)));
}

std::string brief_json_end(const Result<protocol::UsageTotals>& usage) {
  return fmt::format(R"(,"usage":{}}})", usage ? spent_json(usage->total) : "null");
}

} // namespace detach::cli
