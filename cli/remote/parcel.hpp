// What `hosts install` sends: one archive, its digest and install.sh, in a tar file.
#pragma once

#include "core/platform/spawn.hpp"

namespace detach::cli::remote {

/// The text of packaging/install.sh.
std::string_view install_script();
/// Why it failed: its last words, and those of the tool that it ran.
std::string script_complaint(std::string_view errors);

struct Parcel {
  /// It has no name, so nothing is left of it if the sending is interrupted.
  os::Fd content;
  /// The URL or folder that the archive came from.
  std::string source;
};

/// Takes the archive for `target` from `from`. Without that, it packs this installation's own files
/// if they are for that target, or else turns to where install.sh got them.
Result<Parcel> make_parcel(const std::string& target, const std::optional<std::string>& from,
                           const Environment& environment);

} // namespace detach::cli::remote
