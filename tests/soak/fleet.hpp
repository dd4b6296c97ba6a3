// The sessions that a storm falls on, with what must stay true of them.
#pragma once

#include "tests/soak/footprint.hpp"
#include "tests/soak/soak_sandbox.hpp"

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

class Fleet : public SoakSandbox {
public:
  explicit Fleet(int size);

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

  std::vector<Member> members;

private:
  std::size_t daemon_descriptors_ = 0;
  /// The most that a new holder had.
  Footprint holder_;
};

} // namespace detach::test
