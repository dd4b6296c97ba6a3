// What was said and used in a Claude Code transcript.
#include "providers/history.hpp"

#include "core/base/encoding.hpp"
#include "core/base/json_values.hpp"
#include "core/base/text.hpp"
#include "providers/claude/messages.hpp"

namespace detach::history {
namespace {

/// projects/SLUG/ID/subagents/, and the folders of workflows in that.
constexpr int claude_folder_depth = 5;

/// Claude Code adds its own instructions to prompts and to the results of tools.
std::string without_reminders(std::string_view text) {
  constexpr std::string_view opening = "<system-reminder>";
  constexpr std::string_view closing = "</system-reminder>";
  std::string rest;
  while (true) {
    const auto start = text.find(opening);
    const auto end = text.find(closing, start);
    if (end == std::string_view::npos)
      return rest.append(text);
    rest += text.substr(0, start);
    text.remove_prefix(end + closing.size());
  }
}

void read_claude_user(json::View record, Time at, Sink& sink) {
  using namespace claude_messages;
  for (const auto block : record["message"]["content"].items())
    if (block["type"].text() == "tool_result")
      sink.said({SaidKind::tool_output, without_reminders(text_of(block)), at});
  const auto text = without_reminders(text_of(record["message"]));
  if (is_interruption(record, text)) {
    sink.said({SaidKind::notice, "Interrupted", at});
  } else if (const auto typed = typed_command(record, text)) {
    sink.said({SaidKind::prompt, *typed, at});
  } else if (record["promptSource"].text() == "system") {
    sink.said({SaidKind::notice, "It went on by itself", at});
  } else if (is_prompt(record, text)) {
    sink.said({SaidKind::prompt, without_paste_marks(text), at});
  } else if (text.starts_with("<bash-input>")) {
    sink.said(
        {SaidKind::tool_call, text_between(text, ">", "</bash-input>"), at, {}, "Your command"});
  } else if (text.starts_with("<bash-stdout>")) {
    sink.said({SaidKind::tool_output, text_between(text, ">", "</bash-stdout>"), at});
  }
}

void read_claude_assistant(json::View record, Time at, Sink& sink) {
  const auto message = record["message"];
  if (record["isApiErrorMessage"].is_true()) {
    sink.said({SaidKind::notice, claude_messages::text_of(message), at});
    return;
  }
  if (message["model"].text() == "<synthetic>")
    return;
  sink.said({SaidKind::reply, message["content"].text(), at});
  for (const auto block : message["content"].items()) {
    if (const auto type = block["type"].text(); type == "text") {
      sink.said({SaidKind::reply, block["text"].text(), at});
    } else if (type.ends_with("tool_use")) {
      const auto tool = block["name"].text();
      const auto input = block["input"];
      sink.said({SaidKind::tool_call,
                 argument_text(tool == "Bash" ? input["command"] : input),
                 at,
                 {},
                 tool});
    }
  }
}

/// Each block of a message has a record of its own, with the usage of the whole message.
void read_claude_usage(json::View record, Time at, Sink& sink) {
  const auto message = record["message"];
  const auto usage = message["usage"];
  const auto key = message["id"].string().value_or(record["uuid"].text());
  if (!usage.is_object() || key.empty() || message["model"].text() == "<synthetic>")
    return;
  sink.used({.key = std::string{key},
             .model = std::string{message["model"].text()},
             .at = at,
             .input = token_count(usage["input_tokens"]),
             .output = token_count(usage["output_tokens"]),
             .cache_read = token_count(usage["cache_read_input_tokens"]),
             .cache_write = token_count(usage["cache_creation_input_tokens"])});
}

/// The only trace of the requests for a title or a compaction. A resume or --fork-session goes on
/// counting under the same start time, but without what a crashed run had added. So each is kept.
void read_claude_totals(json::View record, Time at, Sink& sink) {
  for (const auto& [model, usage] : json::members_of(record["modelUsage"]))
    sink.used(
        {.key = fmt::format("total {} {} {}", at.time_since_epoch().count(),
                            record["startTime"].dump(), model),
         .model = std::string{model},
         .at = at,
         .input = token_count(usage["inputTokens"]),
         .output = token_count(usage["outputTokens"]),
         .cache_read = token_count(usage["cacheReadInputTokens"]),
         .cache_write = token_count(usage["cacheCreationInputTokens"]),
         .cost = record["hasUnknownModelCost"].is_true() ? std::nullopt : usage["costUSD"].number(),
         .is_running_total = true,
         .counted_from = Time{Duration{record["startTime"].integer().value_or(0)}}});
}

/// It tells of its plan's limit only when that is reached.
void read_claude_limit(json::View record, Time at, Sink& sink) {
  const auto quota = record["quotaLimits"];
  const auto reset = quota["resetsAt"].integer();
  if (reset && record["apiError"].text() == "usage_limit_reached")
    sink.reached({.name = std::string{quota["rateLimitType"].string().value_or("usage")},
                  .at = at,
                  .used_percent = 100,
                  .resets_at = time_of_seconds(*reset)});
}

/// Titles are written again and again, and the user's outranks the model's.
void read_claude_title(std::string_view title, bool is_users, Cursor& cursor, Sink& sink) {
  auto& notes = cursor.notes;
  if (is_users)
    notes["has_users_title"] = "yes";
  else if (notes.contains("has_users_title"))
    return;
  sink.said({SaidKind::title, title, {}, is_users ? "custom-title" : "ai-title"});
}

class ClaudeHistory final : public Reader {
public:
  std::vector<Source> list(const Path& home) const override {
    return transcripts_below(home, "projects", claude_folder_depth);
  }

  std::optional<Identity> identify(const Source& source) const override {
    const Words parts{source.path.begin(), source.path.end()};
    if (parts.size() < 3 || parts[0] != "projects")
      return std::nullopt;
    if (const auto id = source.path.stem().native(); parts.size() == 3 && is_uuid(id))
      return Identity{id};
    if (parts.size() > 4 && is_uuid(parts[2]) && parts[3] == "subagents")
      return Identity{parts[2], join(std::span{parts}.subspan(4), "/"), true};
    return std::nullopt;
  }

  void read_record(json::View record, Cursor& cursor, Sink& sink) const override {
    const auto type = record["type"].text();
    auto& last_time = cursor.notes["time"];
    if (const auto time = record["timestamp"].string())
      last_time = *time;
    const auto at = parse_time(last_time).value_or(Time{});
    if (type == "assistant") {
      read_claude_usage(record, at, sink);
      read_claude_limit(record, at, sink);
    }
    if (record["isSidechain"].is_true())
      return;
    // A record's own folder follows the `cd` of a tool.
    if (const auto moved = record["relocatedCwd"].string())
      sink.worked_in(*moved);
    else if (record["cwd"].string() && cursor.notes.emplace("has_folder", "yes").second)
      sink.worked_in(record["cwd"].text());

    if (type == "user")
      read_claude_user(record, at, sink);
    else if (type == "assistant")
      read_claude_assistant(record, at, sink);
    else if (type == "custom-title")
      read_claude_title(record["customTitle"].text(), true, cursor, sink);
    else if (type == "ai-title")
      read_claude_title(record["aiTitle"].text(), false, cursor, sink);
    else if (type == "cost-state")
      read_claude_totals(record, at, sink);
    else if (record["subtype"].text() == "compact_boundary")
      sink.said({SaidKind::notice, "Compacted", at});
    else if (const auto queued = record["attachment"]; queued["commandMode"].text() == "prompt")
      sink.said({SaidKind::prompt, claude_messages::text_of(queued, "prompt"), at});
  }
};

} // namespace
} // namespace detach::history

const detach::history::Reader& detach::claude_history() {
  static const history::ClaudeHistory reader;
  return reader;
}
