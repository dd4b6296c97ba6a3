#include "actors/prompts/queue_plan.hpp"

#include "actors/prompts/ask.hpp"
#include "providers/catalog.hpp"

#include <algorithm>

namespace detach::queueing {
namespace {

/// For one prompt, whatever the causes, so that nothing is sent in a loop.
constexpr int most_continuations = 4;
constexpr int retry_growth = 4;
/// The API's clock is not ours.
constexpr Duration reset_margin = 2s;
/// After a refusal that names a reset which has already passed.
constexpr Duration stale_reset_pause = 1min;
constexpr Duration enter_pause = 2s;
constexpr int most_extra_enters = 4;
/// How long an agent at rest may take to record a prompt, or the end of a turn.
constexpr Duration recording_time = 20s;
constexpr Duration lagging_time = 5s;
constexpr Duration starting_time = 1min;

Wait briefly(std::string reason, std::optional<Time> until = {}) {
  return {.reason = std::move(reason), .until = until, .is_brief = true};
}

Wait until_due(std::string_view what, Time time) {
  return {fmt::format("{} at {}", what, format_local_time(time)), time, true};
}

Store paused_for(Queue queue, std::string_view reason, const SessionFacts& facts) {
  return {pause_for(std::move(queue), reason, facts)};
}

/// The turn's outcome already asks for its user, or was their own doing.
Store paused_by_turn(Queue queue, std::string_view reason, const SessionFacts& facts) {
  queue = pause_for(std::move(queue), reason, facts);
  queue.is_at_fault = false;
  return {std::move(queue)};
}

/// An agent that is coming up shows its process, its conversation and its transcript one by one.
/// Until the last, a prompt that is not seen is no evidence of one that is not there.
bool is_transcript_read(const SessionFacts& facts) {
  const auto& agent = facts.agent;
  return agent.process && agent.conversation &&
         (!agent.conversation->transcript || agent.transcript.bytes > 0);
}

/// Brief, since the session learns of that end before the queue does, and would otherwise call its
/// user to an answer that the next prompt is about to follow.
Wait await_turn() {
  return briefly("its turn to end");
}

Wait await_agent(const Situation& situation) {
  const auto& run = situation.facts.stored.run;
  if (run && situation.now < run->started_at + starting_time)
    return briefly("its agent to come up", run->started_at + starting_time);
  return {"its agent to show a conversation"};
}

const Turn* find_by_id(const Transcript& transcript, const std::string& id) {
  const auto turn = std::ranges::find(transcript.turns, id, &Turn::id);
  return turn != transcript.turns.end() ? &*turn : nullptr;
}

/// The turns since `sending` was stored. Nothing if the transcript no longer shows that place.
std::optional<std::vector<const Turn*>> turns_since(const Sending& sending,
                                                    const SessionFacts& facts) {
  const auto& turns = facts.agent.transcript.turns;
  const auto& conversation = facts.agent.conversation;
  const bool is_same = conversation && conversation->id == sending.conversation;
  // A conversation that never got a prompt is not resumed, but begun afresh.
  if (sending.after_turn.empty() ? turns.size() == kept_turns : !is_same)
    return std::nullopt;
  std::vector<const Turn*> since;
  since.reserve(turns.size());
  for (const auto& turn : turns)
    since.push_back(&turn);
  if (sending.after_turn.empty())
    return since;
  const auto place = std::ranges::find(since, sending.after_turn, &Turn::id);
  return place != since.end() ? std::optional{std::vector(place + 1, since.end())} : std::nullopt;
}

Store taken_as(Queue queue, const Turn& turn) {
  auto own = queue.turn.value_or(OwnTurn{});
  if (auto& prompt = queue.sending->prompt)
    own = {.prompt = std::move(prompt)};
  else
    ++own.continuations;
  own.id = turn.id;
  own.began_at = turn.started_at;
  own.is_asked_for = false;
  queue.turn = std::move(own);
  queue.sending.reset();
  return {std::move(queue)};
}

Store undecidable(const Queue& queue, const SessionFacts& facts) {
  const auto& prompt = queue.sending->prompt;
  return paused_for(queue,
                    prompt ? fmt::format("whether the agent took prompt {} is not known; remove "
                                         "it if it did",
                                         prompt->id)
                           : "whether the agent took the prompt to continue is not known",
                    facts);
}

/// The run in which it was typed is over, and the transcript does not have it.
Store after_lost_run(const Queue& queue, const std::vector<const Turn*>& since) {
  auto next = unsend(queue);
  // The agent may have opened a turn for it, and died before it recorded the words.
  if (since.size() == 1 && since.front()->prompt.empty()) {
    next.excused_turn = since.front()->id;
    if (next.turn && !queue.sending->prompt)
      next.turn = OwnTurn{since.front()->id, since.front()->started_at, next.turn->prompt,
                          next.turn->continuations, true};
  }
  return {std::move(next)};
}

/// The word that begins the text, if the agent has said that it has no such command.
std::optional<std::string_view> unknown_command(const Sending& sending, const SessionFacts& facts) {
  const auto* agent = find_agent(facts.agent.program);
  const auto word =
      std::string_view{sending.opening}.substr(0, sending.opening.find_first_of(" \n"));
  if (agent == nullptr || !word.starts_with('/'))
    return std::nullopt;
  const auto complaint = fmt::format("{}{}", agent->unknown_command, word);
  const bool is_shown = std::ranges::any_of(facts.observed.screen, [&](const std::string& row) {
    const auto plain = strip_styles(row) + ' ';
    const auto place = plain.find(complaint);
    return place != std::string::npos &&
           std::string_view{" '."}.contains(plain[place + complaint.size()]);
  });
  return is_shown ? std::optional{word} : std::nullopt;
}

/// The run in which it was typed goes on, and the transcript does not have it yet.
Step await_taking(const Queue& queue, const Situation& situation) {
  const auto& [facts, activity] = std::tie(situation.facts, situation.activity);
  const auto& observed = facts.observed;
  const auto& sending = *queue.sending;
  if (!situation.is_fresh)
    return Look{};
  if (!observed.may_have_prompted_since(sending.at))
    return Store{unsend(queue)};
  if (dialog_kind(facts, activity))
    return Wait{"an answer to its question"};
  if (!is_at_rest(facts, activity))
    return briefly("the agent to take a prompt");
  const auto quiet_since = std::max(observed.input_at, facts.memo.state_since);
  if (situation.now < quiet_since + enter_pause)
    return briefly("the agent to take a prompt", quiet_since + enter_pause);
  if (const auto word = unknown_command(sending, facts))
    return paused_for(queue,
                      fmt::format("its agent has no command {}; remove that prompt{}, and queue it "
                                  "with a word before the slash",
                                  *word, situation.draft == "" ? "" : " and clear the input box"),
                      facts);
  // An agent that read the text and its Enter together may have taken that for a line break.
  if (!situation.draft.value_or("").empty() && observed.typed_at < sending.at &&
      facts.memo.work_began_at < sending.at && situation.enters < most_extra_enters &&
      may_press_enter_again(facts))
    return PressEnter{};
  // Most of an agent's own commands, such as /compact, start no turn.
  if (sending.opening.starts_with('/') && situation.draft == "") {
    auto next = queue;
    next.sending.reset();
    return Store{std::move(next)};
  }
  if (situation.now < quiet_since + recording_time)
    return briefly("the agent to take a prompt", quiet_since + recording_time);
  return undecidable(queue, facts);
}

/// Whether it arrived, the transcript decides.
Step settle_sending(const Queue& queue, const Situation& situation) {
  const auto& facts = situation.facts;
  const auto& sending = *queue.sending;
  const auto since = turns_since(sending, facts);
  for (const auto* turn : since.value_or(std::vector<const Turn*>{}))
    if (is_turn_of(*turn, sending.opening))
      return taken_as(queue, *turn);
  if (facts.is_parked())
    return Wake{};
  if (!facts.is_running())
    return Wait{"the session to be resumed"};
  // A shell that is restored does not start its agent again.
  if (facts.meta().provider.is_shell() && sending.run_token != facts.meta().run_token)
    return undecidable(queue, facts);
  if (!is_transcript_read(facts))
    return await_agent(situation);
  if (sending.run_token == facts.meta().run_token)
    return await_taking(queue, situation);
  if (!since || sending.opening.starts_with('/'))
    return undecidable(queue, facts);
  return after_lost_run(queue, *since);
}

/// Lets go of the queue's own turn once that is over, or follows it into the agent's next.
std::optional<Step> follow_own_turn(Queue queue, const SessionFacts& facts, const LastTurn& last) {
  auto& own = *queue.turn;
  const auto& transcript = facts.agent.transcript;
  const auto* latest = transcript.last_turn();
  if (last.id == own.id) {
    if (own.is_asked_for || last.end != TurnEnd::answered)
      return std::nullopt;
  } else if (const auto* turn = find_by_id(transcript, own.id); turn != nullptr && turn != latest) {
    // Another turn has come between, whose good end must not pass for this one's.
    if (turn->error && !turn->is_limited && !own.is_asked_for)
      return paused_for(std::move(queue), "a queued turn failed: " + *turn->error, facts);
    if (latest->is_automatic) {
      own = {latest->id, latest->started_at, std::move(own.prompt), own.continuations};
      return Store{std::move(queue)};
    }
  } else if (last.at <= own.began_at) {
    return briefly("its turn to end");
  }
  queue.turn.reset();
  return Store{std::move(queue)};
}

/// A power cut can take the end of a transcript, which no agent syncs.
bool has_lost_own_turn(const Queue& queue, const SessionFacts& facts) {
  const auto& transcript = facts.agent.transcript;
  const auto* latest = transcript.last_turn();
  return queue.turn && queue.turn->prompt && is_transcript_read(facts) && facts.is_running() &&
         facts.stored.run && queue.turn->began_at < facts.stored.run->started_at &&
         find_by_id(transcript, queue.turn->id) == nullptr &&
         (latest == nullptr || latest->started_at < queue.turn->began_at);
}

Send continuation(std::string_view cause) {
  return {fmt::format("Your last turn was cut short{}. Continue the task that you were working on, "
                      "and do not repeat work that is already done.",
                      cause),
          true};
}

Step after_limit(const Queue& queue, const Situation& situation, const LastTurn& last) {
  const auto& facts = situation.facts;
  const bool is_asked_for =
      (queue.turn && queue.turn->is_asked_for) || queue.excused_turn == last.id;
  if (!last.limited_until && !is_asked_for)
    return paused_by_turn(queue, "it is at a usage limit whose reset is not known", facts);
  if (is_wait_cancelled(facts, situation.now) && !is_asked_for)
    return paused_by_turn(queue, "the wait for its usage limit was cancelled", facts);
  auto due_at = last.limited_until.value_or(Time{}) + reset_margin;
  if (last.limited_until && *last.limited_until <= last.at && !is_asked_for)
    due_at = last.at + stale_reset_pause;
  if (situation.now < due_at)
    return until_due("its usage limit to reset", due_at);
  // Until then, a prompt of ours would have the turn continued twice.
  if (const auto* turn = current_turn(facts); turn != nullptr && facts.is_running() &&
                                              facts.agent.waits_for_reset &&
                                              turn->continues_by > situation.now)
    return Wait{"the agent to go on by itself", turn->continues_by, true};
  return continuation(" by a usage limit, which has now reset");
}

Step after_error(const Queue& queue, const Situation& situation, const LastTurn& last) {
  if (!queue.turn || !last.is_error_passing)
    return paused_by_turn(queue, "its turn failed: " + last.error.value_or("no reason was given"),
                          situation.facts);
  auto pause = situation.retry_pause;
  for (int tries = 0; tries < queue.turn->continuations; ++tries)
    pause *= retry_growth;
  if (situation.now < last.at + pause)
    return until_due("another try", last.at + pause);
  return continuation(" by an API error");
}

/// What the last turn calls for; nothing if the next prompt may follow it.
std::optional<Step> after_turn(const Queue& queue, const Situation& situation,
                               const LastTurn& last) {
  const auto& facts = situation.facts;
  const bool is_asked_for = queue.turn && queue.turn->is_asked_for;
  if (last.end == TurnEnd::open)
    return await_turn();
  if (last.end != TurnEnd::limited && is_asked_for)
    return continuation("");
  if (last.end == TurnEnd::answered || last.end == TurnEnd::unknown ||
      (last.end != TurnEnd::limited && !queue.turn && queue.excused_turn == last.id))
    return std::nullopt;
  if (last.end == TurnEnd::interrupted)
    return paused_by_turn(queue, "its turn was interrupted", facts);
  if (queue.turn && queue.turn->continuations >= most_continuations)
    return paused_by_turn(queue,
                          fmt::format("its turn was continued {} times and did not end well: {}",
                                      most_continuations, last.error.value_or("it was cut off")),
                          facts);
  if (last.end == TurnEnd::limited)
    return after_limit(queue, situation, last);
  if (last.end == TurnEnd::failed)
    return after_error(queue, situation, last);
  if (!queue.turn)
    return Wait{"'detach continue', as a turn that was not the queue's was cut off"};
  return continuation(" by a crash or a reboot");
}

Step next_prompt(const Queue& queue, Time now) {
  const auto& next = queue.waiting.front();
  if (next.after)
    return AwaitOther{*next.after};
  if (next.at > now)
    return until_due(fmt::format("prompt {}, which is due", next.id), *next.at);
  return Send{next.text};
}

/// The turn that is to be continued is not in the agent's conversation, as after a /clear.
Step after_leaving(const Queue& queue, const Situation& situation) {
  if (queue.turn || queue.waiting.empty())
    return paused_for(queue, "the agent has left the turn that was to be continued",
                      situation.facts);
  return next_prompt(queue, situation.now);
}

/// What keeps the agent from taking text now.
std::optional<Step> obstacle(const Situation& situation, const LastTurn& last) {
  const auto& [facts, activity] = std::tie(situation.facts, situation.activity);
  if (facts.is_parked())
    return Wake{};
  if (!facts.is_running() || facts.observed.terminating)
    return Wait{"the session to be resumed"};
  if (dialog_kind(facts, activity))
    return Wait{"an answer to its question"};
  if (!is_transcript_read(facts))
    return await_agent(situation);
  const auto* turn = facts.agent.transcript.last_turn();
  const bool has_sub_agents = facts.agent.background > 0 || (turn && turn->background > 0);
  if (activity.state == State::working && (has_sub_agents || !is_at_rest(facts, activity)))
    return await_turn();
  // It has worked since, and the transcript has yet to say how that went.
  if (const auto told_at = facts.memo.state_since + lagging_time;
      facts.memo.work_began_at > last.at && facts.memo.answered_at > facts.memo.work_began_at &&
      situation.now < told_at)
    return briefly("its turn to end", told_at);
  return std::nullopt;
}

} // namespace

Step plan(const Queue& queue, const Situation& situation) {
  const auto& facts = situation.facts;
  const auto last = facts.meta().last_turn.value_or(LastTurn{});
  if (facts.launching)
    return queue.is_empty() ? Wait{} : briefly("its agent to come up");
  if (queue.sending)
    return settle_sending(queue, situation);
  if (has_lost_own_turn(queue, facts)) {
    auto next = queue;
    next.waiting.insert(next.waiting.begin(), *queue.turn->prompt);
    next.turn.reset();
    return paused_for(std::move(next),
                      fmt::format("prompt {} was submitted, but a crash took it out of the "
                                  "conversation; remove it unless it is to run again",
                                  queue.turn->prompt->id),
                      facts);
  }
  if (auto step = queue.turn ? follow_own_turn(queue, facts, last) : std::nullopt)
    return std::move(*step);
  // With nothing held back, a pause is over once its user has moved on to another turn.
  if (queue.paused_at && queue.waiting.empty() && *queue.paused_at != last.id) {
    auto next = queue;
    next.paused = next.paused_at = std::nullopt;
    return Store{std::move(next)};
  }
  const bool follows_limit =
      situation.continues_after_limit && last.end == TurnEnd::limited && !last.is_seen;
  if (queue.paused || (queue.is_empty() && !follows_limit))
    return Wait{};

  auto step = after_turn(queue, situation, last);
  if (!step)
    step = next_prompt(queue, situation.now);
  if (const auto* send = std::get_if<Send>(&*step)) {
    if (auto hindered = obstacle(situation, last))
      return std::move(*hindered);
    if (send->is_continuation && find_by_id(facts.agent.transcript, last.id) == nullptr)
      return after_leaving(queue, situation);
  }
  if (std::holds_alternative<Wait>(*step) && situation.activity.state == State::blocked)
    return Wait{"an answer to its question"};
  return std::move(*step);
}

QueueStatus describe(const Queue& queue, const Step& step) {
  auto status = queue.status();
  if (const auto* wait = std::get_if<Wait>(&step)) {
    status.waits_for = wait->reason;
    status.due_at = wait->is_due_then ? wait->until : std::nullopt;
    status.is_ready = wait->is_brief;
  } else if (const auto* other = std::get_if<AwaitOther>(&step)) {
    status.waits_for = "the queue of " + other->identifier;
    status.after = other->identifier;
  } else {
    status.is_ready = !queue.paused && !queue.is_empty();
  }
  return status;
}

Queue begin_sending(Queue queue, const Send& send, const SessionFacts& facts, Time now) {
  const auto* last = facts.agent.transcript.last_turn();
  auto& sending = queue.sending.emplace(
      Sending{.opening = std::string{cut_to_bytes(send.text, kept_prompt_bytes)},
              .conversation = facts.agent.conversation.value_or(Conversation{}).id,
              .after_turn = last != nullptr ? last->id : "",
              .run_token = facts.meta().run_token,
              .at = now});
  if (!send.is_continuation) {
    sending.prompt = std::move(queue.waiting.front());
    queue.waiting.erase(queue.waiting.begin());
  }
  return queue;
}

Queue unsend(Queue queue) {
  if (const auto sending = std::exchange(queue.sending, {}); sending && sending->prompt)
    queue.waiting.insert(queue.waiting.begin(), *sending->prompt);
  return queue;
}

Queue pause_for(Queue queue, std::string_view reason, const SessionFacts& facts) {
  constexpr std::size_t longest_reason = 600;
  queue = unsend(std::move(queue));
  queue.turn.reset();
  queue.paused = printable(cut_to_bytes(reason, longest_reason));
  queue.paused_at = facts.meta().last_turn.value_or(LastTurn{}).id;
  queue.is_at_fault = true;
  return queue;
}

bool is_wait_cancelled(const SessionFacts& facts, Time now) {
  const auto* turn = current_turn(facts);
  return turn != nullptr && turn->continues_by > now && facts.is_running() && facts.agent.process &&
         !facts.agent.waits_for_reset && facts.observed.input_at > turn->changed_at;
}

} // namespace detach::queueing
