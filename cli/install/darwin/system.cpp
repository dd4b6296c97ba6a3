#include "cli/install/system.hpp"

#include "cli/install/mac/check_power.hpp"
#include "cli/install/mac/launchd.hpp"
#include "cli/install/rootless.hpp"

namespace detach::cli::install {

Result<Changes> plan_supervisor_service(Context& context) {
  return mac::plan_agent(mac::LaunchAgent::supervisor, lasting_command(), context.client.paths(),
                         context.environment);
}

Result<Changes> plan_restore_service(Context& context) {
  return mac::plan_agent(mac::LaunchAgent::restore, lasting_command(), context.client.paths(),
                         context.environment);
}

Result<Changes> plan_linger(Context&) {
  return fail(Code::not_found, "not supported here");
}

void reload_units(const Environment& environment) {
  mac::forget_removed_agents(environment);
}

Checks check_power(const Result<Diagnosis>& found) {
  return mac::check_power(found);
}

} // namespace detach::cli::install
