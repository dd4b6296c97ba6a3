// Files that are private to their user and survive a crash whole.
#pragma once

#include "core/base/limits.hpp"
#include "core/platform/fd.hpp"

#include <filesystem>
#include <vector>

namespace detach {

using Path = std::filesystem::path;

/// By their names alone. A folder is below itself.
bool is_below(const Path& path, const Path& top);

} // namespace detach

namespace detach::os {

/// Opens with O_CLOEXEC; a file that this creates is 0600.
Result<Fd> open_file(const Path& path, int flags);
Result<std::string> read_file(const Path& path, std::size_t limit = limits::small_file_bytes);
/// A missing file reads as an empty one.
Result<std::string> read_file_if_present(const Path& path);
Result<> write_at(int fd, std::string_view bytes, std::uint64_t offset);

enum class Durability : std::uint8_t {
  /// For what means nothing after a reboot.
  until_reboot,
  synced,
};

/// Readers see the old content or the new, never a mix. It refuses what `read_file` would refuse
/// under the same `limit`.
Result<> replace_file(const Path& path, std::string_view content,
                      Durability durability = Durability::synced,
                      std::size_t limit = limits::small_file_bytes);
/// For a file of the user's, which may be a link into their dotfiles. The link stays one.
Result<> replace_linked_file(const Path& path, std::string_view content);
Result<> sync_file(int fd);
Result<> sync_folder(const Path& folder);
/// Syncs every file on the file system that holds `folder`.
Result<> sync_file_system(const Path& folder);
/// Renames, durably.
Result<> move_file(const Path& from, const Path& to);

/// Creates what is missing of `folder` with mode 0700.
Result<> make_folders(const Path& folder);
/// Like `make_folders`, and refuses a folder that belongs to someone else.
Result<> claim_private_folder(const Path& folder);
struct FolderEntry {
  std::string name;
  /// False also where the file system does not tell.
  bool is_regular_file = false;
};
/// In no order; none if it cannot be read. For thousands, since a `Path` is slow to make.
std::vector<FolderEntry> entries_of(const std::string& folder);
/// The entries of `folder` in name order; none if it cannot be read.
std::vector<Path> list_folder(const Path& folder);
/// Follows no link.
Result<> remove_tree(const Path& path);
/// Points `link` at `target` in one step.
Result<> replace_link(const Path& link, const Path& target);
bool exists(const Path& path);
bool is_folder(const Path& path);
std::optional<Time> modified_at(const Path& path);
/// When it last changed in any way, in nanoseconds since 1970. It is 0
/// for a file that is missing, and follows no link.
std::int64_t change_stamp(const Path& path);

/// Takes an exclusive lock that lasts as long as the descriptor; `refused` if it is held.
Result<Fd> try_lock(const Path& path);
/// Whether `path` still names the file that `fd` has open.
bool names_file(const Path& path, int fd);

} // namespace detach::os
