// Runs all actors on one thread, which also waits for their descriptors, files and timers.
//
// No handler blocks, so a second thread would add little but wake-ups, and those cost more than the
// handlers do. CAF's own schedulers have a thread for timeouts too, and the default one polls.
#pragma once

#include "actors/runtime/reactor.hpp"

#include <caf/actor_system_config.hpp>

namespace detach {

void use_own_scheduler(caf::actor_system_config& config);

/// For the thread that made `system`. Other threads may only send to actors.
[[noreturn]] void run_actors(caf::actor_system& system, Reactor& reactor);

} // namespace detach
