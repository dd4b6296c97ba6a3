// What the records of a Claude Code transcript mean.
#include "providers/claude/claude.hpp"
#include "providers/claude/messages.hpp"
#include "providers/claude/mode.hpp"

#include <algorithm>

namespace detach {
namespace {

using namespace claude_messages;

/// What --model takes for a model as /model shows it, such as "Opus 5.6 (1M context)".
std::string model_shown_as(std::string_view shown) {
  std::string family{shown.substr(0, shown.find(' '))};
  if (!is_listed("Opus Sonnet Haiku Fable", family))
    return shown.contains(' ') ? "" : family;
  family.front() = static_cast<char>(std::tolower(family.front()));
  return shown.contains("1M") ? family + "[1m]" : family;
}

/// /model and /effort leave no record but their output, and a resume does not heed that.
void fold_command_output(std::string_view text, Transcript& transcript) {
  auto& choices = transcript.model_choices;
  constexpr std::string_view typed = "typed_model";
  if (text.starts_with("<command-name>/model<")) {
    choices.set(typed, trim(text_between(text, "<command-args>", "</")));
  } else if (text.starts_with("<local-command-stdout>Set model to ")) {
    choices.set(choice::model, choices.has(typed) ? choices.get(typed)
                                                  : model_shown_as(text_between(text, "`", "`")));
    choices.set(typed, "");
  } else if (text.starts_with("<local-command-stdout>Set effort level to ")) {
    const auto level = text_between(text, "level to ", " ");
    choices.set(choice::effort, is_listed("low medium high xhigh max", level) ? level : "");
  }
}

/// The results of CronCreate, CronDelete, CronList and ScheduleWakeup, told apart by their shape.
void fold_schedule(json::View result, Time at, Transcript& transcript) {
  constexpr Duration usual_life = 30 * 24h;
  auto& scheduled = transcript.scheduled;
  const auto add = [&](json::View job) {
    const auto life = job["maxAgeMs"].integer().transform([](auto ms) { return Duration{ms}; });
    const auto once = job["recurring"].is_true() ? std::nullopt : job["nextFireAt"].integer();
    scheduled.insert_or_assign(std::string{job["id"].text()},
                               once ? Time{Duration{*once}}
                                    : at + std::clamp(life.value_or(usual_life), {}, usual_life));
  };
  if (const auto wake_at = result["scheduledFor"].integer()) {
    scheduled.insert_or_assign("", Time{Duration{*wake_at}});
  } else if (result["humanSchedule"].string()) {
    add(result);
  } else if (result["jobs"].is_array()) {
    std::erase_if(scheduled, [](const auto& entry) { return !entry.first.empty(); });
    std::ranges::for_each(result["jobs"].items(), add);
  } else if (const auto id = result["id"].text(); !id.empty()) {
    scheduled.erase(std::string{id});
  }
}

void fold_mode(json::View record, Transcript& transcript) {
  const auto mode = record["permissionMode"].string();
  if (!mode)
    return;
  // The mode is also written again and again by itself, which is news only if it differs.
  const auto* turn = transcript.last_turn();
  if (!record["uuid"].string() && transcript.permissions.get(claude_mode) == *mode)
    return;
  transcript.permissions.set(claude_mode, *mode);
  transcript.permissions_record = fmt::format("{}@{}", *mode, turn != nullptr ? turn->id : "");
}

void fold_user(json::View record, Time at, Transcript& transcript) {
  const auto text = text_of(record["message"]);
  if (record["promptSource"].is_null())
    fold_command_output(text, transcript);
  if (record["toolUseResult"].is_object())
    fold_schedule(record["toolUseResult"], at, transcript);
  if (is_interruption(record, text)) {
    if (!transcript.turns.empty()) {
      transcript.turns.back().state = TurnState::interrupted;
      transcript.turns.back().changed_at = at;
    }
  } else if (const auto typed = typed_command(record, text)) {
    transcript.begin_turn(record["uuid"].text(), at).prompt =
        cut_to_bytes(*typed, kept_prompt_bytes);
  } else if (is_prompt(record, text)) {
    auto& turn = transcript.begin_turn(record["uuid"].text(), at);
    turn.prompt = without_paste_marks(std::string{cut_to_bytes(text, kept_prompt_bytes)});
    turn.is_automatic = record["promptSource"].text() == "system";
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

/// A model that is chosen by a key rather than by /model shows only in the next request.
void fold_requested_model(json::View record, Transcript& transcript) {
  const auto requested = record["requestedModel"].string();
  // Plan mode and skills may use another model than the one that is chosen.
  if (!requested || transcript.permissions.get(claude_mode) == "plan" ||
      !record["attributionSkill"].is_null())
    return;
  auto& choices = transcript.model_choices;
  choices.set(claude_requested_model, *requested);
  if (choices.has(choice::model) && !names_claude_model(choices.get(choice::model), *requested))
    choices.set(choice::model, *requested);
}

void fold_error(json::View record, Turn& turn) {
  /// It goes on up to 75 s after a limit resets.
  constexpr Duration continuing_time = 5min;
  turn.state = TurnState::waiting;
  turn.error = text_of(record["message"]);
  const auto reset = record["quotaLimits"]["resetsAt"].integer();
  turn.is_limited = record["apiError"].text() == "usage_limit_reached";
  if (turn.is_limited && reset) {
    turn.limit_resets_at = time_of_seconds(*reset);
    turn.continues_by = *turn.limit_resets_at + continuing_time;
  }
  // A connection that fails has no status.
  const auto status = record["apiErrorStatus"].integer();
  turn.is_error_passing = status ? is_passing_status(*status)
                                 : is_listed("server_error unknown", record["error"].text());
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
    fold_error(record, turn);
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
  turn.continues_by.reset();
  turn.is_limited = turn.is_error_passing = false;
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
    fold_requested_model(record, transcript);
  } else if (type == "system") {
    fold_system(record, at, transcript);
  } else if (type == "custom-title") {
    transcript.title = record["customTitle"].text();
    transcript.title_is_users = true;
  } else if (type == "ai-title" && !transcript.title_is_users) {
    transcript.title = record["aiTitle"].text();
  }
  if (type == "user" || type == "assistant")
    fold_claude_calls(record["message"], transcript.open_calls);
  if (type == "user" || type == "permission-mode")
    fold_mode(record, transcript);
}

} // namespace

TranscriptReader::Fold Claude::transcript_fold() const {
  return fold;
}

} // namespace detach
