// All that is known about one session, and the pure functions that turn it into its record.
#pragma once

#include "core/session/directory.hpp"
#include "core/session/health.hpp"
#include "core/store/sessions.hpp"
#include "providers/tracker.hpp"
#include "transports/holder_protocol.hpp"
#include "transports/multiplexer.hpp"

namespace detach {

/// What the health probe has found.
struct Findings {
  HolderEvidence holder = HolderEvidence::gone;
  bool program_alive = false;
  bool heartbeat_fresh = true;
  std::optional<Time> heartbeat_at;
  /// Read again once the holder has gone, for the end that it recorded.
  std::optional<Run> run;
  /// Examined only for a run that vanished.
  bool checkpoint_valid = false;
};

/// The outcome of the checkpoint loop's last round.
struct CheckpointReport {
  /// Of the conversation.
  std::string id;
  /// When its checkpoint last changed.
  std::optional<Time> at;
  /// How much of the transcript it was asked to cover.
  std::uint64_t bytes = 0;
  std::optional<std::string> error;
  /// A write has failed, and will be tried again.
  bool is_owed = false;
};

/// A prompt that the agent has been given, and has not yet been seen to work on.
struct PendingPrompt {
  Time at;
  /// How long the agent may rest before the prompt is taken to have started nothing.
  Duration patience{};
  std::optional<Time> resting_since;

  bool operator==(const PendingPrompt&) const = default;
  static void fields(auto& self, auto&& field) {
    field("at", self.at);
    field("patience_ms", self.patience);
    field("resting_since", self.resting_since);
  }
};

/// An `ask` whose prompt is about to be typed, so that its client can come back for the reply.
struct AskTicket {
  std::string ticket;
  Time submitted_at;

  bool operator==(const AskTicket&) const = default;
  static void fields(auto& self, auto&& field) {
    field("ticket", self.ticket);
    field("submitted_at", self.submitted_at);
  }
};

/// What must outlast the supervisor but not the session. The holder keeps it.
struct Memo {
  std::optional<Signal> report;
  State state = State::unknown;
  Time state_since;
  /// The state is more than a guess from output or silence.
  bool state_is_told = false;
  Time answered_at;
  Time taken_at;
  /// When an agent last left a shell session, which ends what it had reported.
  Time agent_left_at;
  /// When the program last said that it had begun to work.
  Time work_began_at;
  /// When the last input before that came. Later keys began no turn.
  std::optional<Time> input_before_work;
  /// When, in this conversation, only the screen first showed work.
  Time screen_work_at;
  /// When the agent last went from one conversation to another.
  Time conversation_since;
  /// How often a dialog looked the same after its answer. What is on screen then is a new question.
  int spent_questions = 0;
  std::optional<PendingPrompt> prompt;
  /// Every `ask` with a ticket that has typed since `tickets_since`.
  std::vector<AskTicket> tickets;
  std::optional<Time> tickets_since;

  bool operator==(const Memo&) const = default;
  static void fields(auto& self, auto&& field) {
    field("report", self.report);
    field("state", self.state);
    field("state_since", self.state_since);
    field("state_is_told", self.state_is_told);
    field("answered_at", self.answered_at);
    field("taken_at", self.taken_at);
    field("agent_left_at", self.agent_left_at);
    field("work_began_at", self.work_began_at);
    field("input_before_work", self.input_before_work);
    field("screen_work_at", self.screen_work_at);
    field("conversation_since", self.conversation_since);
    field("spent_questions", self.spent_questions);
    field("prompt", self.prompt);
    field("tickets", self.tickets);
    field("tickets_since", self.tickets_since);
  }
};

struct SessionFacts {
  StoredSession stored;
  /// `starting` or `recovering`, while a holder is being launched.
  std::optional<Status> launching;
  bool degraded = false;
  Findings findings;
  PaneFacts pane;
  holder::Observation observed;
  AgentFacts agent;
  bool is_agent = false;
  std::optional<Signal> screen;
  /// What its window title says.
  std::optional<Signal> title;
  Memo memo;
  CheckpointReport checkpoint;
  /// The holder has been asked to park it.
  bool parking = false;
  /// How many `ask`s are under way. They take the reply, so it is not one that waits for the user.
  int asks = 0;
  /// Its agent has been up for a while, and has shown no conversation.
  bool is_unsighted = false;
  /// Its holder has been asked for what its unreadable record held.
  bool was_recalled = false;
  /// When its setup command was seen to have succeeded.
  Time set_up_at;
  /// Why the last write of meta.json failed.
  std::optional<std::string> store_error;

  const Meta& meta() const { return stored.meta; }
  const Ending* ending() const;
  /// Whether the session was started with that switch on.
  bool is_set(std::string_view variable) const;
  /// Its program may still run.
  bool is_running() const;
  bool is_parked() const;
  /// It, or the conversation in it, is of an agent that this release does not know.
  bool is_unknown() const;
  /// Its agent has answered, and no checkpoint has that turn.
  bool lacks_last_turn() const;
};

std::optional<ProgramStatus> program_status(const SessionFacts& facts);
/// The last turn, if this run took it. One that was killed looks open for ever after a resume.
const Turn* current_turn(const SessionFacts& facts);
/// The rules by which its holder is to tell a dialog.
std::vector<ScreenRule> dialog_rules(const SessionFacts& facts, const ScreenRules& rules);
Health health_of(const SessionFacts& facts);
ActivityEvidence activity_evidence(const SessionFacts& facts);
/// What the evidence shows, or `working` while a prompt is pending.
Activity activity_of(const SessionFacts& facts, Time now);
/// The pending prompt, brought up to date.
std::optional<PendingPrompt> follow_prompt(const SessionFacts& facts, Time now);
/// `facts.memo`, brought up to date with `activity`.
Memo remember(const SessionFacts& facts, const Activity& activity, Time now);
Summary summarize(const SessionFacts& facts, const Activity& activity);

} // namespace detach
