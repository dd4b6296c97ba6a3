// The brief: which sessions are in it, in what order, and how it reads. Pure.
#pragma once

#include "cli/views.hpp"
#include "core/protocol/reading_requests.hpp"
#include "core/protocol/usage_request.hpp"

namespace detach::cli {

/// The most urgent first.
enum class Section : std::uint8_t { question, failed, limited, finished, working };
constexpr auto names(Section) {
  return spelled("question", "failed", "limited", "finished", "working");
}

/// The strings of a `Recap`, as JSON.
struct TurnJson {
  std::string id;
  std::string prompt;
  std::string text;
};

struct BriefEntry {
  protocol::Listing session;
  protocol::BriefItem work;
  /// Empty for the command's own machine.
  std::string host;
  /// For --json, the record and each of `work.turns` as they came.
  std::string record_json;
  std::vector<TurnJson> turns_json;
  Section section = Section::working;
  /// What to type for it.
  std::string name;
};

struct HostFailure {
  std::string host;
  std::string error;

  static void fields(auto& self, auto&& field) {
    field("host", self.host);
    field("error", self.error);
  }
};

struct Brief {
  Time since;
  std::vector<const BriefEntry*> entries;
  std::vector<HostFailure> failures;
};

/// A time before `now`: "12h" ago, the last "22:00" here, the start of "2026-01-31" here, or
/// "2026-01-31T22:00:00Z".
Result<Time> parse_since(std::string_view text, Time now);
/// Gives each session its section and name, and returns those with something to tell, in order.
std::vector<const BriefEntry*> arrange(std::vector<BriefEntry>& sessions, Time since);

// page.cpp
std::string brief_page(const Brief& brief, const ViewStyle& style);
/// What follows the page; "" if nothing was used.
std::string brief_tokens(const Result<protocol::UsageTotals>& usage, const ViewStyle& style);
// document.cpp
/// The document is this and then `brief_json_end`.
std::string brief_json(const Brief& brief);
std::string brief_json_end(const Result<protocol::UsageTotals>& usage);

} // namespace detach::cli
