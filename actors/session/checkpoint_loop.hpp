// Decides when a session's conversation is checkpointed: at once when a turn has ended, every few
// seconds during one, and not at all while nothing changes.
#pragma once

#include "actors/runtime/scope.hpp"
#include "actors/session/facts.hpp"

#include <deque>

namespace detach {

/// What the session knows of its conversation, each time that changes.
struct CheckpointWish {
  Conversation conversation;
  Path cwd;
  /// The transcript's size when it was last read.
  std::uint64_t bytes = 0;
  /// The agent's open files. When they change, it may have begun another transcript.
  std::vector<Path> files;
  /// Companion files may change without a word in the transcript.
  bool is_working = false;
  /// Not zero if someone waits for this checkpoint.
  int ticket = 0;

  bool operator==(const CheckpointWish&) const = default;
};

class CheckpointLoop {
public:
  /// `folder` is the session's, and `settings` are as in its meta.
  CheckpointLoop(Scope& scope, Paths paths, Path folder, Words settings,
                 std::function<void(CheckpointReport)> report);

  void take(CheckpointWish wish);

private:
  void schedule();
  void run();
  void finish(CheckpointReport report, bool changed);

  Scope& scope_;
  const Paths paths_;
  const Path session_folder_;
  const Words settings_;
  std::function<void(CheckpointReport)> report_;
  /// The latest wish is last. One for a conversation that was left still gets its checkpoint.
  std::deque<CheckpointWish> wishes_;
  /// What the last checkpoint was made for.
  std::optional<CheckpointWish> done_;
  Time done_at_;
  /// When to look again although nothing was said to have changed.
  std::optional<Time> backstop_;
  bool running_ = false;
  bool has_failed_ = false;
  Alarm alarm_;
};

} // namespace detach
