// What was said and used in a Codex rollout.
#include "providers/history.hpp"

#include "core/store/stored_file.hpp"
#include "providers/codex/rollout.hpp"

#include <algorithm>

namespace detach::history {
namespace {

/// A string, or parts of which some are text.
std::string text_in_parts(json::View content) {
  std::string text{content.text()};
  for (const auto part : content.items())
    text += part["text"].text();
  return text;
}

/// Codex puts the status of a command before its output.
std::string_view without_status(std::string_view output) {
  constexpr std::string_view heading = "\nOutput:\n";
  const auto start = output.find(heading);
  const bool has_status = output.starts_with("Chunk ID:") || output.starts_with("Exit code:");
  return has_status && start != std::string_view::npos ? output.substr(start + heading.size())
                                                       : output;
}

void read_codex_tool(json::View item, Time at, Sink& sink) {
  const auto type = item["type"].text();
  if (type.ends_with("_call_output")) {
    sink.said({SaidKind::tool_output, without_status(text_in_parts(item["output"])), at});
  } else if (type.ends_with("_call")) {
    json::Parser parser;
    auto arguments = item["input"].is_null() ? item["action"] : item["input"];
    if (const auto written = item["arguments"].string())
      arguments = parser.parse(*written).value_or(item["arguments"]);
    for (const auto* command : {"cmd", "command"})
      if (!arguments[command].is_null())
        arguments = arguments[command];
    sink.said({SaidKind::tool_call,
               argument_text(arguments),
               at,
               {},
               item["name"].string().value_or(type)});
  }
}

/// Codex counts the cached tokens among those of the input.
Usage codex_usage(std::string key, std::string_view model, Time at, json::View counts) {
  const auto read = token_count(counts["cached_input_tokens"]);
  const auto written = token_count(counts["cache_write_input_tokens"]);
  return {.key = std::move(key),
          .model = std::string{model},
          .at = at,
          .input = std::max<std::int64_t>(token_count(counts["input_tokens"]) - read - written, 0),
          .output = token_count(counts["output_tokens"]),
          .cache_read = read,
          .cache_write = written};
}

/// Older releases have no record for each request, only this event. It is repeated with the same
/// running total whenever the limits change.
void read_codex_count(json::View info, Time at, Cursor& cursor, Sink& sink) {
  auto& notes = cursor.notes;
  const auto last = info["last_token_usage"];
  if (notes.contains("has_usage_records") || !last.is_object())
    return;
  const auto total = info["total_token_usage"];
  const auto reading = total.is_object() ? total.dump() : std::to_string(cursor.offset);
  if (std::exchange(notes["total"], reading) != reading)
    sink.used(codex_usage(notes["turn"] + reading, notes["model"], at, last));
}

void read_codex_limits(json::View windows, Time at, Sink& sink) {
  for (const auto* name : {"primary", "secondary"}) {
    const auto window = windows[name];
    const auto used = window["used_percent"].number();
    if (!used)
      continue;
    PlanLimit limit{name, at, *used};
    if (const auto minutes = window["window_minutes"].integer())
      limit.window = std::chrono::minutes{static_cast<std::uint32_t>(*minutes)};
    if (const auto reset = window["resets_at"].integer())
      limit.resets_at = time_of_seconds(*reset);
    sink.reached(limit);
  }
}

/// Messages are taken from events, since the model's items also hold its instructions.
void read_codex_event(json::View payload, Time at, Cursor& cursor, Sink& sink) {
  const auto event = payload["type"].text();
  const auto item = event == "item_completed" ? payload["item"] : json::View{};
  if (item["type"].text() == "UserMessage") {
    sink.said({SaidKind::prompt, text_in_parts(item["content"]), at});
  } else if (item["type"].text() == "AgentMessage") {
    sink.said({SaidKind::reply, text_in_parts(item["content"]), at});
  } else if (item["type"].text() == "Plan") {
    sink.said({SaidKind::reply, item["text"].text(), at});
  } else if (event == "user_message" || event == "agent_message") {
    sink.said({event == "user_message" ? SaidKind::prompt : SaidKind::reply,
               payload["message"].text(), at});
  } else if (event == "task_started" && payload["turn_id"].string()) {
    cursor.notes["turn"] = payload["turn_id"].text();
  } else if (event == "task_complete") {
    sink.said({SaidKind::notice, payload["error"]["message"].text(), at});
  } else if (event == "turn_aborted") {
    sink.said({SaidKind::notice, "Interrupted", at});
  } else if (event == "token_count") {
    read_codex_count(payload["info"], at, cursor, sink);
    read_codex_limits(payload["rate_limits"], at, sink);
  }
}

void read_codex_head(json::View head, Time at, Cursor& cursor, Sink& sink) {
  // An older release copies the history into a fork, with its first record.
  if (!cursor.notes.contains("turn"))
    sink.worked_in(head["cwd"].text());
  cursor.notes["turn"] = head["id"].text();
  const auto base = head["history_base"]["thread_id"].string();
  if (!base)
    return;
  cursor.notes["has_usage_records"] = "yes";
  const auto parent = head["forked_from_id"].string();
  sink.said({SaidKind::notice,
             parent ? fmt::format("Forked from {}", *parent) : "Went back to an earlier prompt",
             at});
}

class CodexHistory final : public Reader {
public:
  std::vector<Source> list(const Path& home) const override {
    auto sources = transcripts_below(home, "sessions", 3);
    std::ranges::move(transcripts_below(home, "archived_sessions", 0), std::back_inserter(sources));
    return sources;
  }

  std::optional<Identity> identify(const Source& source) const override {
    const auto head = is_rollout(source.path) ? read_rollout_head(source.content) : std::nullopt;
    if (!head)
      return std::nullopt;
    return Identity{head->root.value_or(head->id), source.path.filename(), head->root.has_value()};
  }

  void read_record(json::View record, Cursor& cursor, Sink& sink) const override {
    const auto type = record["type"].text();
    const auto payload = record["payload"];
    const auto at = parse_time(record["timestamp"].text()).value_or(Time{});
    if (type == "event_msg") {
      read_codex_event(payload, at, cursor, sink);
    } else if (type == "response_item") {
      read_codex_tool(payload, at, sink);
    } else if (type == "token_usage_record" && !payload["response_id"].text().empty()) {
      cursor.notes["has_usage_records"] = "yes";
      sink.used(codex_usage(std::string{payload["response_id"].text()},
                            payload["model"].string().value_or(cursor.notes["model"]), at,
                            payload["usage"]));
    } else if (type == "turn_context") {
      cursor.notes["model"] = payload["model"].text();
    } else if (type == "session_meta") {
      read_codex_head(payload, at, cursor, sink);
    } else if (type == "compacted") {
      sink.said({SaidKind::notice, "Compacted", at});
    }
  }

  std::map<std::string, std::string> titles(const Path& home) const override {
    std::map<std::string, std::string> found;
    json::Parser parser;
    best_effort(read_stored_lines(home / "session_index.jsonl", [&](std::string_view line) {
      const auto record = parser.parse(line).value_or(json::View{});
      if (const auto name = record["thread_name"].string())
        found[std::string{record["id"].text()}] = *name;
      return true;
    }));
    return found;
  }
};

} // namespace
} // namespace detach::history

const detach::history::Reader& detach::codex_history() {
  static const history::CodexHistory reader;
  return reader;
}
