// What the records of a Codex rollout mean.
#include "providers/codex/codex.hpp"
#include "providers/codex/policy.hpp"

#include <algorithm>

namespace detach {
namespace {

void fold_token_count(json::View info, Transcript& transcript) {
  const auto usage = info["last_token_usage"];
  const auto tokens = [&](std::string_view part) -> std::int64_t {
    return static_cast<std::int32_t>(usage[part].integer().value_or(0));
  };
  if (usage.is_object())
    transcript.context_used_tokens = tokens("input_tokens") + tokens("output_tokens");
  if (const auto window = info["model_context_window"].integer())
    transcript.context_window = window;
}

/// `cause` is a word, or an object whose one key is that word.
bool is_passing_cause(json::View cause) {
  constexpr auto failed_connections =
      spelled("http_connection_failed", "response_stream_connection_failed",
              "response_stream_disconnected", "response_too_many_failed_attempts");
  return is_listed("server_overloaded internal_server_error", cause.text()) ||
         std::ranges::any_of(failed_connections, [&](std::string_view word) {
           const auto status = cause[word]["http_status_code"].integer();
           return cause[word].is_object() && (!status || is_passing_status(*status));
         });
}

/// Work can go on once each window that is used up has reset.
void fold_rate_limits(json::View windows, Turn& turn) {
  std::optional<Time> latest;
  for (const auto* name : {"primary", "secondary"})
    if (const auto reset = windows[name]["resets_at"].integer();
        reset && (!latest || windows[name]["used_percent"].number() >= 100))
      latest = std::max(latest.value_or(Time{}), time_of_seconds(*reset));
  turn.limit_resets_at = latest ? latest : turn.limit_resets_at;
}

void fold_turn_event(std::string_view event, json::View payload, Time at, Turn& turn) {
  if (event == "item_completed" && payload["item"]["type"].text() == "UserMessage") {
    for (const auto part : payload["item"]["content"].items())
      if (turn.prompt.empty())
        turn.prompt = cut_to_bytes(part["text"].text(), kept_prompt_bytes);
  } else if (event == "task_complete" || event == "turn_complete") {
    turn.state = TurnState::waiting;
    turn.changed_at = at;
    turn.reply = payload["last_agent_message"].text();
    if (const auto error = payload["error"]["message"].string())
      turn.error = *error;
    const auto cause = payload["error"]["codex_error_info"];
    turn.is_limited = cause.text() == "usage_limit_exceeded";
    turn.is_error_passing = is_passing_cause(cause);
  } else if (event == "turn_aborted") {
    turn.state = TurnState::interrupted;
    turn.changed_at = at;
  }
}

/// Which of the three sandboxes a record's permissions come closest to; "" for any other.
std::string_view sandbox_in(json::View settings) {
  const auto profile = settings["permission_profile"];
  if (profile["type"].text() == "disabled")
    return codex_policy::full_access;
  if (profile["type"].text() != "managed") {
    const auto named = settings["sandbox_policy"]["type"].text();
    return is_listed(codex_policy::sandboxes, named) ? named : "";
  }
  const auto files = profile["file_system"];
  const auto writes = [](json::View entry) { return entry["access"].text() == "write"; };
  return files["type"].text() == "unrestricted" ||
                 std::ranges::any_of(files["entries"].items(), writes)
             ? codex_policy::workspace_write
             : codex_policy::read_only;
}

/// `settings` are those of a turn, or of the thread from now on.
void fold_settings(json::View record, json::View settings, Transcript& transcript) {
  const auto approval = settings["approval_policy"];
  if (approval.is_null())
    return;
  auto& policy = transcript.permissions;
  policy.set(codex_policy::approval, approval.string().value_or("granular"));
  policy.set(codex_policy::reviewer, settings["approvals_reviewer"].text());
  policy.set(codex_policy::sandbox, sandbox_in(settings));
  policy.set(codex_policy::profile, settings["active_permission_profile"]["id"].text());
  if (const auto mode = settings["collaboration_mode"]["mode"].string())
    policy.set(codex_policy::plan, mode == "plan" ? "yes" : "");
  transcript.permissions_record =
      fmt::format("{}@{}", record["ordinal"].integer().value_or(0), record["timestamp"].text());
  transcript.model_choices.set(choice::model, settings["model"].text());
  if (record["type"].text() == "event_msg")
    transcript.model_choices.set(choice::effort, settings["reasoning_effort"].text());
}

void fold_rollout(json::View record, Transcript& transcript) {
  const auto type = record["type"].text();
  const auto payload = record["payload"];
  if (type == "turn_context" && payload["model"].string())
    transcript.model = payload["model"].text();
  if (type == "turn_context")
    fold_settings(record, payload, transcript);
  if (type == "response_item")
    fold_codex_calls(payload, transcript.open_calls);
  if (type != "event_msg")
    return;

  const auto event = payload["type"].text();
  const auto at = parse_time(record["timestamp"].text()).value_or(transcript.used_at);
  if (event == "task_started" || event == "turn_started") {
    transcript.begin_turn(payload["turn_id"].text(), at);
    fold_token_count(payload, transcript);
  } else if (event == "token_count") {
    fold_token_count(payload["info"], transcript);
    if (!transcript.turns.empty())
      fold_rate_limits(payload["rate_limits"], transcript.turns.back());
  } else if (event == "thread_settings_applied") {
    transcript.used_at = at;
    fold_settings(record, payload["thread_settings"], transcript);
  } else if (!transcript.turns.empty()) {
    fold_turn_event(event, payload, at, transcript.turns.back());
  }
}

} // namespace

TranscriptReader::Fold Codex::transcript_fold() const {
  return fold_rollout;
}

} // namespace detach
