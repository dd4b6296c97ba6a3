// What the records of a Claude Code transcript mean.
#include "providers/claude/claude.hpp"

namespace detach {
namespace {

/// A message's content is a string, or blocks of which some are text.
std::string text_of(json::View message) {
  std::string text{message["content"].text()};
  for (const auto block : message["content"].items())
    if (block["type"].text() == "text")
      text += block["text"].text();
  return text;
}

bool is_prompt(json::View record, std::string_view text) {
  if (!record["promptSource"].is_null())
    return true;
  // Older releases do not mark prompts, so there a prompt is what is nothing else.
  return !text.empty() && !record["isMeta"].is_true() && !record["isCompactSummary"].is_true() &&
         record["rowSource"].is_null() && !text.starts_with("<command-") &&
         !text.starts_with("<local-command-") && !text.starts_with("<bash-");
}

void fold_user(json::View record, Time at, Transcript& transcript) {
  const auto text = text_of(record["message"]);
  if (text.starts_with("[Request interrupted by user") && record["promptSource"].is_null()) {
    if (!transcript.turns.empty()) {
      transcript.turns.back().state = TurnState::interrupted;
      transcript.turns.back().changed_at = at;
    }
  } else if (is_prompt(record, text)) {
    transcript.begin_turn(record["uuid"].text(), at).prompt = cut_to_bytes(text, kept_prompt_bytes);
  }
}

void fold_usage(json::View message, Transcript& transcript) {
  if (const auto model = message["model"].string())
    transcript.model = *model;
  if (!message["usage"].is_object())
    return;
  std::int64_t used = 0;
  for (const auto* part :
       {"input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"})
    used += static_cast<std::int32_t>(message["usage"][part].integer().value_or(0));
  transcript.context_used_tokens = used;
}

void fold_assistant(json::View record, Time at, Transcript& transcript) {
  const auto message = record["message"];
  const bool is_error = record["isApiErrorMessage"].is_true();
  if (message["model"].text() != "<synthetic>")
    fold_usage(message, transcript);
  else if (!is_error)
    return;
  if (transcript.turns.empty())
    return;

  auto& turn = transcript.turns.back();
  turn.changed_at = at;
  if (is_error) {
    turn.state = TurnState::waiting;
    turn.error = text_of(message);
    return;
  }
  // One message is stored as a record for each of its blocks.
  if (const auto id = message["id"].text(); id != transcript.reply_message || id.empty()) {
    transcript.reply_message = id;
    turn.reply.clear();
  }
  const auto text = text_of(message);
  turn.reply += turn.reply.empty() || text.empty() ? text : "\n\n" + text;
  turn.reply_is_final = message["stop_reason"].text() == "end_turn" && !turn.reply.empty();
  turn.state = TurnState::working;
  turn.error.reset();
}

void fold_system(json::View record, Time at, Transcript& transcript) {
  const auto subtype = record["subtype"].text();
  if (subtype == "compact_boundary")
    transcript.context_used_tokens = record["compactMetadata"]["postTokens"].integer();
  if (subtype != "turn_duration" || transcript.turns.empty())
    return;
  auto& turn = transcript.turns.back();
  turn.background = static_cast<int>(record["pendingBackgroundAgentCount"].integer().value_or(0));
  if (turn.state != TurnState::working)
    return;
  turn.state = TurnState::waiting;
  if (!turn.reply_is_final)
    turn.changed_at = at;
}

void fold(json::View record, Transcript& transcript) {
  if (record["isSidechain"].is_true())
    return;
  const auto type = record["type"].text();
  const auto at = parse_time(record["timestamp"].text()).value_or(transcript.used_at);
  if (type == "user") {
    fold_user(record, at, transcript);
  } else if (type == "assistant") {
    fold_assistant(record, at, transcript);
  } else if (type == "system") {
    fold_system(record, at, transcript);
  } else if (type == "custom-title") {
    transcript.title = record["customTitle"].text();
    transcript.title_is_users = true;
  } else if (type == "ai-title" && !transcript.title_is_users) {
    transcript.title = record["aiTitle"].text();
  }
}

} // namespace

TranscriptReader::Fold Claude::transcript_fold() const {
  return fold;
}

} // namespace detach
