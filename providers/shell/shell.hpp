#pragma once

#include "providers/provider.hpp"

namespace detach {

/// Any command, and by default the user's shell.
class Shell final : public Provider {
public:
  Result<Invocation> invoke(LaunchWishes wishes) const override;
};

} // namespace detach
