// What is left of a holder while its session is parked: a process that does nothing but remember
// the launch, whose environment holds secrets that no file may.
#pragma once

#include "transports/holder_protocol.hpp"

namespace detach::holder {

/// Returns when it is released, or told to end.
void keep_launch(const Launch& launch, os::Fd listener);

} // namespace detach::holder
