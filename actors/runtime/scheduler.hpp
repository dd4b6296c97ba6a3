// How the actors share their threads.
#pragma once

#include <caf/actor_system_config.hpp>

namespace detach {

/// CAF's default scheduler polls for work, some 200 times a second. Its other one wakes a second
/// thread for every message, which costs more than most of our messages do.
void use_own_scheduler(caf::actor_system_config& config);

} // namespace detach
