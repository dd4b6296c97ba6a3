// A checkpoint's table of contents (docs/storage.md). Replacing it is what commits a checkpoint:
// whatever it does not name, or lies past the lengths that it gives, is no part of one.
#pragma once

#include "core/session/meta.hpp"

namespace detach {

/// A file in the checkpoint's folder.
struct Piece {
  std::string name;
  std::uint64_t length = 0;
  /// Chained over its whole blocks, so that an append need not read them again.
  std::string blocks_hash;
  /// That chain, continued over the rest.
  std::string hash;
  /// The file's `change_stamp` when it was last written or checked.
  std::int64_t checked_at = 0;

  bool operator==(const Piece&) const = default;
  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("length", self.length);
    field("blocks_hash", self.blocks_hash);
    field("hash", self.hash);
    field("checked_at", self.checked_at);
  }
};

/// A copy of one of the agent's files, which grows as that does.
struct FileCopy {
  /// Below the agent's config folder.
  Path path;
  Piece piece;
  /// Of the source when it last agreed with the copy.
  std::uint64_t inode = 0;
  /// A transcript's `change_stamp` at that time.
  std::int64_t agreed_at = 0;

  /// Whether a source that has this `change_stamp` is known to be as it was then.
  bool agrees_with(std::int64_t stamp) const { return agreed_at != 0 && agreed_at == stamp; }

  bool operator==(const FileCopy&) const = default;
  static void fields(auto& self, auto&& field) {
    field("path", self.path);
    Piece::fields(self.piece, field);
    field("inode", self.inode);
    field("agreed_at", self.agreed_at);
  }
};

struct Manifest {
  int schema = store_schema;
  ProviderName provider;
  std::string id;
  Path home;
  Path cwd;
  Time created_at;
  /// A transcript that was rewritten has a copy for each version.
  std::vector<FileCopy> transcripts;
  /// Companion files too large to archive at each change. They are newer than any archive.
  std::vector<FileCopy> large_files;
  /// Oldest first. Each holds the companion files that had changed since the one before.
  std::vector<Piece> archives;
  /// Companions that changed at or after this, in nanoseconds since 1970, are not archived yet.
  std::int64_t archived_until = 0;

  bool operator==(const Manifest&) const = default;
  static void fields(auto& self, auto&& field) {
    field("schema", self.schema);
    field("provider", self.provider);
    field("id", self.id);
    field("home", self.home);
    field("cwd", self.cwd);
    field("created_at", self.created_at);
    field("transcripts", self.transcripts);
    field("large_files", self.large_files);
    field("archives", self.archives);
    field("archived_until", self.archived_until);
  }
};

inline constexpr std::string_view manifest_file = "manifest.json";

/// Each conversation that a session has been in has a checkpoint of its own.
Path checkpoint_folder(const Path& session_folder, std::string_view id);
/// `not_found` if there is no checkpoint.
Result<Manifest> load_manifest(const Path& folder);
Result<> save_manifest(const Path& folder, const Manifest& manifest);

/// Waits until nothing else reads, writes or deletes that session's checkpoints.
Result<os::Fd> lock_checkpoints(const Path& session_folder);
/// Whether a checkpoint holds a transcript that its agent cannot be shown to have too.
bool holds_only_copy(const Path& session_folder);

} // namespace detach
