// All that is known about one session, and the pure functions that turn it into its record.
#pragma once

#include "core/session/directory.hpp"
#include "core/session/health.hpp"
#include "core/store/sessions.hpp"
#include "providers/tracker.hpp"
#include "transports/holder_protocol.hpp"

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
  /// Of the last examination that these findings answer.
  int ticket = 0;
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
  int ticket = 0;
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

  bool operator==(const Memo&) const = default;
  static void fields(auto& self, auto&& field) {
    field("report", self.report);
    field("state", self.state);
    field("state_since", self.state_since);
    field("state_is_told", self.state_is_told);
    field("answered_at", self.answered_at);
    field("taken_at", self.taken_at);
    field("agent_left_at", self.agent_left_at);
  }
};

struct SessionFacts {
  StoredSession stored;
  /// `starting` or `recovering`, while a holder is being launched.
  std::optional<Status> launching;
  bool degraded = false;
  Findings findings;
  PaneEvidence pane = PaneEvidence::none;
  holder::Observation observed;
  AgentFacts agent;
  bool is_agent = false;
  std::optional<Signal> screen;
  Memo memo;
  CheckpointReport checkpoint;
  /// The holder has been asked to park it.
  bool parking = false;
  /// An `ask` will take the reply, so it is not one that waits for the user.
  bool is_asked = false;
  /// Why the last write of meta.json failed.
  std::optional<std::string> store_error;

  const Meta& meta() const { return stored.meta; }
  const Ending* ending() const;
  /// Whether the session was started with that switch on.
  bool is_set(std::string_view variable) const;
  /// Its program may still run.
  bool is_running() const;
  bool is_parked() const;
};

Health health_of(const SessionFacts& facts);
ActivityEvidence activity_evidence(const SessionFacts& facts);
/// `facts.memo`, brought up to date with `activity`.
Memo remember(const SessionFacts& facts, const Activity& activity, Time now);
Summary summarize(const SessionFacts& facts, const Activity& activity);

} // namespace detach
