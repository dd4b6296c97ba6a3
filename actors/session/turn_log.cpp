#include "actors/session/turn_log.hpp"

#include "actors/runtime/retry.hpp"
#include "core/store/recaps.hpp"
#include "providers/replies.hpp"

namespace detach {
namespace {

/// How long a reply is waited for after the agent's word that its turn is over.
constexpr Duration reply_lag = 2s;
/// The same while a look is under way: then it is the supervisor that is late, and not the agent.
constexpr Duration look_lag = 30s;

Recap recap_of(const Turn& turn, Time typed_at) {
  Recap recap{.id = excerpt(turn.id, limits::name_bytes),
              .outcome = outcome_of(turn),
              .started_at = turn.started_at,
              .ended_at = turn.started_at,
              .prompt = excerpt(turn.prompt, Recaps::prompt_bytes),
              .typed_at = typed_at};
  // Nothing in an unfinished one moves, so that the middle of a turn costs no write.
  if (recap.outcome != TurnOutcome::unfinished) {
    recap.ended_at = turn.changed_at;
    recap.text = excerpt(turn.error ? *turn.error : turn.reply, Recaps::text_bytes);
  }
  return recap;
}

} // namespace

void TurnLog::open(Recaps stored) {
  if (recaps_.entries().empty())
    recaps_ = std::move(stored);
}

std::optional<Time> TurnLog::follow(const SessionFacts& facts, bool is_looking, Summary& summary) {
  if (const auto& conversation = facts.agent.conversation) {
    const std::tuple position{conversation->id, facts.agent.transcript.bytes,
                              facts.observed.typed_at};
    if (std::exchange(noted_, position) != position)
      note_turns(facts);
  }
  if (facts.memo.answered_at != answered_at_)
    answered_before_ = std::exchange(answered_at_, facts.memo.answered_at);
  summary.recaps = recaps_;
  const auto waited = abs(now() - answered_at_);
  const auto lag = is_looking && waited >= reply_lag ? look_lag : reply_lag;
  summary.awaits_reply =
      summary.record.state != State::working && waited < lag && awaits_reply(facts);
  return summary.awaits_reply ? std::optional{answered_at_ + lag} : std::nullopt;
}

void TurnLog::note_turns(const SessionFacts& facts) {
  // A conversation that was resumed or imported brings turns that were not this session's work.
  const auto oldest = std::max(facts.meta().created_at, now() - Recaps::life);
  std::string lines;
  for (const auto& turn : facts.agent.transcript.turns) {
    const bool is_blank = turn.prompt.empty() && turn.state == TurnState::working;
    if (is_blank || turn.changed_at < oldest)
      continue;
    if (const auto* entry = recaps_.note(recap_of(turn, facts.observed.typed_at)))
      lines += entry->line + '\n';
  }
  if (!lines.empty())
    save(std::move(lines));
}

bool TurnLog::awaits_reply(const SessionFacts& facts) const {
  const auto& memo = facts.memo;
  if (!facts.meta().conversation || !facts.is_running() || memo.answered_at == Time{} ||
      memo.answered_at < memo.work_began_at || memo.conversation_since > memo.answered_at)
    return false;
  const auto* turn = facts.agent.transcript.last_turn();
  if (turn == nullptr)
    return true;
  const auto outcome = outcome_of(*turn);
  if (outcome == TurnOutcome::unfinished)
    return turn->started_at <= memo.answered_at;
  // The last that it shows may be the turn before.
  const auto run_began = facts.stored.run.value_or(Run{}).started_at;
  return turn->changed_at < memo.work_began_at &&
         (outcome == TurnOutcome::interrupted ||
          turn->started_at <= std::max(answered_before_, run_began));
}

void TurnLog::save(std::string lines) {
  retry_.reset();
  // After a failure it is not known which lines the file lacks, so all are written.
  if (failures_ > 0)
    lines.clear();
  scope_.offload(order_, std::bind_front(save_recaps, folder_, recaps_, lines),
                 [this, is_whole = lines.empty()](const Result<>& saved) {
                   if (!saved)
                     retry_ = scope_.after(retry_pause(++failures_), [this] { save({}); });
                   else if (is_whole)
                     failures_ = 0;
                 });
}

} // namespace detach
