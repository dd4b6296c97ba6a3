// What macOS can grant of a `SleepRequest` without root: it keeps off idle sleep and delays any
// other. It has no lock for the lid and gives no notice of a shutdown.
#pragma once

#include "power/mac/sleep_notices.hpp"

namespace detach::power::mac {

struct System {
  /// Whether IOKit can be called.
  std::function<Result<>()> reach;
  std::function<Result<Lock>()> prevent_idle_sleep;
  /// Succeeds if `notices` is told of each sleep. A second call changes nothing.
  std::function<Result<>()> subscribe;
  std::function<bool()> may_have_lid;
  SleepNotices& notices;
};

SleepReply answer(const SleepRequest& request, const System& system);

} // namespace detach::power::mac
