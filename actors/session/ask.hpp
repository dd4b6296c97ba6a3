// One `ask`, from waiting for the agent to taking its reply. It does no I/O: it is shown the
// session's facts whenever they change, and says what to do next.
#pragma once

#include "actors/session/facts.hpp"
#include "core/protocol/agent_requests.hpp"
#include "core/protocol/terminal_requests.hpp"

namespace detach {

struct AskStep {
  /// Asking the holder for a fresh screen.
  std::optional<holder::Look> look;
  std::optional<protocol::Send> type;
  std::optional<Time> wake_at;
  std::optional<Result<protocol::Answer>> outcome;
};

class Asking {
public:
  static Result<Asking> create(std::string prompt);

  AskStep advance(const SessionFacts& facts, const Activity& activity, const ScreenRules& rules,
                  Time now);
  /// The prompt is typed but not yet seen taken, so the next must not begin.
  bool is_in_flight() const { return submitted_at_ && !turn_id_ && !has_left_box_; }
  bool is_submitted() const { return submitted_at_.has_value(); }

private:
  explicit Asking(std::string prompt) : prompt_(std::move(prompt)) {}

  struct Scene {
    const SessionFacts& facts;
    const Activity& activity;
    const ScreenRules& rules;
    Time now;
  };

  AskStep await_readiness(const Scene& scene);
  AskStep await_taking(const Scene& scene);
  AskStep await_end(const Scene& scene, const Turn& turn);
  AskStep await_question(const Scene& scene, const std::string& kind);
  const Turn* find_turn(const Transcript& transcript);
  protocol::Answer answer(const Scene& scene, protocol::Outcome outcome) const;

  std::string prompt_;
  std::optional<int> look_;
  std::optional<Time> submitted_at_;
  int enters_ = 0;
  bool has_left_box_ = false;
  /// Since the prompt was typed. If it is in the box again, Esc has put it back.
  bool has_worked_ = false;
  std::optional<std::string> turn_id_;
  std::optional<Time> blocked_at_;
  std::optional<Time> turn_ended_at_;
};

} // namespace detach
