// The promises, judged by the mock agents' own files, by git and by the processes alive.
#pragma once

#include "tests/soak/overlap/day.hpp"

namespace detach::test {

/// What holds at any moment: no agent has come back with more than it had, no conversation has two
/// writers, and no process has ended without a cause of its own. It reads on in the agents' log.
void judge_moment(Day& day);
/// Each accepted prompt is in the conversation or among `still_queued`, once and in its order, and
/// each queued turn was seen through.
void judge_prompts(const Day& day, const Worker& worker, const Words& still_queued);
/// All that the agents have written is in its worktree, on the main branch or among the discarded.
void judge_work(const Day& day);

} // namespace detach::test
