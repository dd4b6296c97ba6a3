// Keeps a session's recaps in step with its transcript, and on disk.
#pragma once

#include "actors/runtime/scope.hpp"
#include "actors/session/facts.hpp"

namespace detach {

class TurnLog {
public:
  TurnLog(Scope& scope, WorkOrder order, Path folder)
      : scope_(scope), order_(std::move(order)), folder_(std::move(folder)) {}

  /// Starts from what was stored, unless it knows more already.
  void open(Recaps stored);
  /// Notes the turns that are new, and completes `summary`. Gives the time to do so again.
  /// `is_looking` while a look at the transcript is under way.
  std::optional<Time> follow(const SessionFacts& facts, bool is_looking, Summary& summary);

private:
  void note_turns(const SessionFacts& facts);
  bool awaits_reply(const SessionFacts& facts) const;
  void save(std::string lines);

  Scope& scope_;
  WorkOrder order_;
  Path folder_;
  Recaps recaps_;
  /// The conversation, its size and the last typing, as they were when the turns were last noted.
  std::tuple<std::string, std::uint64_t, Time> noted_;
  /// When the agent said that its last turn was over, and the one before.
  Time answered_at_;
  Time answered_before_;
  Subscription retry_;
  int failures_ = 0;
};

} // namespace detach
