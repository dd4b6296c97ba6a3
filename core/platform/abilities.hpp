// How this system differs from others, where the code above core/platform/ has to know.
#pragma once

#include "core/base/text.hpp"

namespace detach::os {

struct Abilities {
  /// `open_process` gives descriptors. Without them, an exit is found by looking at intervals.
  bool has_process_descriptors = false;
  /// A signal is sent through such a descriptor, and not by pid just after a check.
  bool signals_by_descriptor = false;
  /// `adopt_orphans` has an effect.
  bool adopts_orphans = false;
  /// A `memory_file` is never on a disk. Otherwise it is a temporary file without a name.
  bool has_memory_files = false;
  /// One can sleep until a hang-up without being woken by input.
  bool reports_hang_up_alone = false;
  /// A watch on a folder reports writes to its files. Otherwise use a `PathWatcher`.
  bool watches_files_by_folder = false;
  /// A socket that was sent over another survives its sender's closing it before it has arrived.
  bool keeps_sockets_in_transit = false;
  /// `restrictions_of` tells another process's resource limits.
  bool shows_others_limits = false;
};

const Abilities& abilities();

/// What the above lacks, in words for `doctor`.
Words unsupported_features();

/// The most bytes that a terminal which edits lines takes before the line break. It drops the rest.
std::size_t longest_edited_line();

} // namespace detach::os
