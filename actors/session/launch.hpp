// From a request to a running holder. All of this blocks, and runs on workers.
#pragma once

#include "actors/settings.hpp"
#include "core/protocol/requests.hpp"
#include "providers/provider.hpp"

namespace detach {

/// A start that has passed every check that needs no other session, with nothing stored yet.
struct StartPlan {
  /// Without an identifier, until the supervisor admits it.
  Meta meta;
  Invocation invocation;
  protocol::Caller caller;
  bool named = false;
  bool or_join = false;
};

Result<StartPlan> plan_start(protocol::Start request, const Settings& settings);

/// Starts the holder for `meta`, which must already be stored.
Result<Run> launch_holder(const Paths& paths, const Meta& meta, const Invocation& invocation,
                          const protocol::Caller& caller, const Config& config);

/// Why an agent that ended as soon as it began did so, in its own last words.
Failure early_exit(const Paths& paths, const Meta& meta, int status);

} // namespace detach
