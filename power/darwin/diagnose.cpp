#include "power/diagnose.hpp"

#include "power/darwin/iokit.hpp"
#include "power/darwin/sensors.hpp"
#include "power/logout.hpp"

namespace detach::power {
namespace {

template <class T>
std::optional<std::string> problem_in(const Result<T>& result) {
  return result ? std::nullopt : std::optional{result.error().message};
}

} // namespace

void diagnose(int supervisor, Diagnosis& found) {
  const auto& system = iokit_system();
  found.locks = problem_in(system.prevent_idle_sleep());
  if (system.may_have_lid())
    found.lid = "work with the lid closed is not supported here";
  found.sleep_notice = problem_in(system.subscribe());
  found.battery = problem_in(read_batteries());
  found.heat = problem_in(read_heat());
  found.logout = logout_warning(supervisor);
}

} // namespace detach::power
