#include "power/diagnose.hpp"

#include "power/linux/login.hpp"
#include "power/linux/logind.hpp"
#include "power/linux/protection.hpp"
#include "power/logout.hpp"
#include "power/sensors.hpp"

#include <unistd.h>

namespace detach::power {
namespace {

Result<> try_logind(int supervisor, Diagnosis& found) {
  auto bus = TRY(Bus::system());
  TRY(logind::ping(bus));
  found.locks = take_protection(bus, sensors_root()).obstacle;
  auto login = read_login(supervisor);
  // With linger, the next session moves to a scope wherever the supervisor is now.
  if (login.lingers && shelter_supervisor())
    login = read_login(getpid());
  found.logout = logout_warning(login);
  return {};
}

} // namespace

void diagnose(int supervisor, Diagnosis& found) {
  if (const auto library = Libsystemd::load(); !library)
    found.libsystemd = library.error().message;
  else if (const auto reached = try_logind(supervisor, found); !reached)
    found.logind = reached.error().message;
}

} // namespace detach::power
