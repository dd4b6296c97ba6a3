// IOKit's power management. It is loaded at run time, since the cross build has no frameworks.
#pragma once

#include "power/mac/service.hpp"

namespace detach::power {

const mac::System& iokit_system();

} // namespace detach::power
