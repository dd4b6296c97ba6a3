#include "actors/session/facts.hpp"

#include "actors/session/attention.hpp"
#include "actors/session/question.hpp"
#include "actors/session/setting_up.hpp"
#include "core/session/names.hpp"
#include "providers/catalog.hpp"

namespace detach {
namespace {

constexpr std::size_t longest_remark = 500;

Status stored_status(const SessionFacts& facts) {
  if (facts.launching)
    return *facts.launching;
  if (const auto* ending = facts.ending())
    return ending->parked && facts.meta().dismissed ? Status::stopped : status_after(*ending);
  if (facts.meta().dismissed)
    return Status::stopped;
  return from_name<Status>(facts.meta().mark.value_or("")).value_or(Status::running);
}

std::optional<Signal> transcript_signal(const SessionFacts& facts) {
  const auto* turn = current_turn(facts);
  if (turn == nullptr)
    return std::nullopt;
  if (turn->background > 0)
    return Signal{State::working, turn->changed_at, "",
                  fmt::format("{} in the background", turn->background)};
  return Signal{turn->state == TurnState::working ? State::working : State::idle, turn->changed_at,
                "", fmt::format("turn {}", name_of(turn->state))};
}

/// "done" holds through the end of the turn that reported it, but not into the next.
std::optional<Signal> standing_report(const SessionFacts& facts) {
  const auto& report = facts.memo.report;
  const auto* turn = current_turn(facts);
  const bool is_outlived =
      report && report->state == State::done && turn != nullptr && turn->started_at > report->at;
  return is_outlived ? std::nullopt : report;
}

/// The terminal and the transcript each tell of a turn's end, in either order, and it counts once.
Time answered_at(const SessionFacts& facts) {
  const auto& memo = facts.memo;
  const auto* turn = current_turn(facts);
  const auto status = program_status(facts);
  const bool has_ended = turn != nullptr && turn->state == TurnState::waiting;
  if (has_ended && memo.taken_at >= turn->changed_at)
    return memo.answered_at;
  if (status && status->ends_turn)
    return std::max(memo.answered_at, status->signal.at);
  if (!has_ended || memo.answered_at >= turn->started_at)
    return memo.answered_at;
  const bool is_still_to_report =
      status && status->signal.state == State::idle && status->signal.at < turn->started_at;
  return is_still_to_report ? memo.answered_at : turn->changed_at;
}

/// A transcript alone cannot tell: a turn that is cut short early leaves no end in it.
std::optional<TurnState> turn_state(const SessionFacts& facts, const Activity& activity) {
  const auto state = activity.state;
  const auto* turn = facts.agent.transcript.last_turn();
  if (turn == nullptr)
    return std::nullopt;
  if ((state == State::working && activity.source != "start") ||
      is_listed("permission question", activity.blocked_on))
    return TurnState::working;
  if (turn->state != TurnState::working || state == State::unknown || state == State::blocked)
    return turn->state;
  return turn->reply_is_final || facts.memo.answered_at >= turn->started_at
             ? TurnState::waiting
             : TurnState::interrupted;
}

bool is_answer_ready(const SessionFacts& facts, State state) {
  // A later turn counts too, since word of the input that began it may still be on its way.
  const auto* turn = current_turn(facts);
  const auto seen_at = std::max({facts.observed.attached_at, facts.observed.input_at,
                                 facts.memo.taken_at, turn != nullptr ? turn->started_at : Time{}});
  const bool at_rest = state == State::idle || (state == State::done && facts.is_running());
  return at_rest && facts.asks == 0 && facts.memo.answered_at != Time{} &&
         facts.memo.answered_at >= seen_at && facts.memo.answered_at > facts.memo.taken_at;
}

std::optional<std::string> last_error(const SessionFacts& facts) {
  if (auto failure = setup_failure(facts))
    return failure;
  if (const auto& fault = facts.stored.queue.fault)
    return "its queue stands still: " + *fault;
  if (const auto* turn = facts.agent.transcript.last_turn(); turn != nullptr && turn->error)
    return turn->error;
  if (const auto status = program_status(facts); status && status->failed)
    return status->signal.detail.empty() ? "the program reported an error" : status->signal.detail;
  if (const auto& last = facts.meta().last_turn;
      last && last->error && facts.agent.transcript.turns.empty() && !last->is_seen)
    return last->error;
  if (facts.observed.log_error)
    return "the retained log: " + *facts.observed.log_error;
  return facts.stored.damage ? facts.stored.damage : facts.store_error;
}

/// What an agent or a file says must be safe to print, and short.
std::optional<std::string> remark(const std::optional<std::string>& text) {
  if (!text || text->empty())
    return std::nullopt;
  return printable(cut_to_bytes(*text, longest_remark));
}

void describe_identity(const SessionFacts& facts, Record& record) {
  const auto& meta = facts.meta();
  record.provider = meta.provider;
  record.session_name = meta.session_name;
  record.name = short_name(meta.session_name);
  if (facts.stored.damage)
    return;
  record.display_name = meta.display_name;
  record.session_color = meta.session_color;
  record.meta_status = stored_status(facts);
  const auto& project = meta.project_dir.native();
  record.project_dir = is_utf8(project) ? project : printable(project);
  record.created_at = format_time(meta.created_at);
  record.transport = meta.transport;
  record.host = meta.host;
  record.branch = remark(meta.branch);
  if (meta.worktree)
    record.base = remark(meta.worktree->base);
  if (!facts.title)
    record.title = remark(facts.observed.title);
  const auto& seen = meta.conversation ? meta.conversation->permissions : std::nullopt;
  if (const auto& permissions = seen ? seen : meta.permissions) {
    record.permission_mode = remark(permissions->mode);
    record.permission_source = remark(permissions->source);
  }
  if (const auto& conversation = meta.conversation) {
    if (!conversation->id.empty())
      record.agent_session_id = conversation->id;
    record.model = remark(conversation->model);
    record.context_used_tokens = conversation->context_used_tokens;
    record.context_window = conversation->context_window;
    if (conversation->title)
      record.title = remark(conversation->title);
  }
}

void describe_runtime(const SessionFacts& facts, Record& record) {
  auto health = health_of(facts);
  record.effective_status = health.status;
  record.health_reason = health.reason;
  record.health_actions = std::move(health.actions);
  record.reconcile_action = health.repair;
  record.ownership_proven = health.ownership_proven;
  record.cleanup_eligible = health.cleanup_eligible;
  if (health.status == Status::collision)
    record.session_color.reset();
  if (const auto* ending = facts.ending()) {
    record.finished_at = format_time(ending->time);
    record.exit_status = ending->status;
  }
  if (const auto& run = facts.stored.run) {
    record.worker_pid = run->holder.pid;
    record.provider_pid = run->program.pid;
  }
  if (facts.findings.heartbeat_at)
    record.worker_heartbeat_at = format_time(*facts.findings.heartbeat_at);
  if (record.allows(Action::attach) && facts.is_running()) {
    record.heartbeat_fresh = facts.findings.heartbeat_fresh;
    record.clients = facts.observed.clients;
  }
}

void describe_checkpoint(const SessionFacts& facts, Summary& summary) {
  const auto& checkpoint = facts.checkpoint;
  if (checkpoint.id != summary.record.agent_session_id)
    return;
  if (checkpoint.at)
    summary.record.last_checkpoint_at = format_time(*checkpoint.at);
  summary.record.checkpoint_fresh =
      checkpoint.at && !checkpoint.error && checkpoint.bytes >= facts.agent.transcript.bytes;
  summary.checkpoint_error = remark(checkpoint.error);
}

bool is_restorable(const SessionFacts& facts, const Record& record) {
  const auto* ending = facts.ending();
  return record.allows(Action::remove) && !facts.stored.damage && !facts.meta().dismissed &&
         facts.meta().machine_id == os::machine_id() && !setup_failure(facts) &&
         (ending == nullptr || !is_deliberate(facts.meta(), *ending));
}

} // namespace

const Ending* SessionFacts::ending() const {
  return stored.run && stored.run->ending && !launching ? &*stored.run->ending : nullptr;
}

bool SessionFacts::is_set(std::string_view variable) const {
  return Environment{meta().settings}.get(variable).value_or("0") != "0";
}

bool SessionFacts::is_running() const {
  return launching || (ending() == nullptr &&
                       (findings.holder == HolderEvidence::ours ||
                        findings.holder == HolderEvidence::wrong_token || findings.program_alive));
}

bool SessionFacts::is_parked() const {
  return parking || stored_status(*this) == Status::parked;
}

bool SessionFacts::is_unknown() const {
  const auto& conversation = meta().conversation;
  return !find_provider(meta().provider.text()) ||
         (conversation && find_agent(conversation->provider) == nullptr);
}

bool SessionFacts::lacks_last_turn() const {
  // Its title has shown work that its transcript has not, so it went on in another conversation.
  if (title && title->state == State::idle &&
      memo.work_began_at > std::max(agent.transcript.used_at, memo.conversation_since))
    return true;
  const bool is_current = meta().conversation && checkpoint.id == meta().conversation->id;
  // Its screen has shown work, and its transcript has not grown: it keeps its turns elsewhere.
  // One that reports its state is judged by that, since it may draw a spinner while it starts.
  if (stored.run && current_turn(*this) == nullptr && !program_status(*this) && !agent.status &&
      memo.screen_work_at > std::max(stored.run->started_at, memo.conversation_since) &&
      (!is_current || checkpoint.at < stored.run->started_at))
    return true;
  const bool has_answered = memo.answered_at != Time{} && memo.answered_at >= memo.work_began_at;
  // After a /clear, the turn was another conversation's, and this one has nothing to lose.
  if (!has_answered || memo.conversation_since > memo.answered_at)
    return false;
  // A quick turn can be checkpointed before a busy holder has read the report of its start.
  const auto* turn = agent.transcript.last_turn();
  const bool is_recorded =
      turn != nullptr && turn->started_at >= memo.input_before_work.value_or(observed.input_at);
  return !is_current || !checkpoint.at || (*checkpoint.at < memo.work_began_at && !is_recorded);
}

std::optional<ProgramStatus> program_status(const SessionFacts& facts) {
  if (facts.observed.status_at < facts.memo.agent_left_at || facts.is_set("DETACH_NO_OSC7501"))
    return std::nullopt;
  return parse_program_status(facts.observed.status, facts.observed.status_at);
}

const Turn* current_turn(const SessionFacts& facts) {
  const auto* turn = facts.agent.transcript.last_turn();
  const auto& run = facts.stored.run;
  return turn != nullptr && run && turn->changed_at >= run->started_at ? turn : nullptr;
}

std::vector<ScreenRule> dialog_rules(const SessionFacts& facts, const ScreenRules& rules) {
  return facts.is_set("DETACH_NO_DETECT") ? std::vector<ScreenRule>{}
                                          : rules.rules_for(facts.agent.program);
}

Health health_of(const SessionFacts& facts) {
  const auto& meta = facts.meta();
  const bool ended = facts.ending() != nullptr;
  return judge_health({
      .metadata_usable = !facts.stored.damage,
      .on_other_host = !facts.stored.damage && meta.machine_id != os::machine_id(),
      .degraded = facts.degraded,
      .stored = stored_status(facts),
      .holder = ended ? HolderEvidence::gone : facts.findings.holder,
      .program_alive = !ended && facts.findings.program_alive,
      .heartbeat_fresh = facts.findings.heartbeat_fresh,
      .has_conversation = meta.conversation || facts.stored.awaits_setup,
      .checkpoint_valid = facts.findings.checkpoint_valid,
      .checkpoint_fresh = !facts.checkpoint.error,
      .pane = facts.launching ? PaneEvidence::none : facts.pane.evidence,
      .provider_known = !facts.is_unknown(),
      .is_saving = !facts.is_unsighted,
  });
}

ActivityEvidence activity_evidence(const SessionFacts& facts) {
  const auto status = program_status(facts);
  return {.ended = !facts.is_running(),
          .parked = facts.is_parked(),
          .is_agent = facts.is_agent,
          .program = status ? std::optional{status->signal} : std::nullopt,
          .status_file = facts.agent.status,
          .title = facts.title,
          .screen = facts.screen,
          .report = standing_report(facts),
          .transcript = transcript_signal(facts),
          .output_at = facts.observed.output_at,
          .background = facts.agent.background};
}

std::optional<PendingPrompt> follow_prompt(const SessionFacts& facts, Time now) {
  auto prompt = facts.memo.prompt;
  if (!prompt || !facts.is_running())
    return std::nullopt;
  const auto evidence = activity_evidence(facts);
  const auto activity = judge_activity(evidence, now);
  const bool works = activity.state == State::working && activity.source != "output";
  const auto* turn = facts.agent.transcript.last_turn();
  const auto status = program_status(facts);
  const bool has_begun = turn != nullptr && turn->started_at >= prompt->at;
  // The end of a turn that was under way says nothing about a prompt that was typed during it.
  const bool has_answered = status && status->ends_turn && facts.memo.work_began_at >= prompt->at;
  if (has_answered || (has_begun && (works || turn->state != TurnState::working)))
    return std::nullopt;
  if (works || activity.state == State::blocked || is_setting_up(facts) ||
      now < facts.agent.starting_until)
    prompt->resting_since.reset();
  else if (!prompt->resting_since || *prompt->resting_since > now)
    prompt->resting_since = now;
  if (prompt->resting_since && now >= *prompt->resting_since + prompt->patience)
    return std::nullopt;
  return prompt;
}

Activity activity_of(const SessionFacts& facts, Time now) {
  if (is_setting_up(facts))
    return {State::working, "setup"};
  const auto asks = [](const std::optional<Signal>& signal) {
    return signal && signal->state == State::blocked;
  };
  const bool runs = facts.is_running() && !facts.is_parked();
  if (const auto until = facts.agent.starting_until; now < until && runs && !asks(facts.screen))
    return {State::working, "start", {}, until};
  if (facts.screen && facts.screen->kind == "start" && runs && !asks(facts.title))
    return {State::working, "start"};
  const auto& prompt = facts.memo.prompt;
  if (prompt && prompt->resting_since && !facts.is_parked())
    return {State::working, "prompt", {}, *prompt->resting_since + prompt->patience};
  return judge_activity(activity_evidence(facts), now);
}

Memo remember(const SessionFacts& facts, const Activity& activity, Time now) {
  auto memo = facts.memo;
  const bool is_told = activity.source != "output" && activity.source != "none" &&
                       activity.source != "prompt" && activity.source != "setup" &&
                       activity.source != "start";
  if (const auto status = program_status(facts);
      status && status->signal.state == State::working && status->signal.at != memo.work_began_at) {
    memo.work_began_at = status->signal.at;
    // If a later key has hidden that input, the end of the turn before stands in for it.
    const auto input_at = facts.observed.input_at;
    memo.input_before_work = input_at <= memo.work_began_at ? input_at : memo.answered_at;
  }
  memo.answered_at = answered_at(facts);
  memo.report = standing_report(facts);

  // Without a transcript, a turn is whatever lies between being told of work and of rest.
  const bool was_busy = memo.state == State::working || memo.state == State::blocked;
  const bool rests = activity.state == State::idle || activity.state == State::done;
  if (was_busy && memo.state_is_told && rests && is_told && !facts.meta().conversation)
    memo.answered_at = now;
  if (activity.state == State::working && activity.source == "screen" &&
      memo.screen_work_at <= memo.conversation_since)
    memo.screen_work_at = now;
  if (memo.state == State::done && !rests && !facts.meta().conversation && memo.report &&
      memo.report->state == State::done)
    memo.report.reset();
  if (activity.state != memo.state || memo.state_since == Time{}) {
    memo.state = activity.state;
    memo.state_since = facts.ending() != nullptr ? facts.ending()->time : now;
  }
  memo.state_is_told = is_told;
  return memo;
}

Summary summarize(const SessionFacts& facts, const Activity& activity) {
  Summary summary{.meta = facts.meta(),
                  .state_since = facts.memo.state_since,
                  .viewed_from = facts.observed.viewed_from,
                  .typed_at = facts.observed.typed_at,
                  .output_at = std::chrono::floor<std::chrono::seconds>(facts.observed.output_at),
                  .holder_version = facts.observed.version,
                  .has_agent = facts.agent.process.has_value()};
  auto& record = summary.record;
  describe_identity(facts, record);
  describe_runtime(facts, record);
  describe_checkpoint(facts, summary);
  summary.restorable = is_restorable(facts, record);
  record.state = activity.state;
  record.state_source = activity.source;
  record.blocked_on = remark(activity.blocked_on);
  record.question = question_of(facts, activity);
  record.answer_ready = is_answer_ready(facts, activity.state);
  record.last_error = remark(last_error(facts));
  record.agent_turn_state = turn_state(facts, activity);
  if (const auto* turn = facts.agent.transcript.last_turn())
    record.agent_turn_id = remark(turn->id);
  describe_attention(facts, record);
  summary.queue = facts.stored.queue;
  return summary;
}

} // namespace detach
