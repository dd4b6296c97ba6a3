// What a user does after a storm. Only what the manual tells them to do may be needed.
#pragma once

#include "tests/soak/overlap/day.hpp"

namespace detach::test {

/// Ends the faults that last, brings every agent back and lets its queue run out, and judges it
/// all.
void recover(Day& day);
/// Returns once it is idle or parked, with nothing queued and all of it in a checkpoint.
void bring_to_rest(Day& day, Worker& worker);
/// Also one that has lost its tmux server.
void stop_surely(Day& day, const std::string& name);
/// Takes the processes of a worker at rest for those that must outlive the next storm.
void begin_round(const Day& day, Worker& worker);
/// Those that its conversation does not have yet.
Words prompts_in_queue(const Day& day, const Worker& worker);

} // namespace detach::test
