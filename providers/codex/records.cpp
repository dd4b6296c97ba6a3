// What the records of a Codex rollout mean.
#include "providers/codex/codex.hpp"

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
  } else if (event == "turn_aborted") {
    turn.state = TurnState::interrupted;
    turn.changed_at = at;
  }
}

void fold_rollout(json::View record, Transcript& transcript) {
  const auto type = record["type"].text();
  const auto payload = record["payload"];
  if (type == "turn_context" && payload["model"].string())
    transcript.model = payload["model"].text();
  if (type != "event_msg")
    return;

  const auto event = payload["type"].text();
  const auto at = parse_time(record["timestamp"].text()).value_or(transcript.used_at);
  if (event == "task_started" || event == "turn_started") {
    transcript.begin_turn(payload["turn_id"].text(), at);
    fold_token_count(payload, transcript);
  } else if (event == "token_count") {
    fold_token_count(payload["info"], transcript);
  } else if (event == "thread_settings_applied") {
    transcript.used_at = at;
  } else if (!transcript.turns.empty()) {
    fold_turn_event(event, payload, at, transcript.turns.back());
  }
}

} // namespace

TranscriptReader::Fold Codex::transcript_fold() const {
  return fold_rollout;
}

} // namespace detach
