// Where detach's own programs are, given that npm deletes a package's folder under running
// processes. A supervisor starts holders, and a holder supervisors, for as long as they live, so in
// an npm installation both run from a copy in the state folder.
#pragma once

#include "core/store/paths.hpp"

#include <set>

namespace detach {

/// The path that `detach` had at the first call. After an upgrade by npm, the new one is there.
const Path& own_command();
/// Whether the programs in `prefix`/bin are part of the npm package.
bool is_from_npm(const Path& prefix);
/// The prefixes from which some process runs.
std::set<Path> prefixes_in_use();

/// The folder of all copies.
Path program_copies(const Paths& paths);
/// Copies what is missing of this version's detachd and detach-holder, and gives their folder.
Result<Path> copy_programs(const Paths& paths);
/// Those of this version's copies that differ from their digests.
std::vector<Path> damaged_copies(const Paths& paths);

/// The detachd or detach-holder to start: the copy for npm, unless none can be made.
Path lasting_program(const Paths& paths, std::string_view name);

} // namespace detach
