#include "cli/install/system.hpp"

namespace detach::cli::install {

Checks check_power(const Result<Diagnosis>& found) {
  const Check library{.id = "libsystemd", .label = "libsystemd", .section = "keepAwake"};
  const Check logind{.id = "logind", .label = "logind", .section = "keepAwake"};
  const Check polkit{.id = "polkit", .label = "Staying awake", .section = "keepAwake"};
  const Check logout{"logout", "Logout"};
  const auto unknown = [&](Check first, const std::string& reason) {
    Checks checks{std::move(first)};
    for (const auto& check : {logind, polkit, logout})
      checks.push_back(check.is(Verdict::unknown, reason));
    return checks;
  };
  if (!found)
    return unknown(library.is(Verdict::unknown, found.error().message), found.error().message);
  if (found->libsystemd)
    return unknown(library.fails(*found->libsystemd,
                                 "install it (libsystemd0 on Debian) to keep the machine awake and "
                                 "for desktop notices; all else works without it"),
                   "cannot be asked without libsystemd");
  return {
      library.passes("loads"),
      logind.judges(found->logind, "answers", "none is needed where nothing suspends the machine"),
      found->logind ? polkit.is(Verdict::unknown, "there is no logind to ask")
                    : polkit.judges(found->locks, "sleep and the lid can be blocked",
                                    "see 'States' and 'Over SSH' in power.md"),
      logout.judges(found->logout, "sessions outlive it", "run 'detach setup linger'")};
}

} // namespace detach::cli::install
