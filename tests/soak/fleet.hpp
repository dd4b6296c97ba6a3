// The sessions that a storm falls on, with what must stay true of them.
#pragma once

#include "tests/mock_agent/mock_agent.hpp"

namespace detach::test {

struct Member {
  std::string name;
  /// Empty for one that prints numbered lines.
  std::string agent;
  int holder = 0;
  int program = 0;
  /// The prompts whose turns have finished and been checkpointed.
  Words kept_turns;
  int crashes = 0;
};

struct Footprint {
  int pid = 0;
  std::size_t descriptors = 0;
  int resident_kib = 0;
};

Footprint footprint_of(int pid);

class Fleet : public AgentSandbox {
public:
  /// Keeps its state on a small disk of its own.
  explicit Fleet(int size);
  Fleet(const Fleet&) = delete;
  Fleet& operator=(const Fleet&) = delete;
  ~Fleet();

  void enlist(Member& member);
  /// Waits until it runs again, and checks that it has all of its turns.
  void welcome_back(Member& member);
  void take_turn(Member& member);
  void lose_transcript(const Member& member) const;

  /// Every program is the one that was started, alone in its conversation, and no stranger has been
  /// signalled.
  void check_alive() const;
  /// No line is missing, and nothing has piled up: in the supervisor, since `supervisor` was taken.
  void check_whole(const Footprint& supervisor) const;

  const Path disk = root / "disk";
  std::vector<Member> members;

private:
  Job bystander_;
  std::size_t daemon_descriptors_ = 0;
  /// The most that a new holder had.
  Footprint holder_;
};

} // namespace detach::test
