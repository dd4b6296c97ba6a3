// One agent of the overlapping soak: what its user has asked of it, and what it was seen to do.
#pragma once

#include "tests/support/job.hpp"

namespace detach::test {

struct GivenPrompt {
  std::string text;
  bool is_queued = true;
  /// Its command has succeeded. One that failed or was killed may still have handed it over.
  bool is_accepted = false;
  /// The queued prompt that had last been accepted when this one's command began.
  std::string follows;
};

/// How a worker is to leave, once that has been decided.
enum class Fate : std::uint8_t { stays, merged, discarded, deleted };

struct Worker {
  std::string name;
  std::string agent;
  /// Empty for one that shares the main checkout.
  Path worktree;
  Fate fate = Fate::stays;

  std::vector<GivenPrompt> prompts;
  std::string last_accepted;
  /// Its user has let the queue go on after a turn that did not end well.
  bool has_excused_turn = false;

  // From the mock agent's log.
  std::string conversation;
  std::vector<os::ProcessId> agents;
  std::vector<Path> written;
  std::string mode;
  /// The widest mode since detach last had a sure chance to see which it was in.
  std::string widest_mode;

  /// What has been done to it since it was last found well.
  struct Round {
    /// The processes that ran then.
    os::ProcessId holder;
    os::ProcessId program;
    /// It was killed, parked or stopped.
    bool may_have_ended = false;
    bool was_stopped = false;
    bool was_killed = false;
    bool was_prompted = false;
    bool had_command_typed = false;
    /// Its holder was of release 0.1.0, which does not tell a prompt from other keys.
    bool had_old_holder = false;
    int crashes = 0;
    int restarts = 0;
  } round;

  std::string identifier() const { return fmt::format("detach-{}-{}", agent, name); }
};

/// A process that a session has left running in the background.
struct Server {
  os::ProcessId process;
  /// Empty if its session has ended by itself, so that nobody's `stop` may reach it.
  std::string owner;
  /// Parking its owner must be refused.
  bool prevents_parking = false;
  bool may_have_ended = false;
};

} // namespace detach::test
