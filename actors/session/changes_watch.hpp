// Keeps a session's `changes` current. It measures the worktree when a turn ends, on a worker, so
// that no listing waits for git.
#pragma once

#include "actors/runtime/scope.hpp"
#include "actors/session/facts.hpp"

namespace detach {

class ChangesWatch {
public:
  ChangesWatch(Scope& scope, const SessionFacts& facts, Task changed)
      : scope_(scope), facts_(facts), changed_(std::move(changed)) {}

  /// Measures if the session has come to rest since the last time.
  void follow();
  /// `then` runs after a measurement that began no earlier than this call.
  void refresh(Task then = {});
  void describe(Summary& summary) const;

  /// As the registry has last told them.
  Words overlaps;

private:
  bool may_have_worktree() const;
  void take(std::optional<MeasuredWork> measured);

  Scope& scope_;
  const SessionFacts& facts_;
  Task changed_;
  std::shared_ptr<const MeasuredWork> work_;
  /// When it came to rest, and when it answered, as of the last measurement.
  std::optional<std::pair<Time, Time>> measured_for_;
  /// Its folder, once that has turned out to be no worktree.
  Path main_checkout_;
  bool is_measuring_ = false;
  bool is_wanted_again_ = false;
  std::vector<Task> waiting_;
};

} // namespace detach
