// Brings a checkpoint up to date, at the cost of what has changed.
//
// Nothing sound that the current manifest names is overwritten: copies only grow, archives are new
// files, and all is synced before the manifest is replaced. So a crash or a full disk at any point
// leaves the previous checkpoint whole.
#pragma once

#include "core/store/manifest.hpp"

namespace detach::checkpoint {

struct Subject {
  Conversation conversation;
  Path cwd;
  /// Look for transcripts beyond those that the manifest has, which may read many files.
  bool discover = true;
  /// Read all of the checkpoint for damage to mend, not only the files that have been touched.
  bool audit = false;
};

struct Written {
  /// When the checkpoint last changed; nothing if there is nothing to keep yet.
  std::optional<Time> at;
  bool changed = false;
  /// The checkpoint stands, but a live transcript no longer continues it.
  std::optional<std::string> warning;
  /// It is now made of other files, and not only of longer ones.
  bool pieces_changed = false;
};

/// The caller holds `lock_checkpoints`.
Result<Written> write(const Path& folder, const Subject& subject);

} // namespace detach::checkpoint
