// A mock agent's transcript, read without any of detach's code for that.
#pragma once

#include "tests/soak/overlap/day.hpp"

namespace detach::test {

struct RecordedTurn {
  std::string prompt;
  bool is_answered = false;

  /// detach has told the agent to go on with the turn before.
  bool is_continuation() const { return prompt.contains("Continue the task"); }
};

/// Empty if the agent has none.
Path transcript_of(const Day& day, const Worker& worker);
std::vector<RecordedTurn> turns_of(const Day& day, const Worker& worker);

} // namespace detach::test
