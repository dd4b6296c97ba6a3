#include "power/mac/service.hpp"

namespace detach::power::mac {
namespace {

Protection protect(const System& system) {
  auto assertion = system.prevent_idle_sleep();
  if (!assertion)
    return {.obstacle = assertion.error().message};
  if (system.may_have_lid())
    return {.sleep = std::move(*assertion),
            .obstacle = "only idle sleep is blocked: a closed lid is not supported here"};
  // Without a lid, the one lock is the whole protection.
  return {.sleep = *assertion, .lid = *assertion};
}

} // namespace

SleepReply answer(const SleepRequest& request, const System& system) {
  SleepReply reply;
  reply.reachable = system.reach().has_value();
  if (!reply.reachable)
    return reply;
  // Also without a subscription: the governor goes on reading the sensors only while it listens.
  if (request.listen)
    reply.announcements = system.notices.listen().value_or(nullptr);
  if (request.protect)
    reply.protection = protect(system);
  if (request.delay_sleep && system.subscribe())
    reply.sleep_delay = system.notices.delay();
  return reply;
}

} // namespace detach::power::mac
