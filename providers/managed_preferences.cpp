#include "providers/managed_preferences.hpp"

#include "core/platform/process.hpp"
#include "core/platform/spawn.hpp"
#include "core/platform/system.hpp"

#include <unistd.h>

namespace detach {
namespace {

constexpr Duration plutil_time = 10s;

/// The files are usually binary.
Result<std::string> plist_as_json(const Path& file, const Environment& environment) {
  const auto plutil =
      os::is_macos ? Path{"/usr/bin/plutil"} : TRY(os::find_program("plutil", environment, "/"));
  auto ran = TRY(
      os::run({{plutil, "-convert", "json", "-o", "-", "--", file}, environment}, "", plutil_time));
  if (ran.status != 0 || ran.output_is_cut || trim(ran.output).empty())
    return fail(Code::failed, "plutil cannot convert {}: {}", file.native(), ran.complaint());
  return std::move(ran.output);
}

/// A file in a folder that may not be searched can be there all the same.
bool may_exist(const Path& file) {
  return access(file.c_str(), F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

} // namespace

std::vector<ManagedPreferences> read_managed_preferences(std::string_view domain,
                                                         const Environment& environment) {
  const Path root = environment.get("DETACH_MANAGED_PREFERENCES_DIR")
                        .value_or(os::is_macos ? "/Library/Managed Preferences" : "");
  std::vector<ManagedPreferences> found;
  if (root.empty())
    return found;
  for (const auto& folder : {root, root / os::account_name()})
    if (const auto file = folder / fmt::format("{}.plist", domain); may_exist(file))
      found.push_back({file, plist_as_json(file, environment)});
  return found;
}

} // namespace detach
