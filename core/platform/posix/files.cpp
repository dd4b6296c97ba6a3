#include "core/platform/files.hpp"

#include "core/base/encoding.hpp"
#include "core/platform/file_status.hpp"
#include "core/platform/posix/native.hpp"

#include <algorithm>

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

bool detach::is_below(const Path& path, const Path& top) {
  return std::ranges::mismatch(top, path).in1 == top.end();
}

namespace detach::os {
namespace {

/// A random name, so that it is never that of a user's file.
Path temporary_beside(const Path& path) {
  return path.parent_path() / fmt::format(".detach-{}.tmp", random_token());
}

Result<> write_new_file(const Path& path, std::string_view content, Durability durability) {
  const auto file = TRY(open_file(path, O_WRONLY | O_CREAT | O_EXCL | O_NOFOLLOW));
  TRY(write_all(file.get(), content));
  return durability == Durability::synced ? sync_file(file.get()) : Result<>{};
}

std::int64_t stamp_of(const struct stat& status) {
  const auto changed = native::change_time(status);
  return changed.tv_sec * 1'000'000'000 + changed.tv_nsec;
}

} // namespace

Result<Fd> open_file(const Path& path, int flags) {
  Fd file{open(path.c_str(), flags | O_CLOEXEC, 0600)};
  if (!file)
    return fail_errno("cannot open {}", path.native());
  return file;
}

Result<std::string> read_file(const Path& path, std::size_t limit) {
  // O_NONBLOCK keeps a FIFO in the file's place from hanging the reader.
  const auto file = TRY(open_file(path, O_RDONLY | O_NONBLOCK));
  return within(path.native(), read_all(file.get(), limit));
}

Result<std::string> read_file_if_present(const Path& path) {
  auto content = read_file(path);
  return content || content.error().code != Code::not_found ? std::move(content) : "";
}

Result<> write_at(int fd, std::string_view bytes, std::uint64_t offset) {
  if (lseek(fd, static_cast<off_t>(offset), SEEK_SET) < 0)
    return fail_errno("cannot seek");
  return write_all(fd, bytes);
}

Result<> replace_file(const Path& path, std::string_view content, Durability durability,
                      std::size_t limit) {
  if (content.size() > limit)
    return fail(Code::invalid, "{} would be larger than the limit of {} bytes", path.native(),
                limit);
  const auto temporary = temporary_beside(path);
  auto outcome = write_new_file(temporary, content, durability);
  if (outcome && rename(temporary.c_str(), path.c_str()) != 0)
    outcome = fail_errno("cannot rename");
  if (!outcome) {
    unlink(temporary.c_str());
    return within(path.native(), outcome);
  }
  return durability == Durability::synced ? sync_folder(path.parent_path()) : outcome;
}

Result<> replace_linked_file(const Path& path, std::string_view content) {
  std::error_code error;
  const auto target = std::filesystem::weakly_canonical(path, error);
  return replace_file(error ? path : target, content);
}

Result<> sync_folder(const Path& folder) {
  const auto handle = TRY(open_file(folder, O_RDONLY | O_DIRECTORY));
  return within(folder.native(), sync_file(handle.get()));
}

Result<> move_file(const Path& from, const Path& to) {
  if (rename(from.c_str(), to.c_str()) != 0)
    return fail_errno("cannot move a file to {}", to.native());
  return sync_folder(to.parent_path());
}

Result<> make_folders(const Path& folder) {
  if (is_folder(folder))
    return {};
  if (folder.has_relative_path())
    TRY(make_folders(folder.parent_path()));
  if (mkdir(folder.c_str(), 0700) != 0 && (errno != EEXIST || !is_folder(folder)))
    return fail_errno("cannot create {}", folder.native());
  return {};
}

Result<> claim_private_folder(const Path& folder) {
  TRY(make_folders(folder));
  struct stat status{};
  if (stat(folder.c_str(), &status) != 0 || status.st_uid != geteuid())
    return fail(Code::refused, "{} belongs to another user; set HOME or DETACH_STATE_ROOT",
                folder.native());
  return {};
}

std::vector<FolderEntry> entries_of(const std::string& folder) {
  std::vector<FolderEntry> entries;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing{opendir(folder.c_str()), closedir};
  while (const auto* entry = listing ? readdir(listing.get()) : nullptr)
    if (const std::string_view name = entry->d_name; name != "." && name != "..")
      entries.push_back({std::string{name}, entry->d_type == DT_REG});
  return entries;
}

std::vector<Path> list_folder(const Path& folder) {
  auto entries = entries_of(folder);
  std::ranges::sort(entries, {}, &FolderEntry::name);
  std::vector<Path> paths;
  paths.reserve(entries.size());
  for (const auto& entry : entries)
    paths.push_back(folder / entry.name);
  return paths;
}

Result<> remove_tree(const Path& path) {
  std::error_code error;
  std::filesystem::remove_all(path, error);
  if (error)
    return fail_with(error, "cannot remove {}", path.native());
  return {};
}

Result<> replace_link(const Path& link, const Path& target) {
  const auto temporary = temporary_beside(link);
  if (symlink(target.c_str(), temporary.c_str()) != 0 ||
      rename(temporary.c_str(), link.c_str()) != 0)
    return fail_errno("cannot link {}", link.native());
  return {};
}

bool exists(const Path& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0;
}

bool is_folder(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

std::optional<Time> modified_at(const Path& path) {
  std::error_code error;
  const auto time = std::filesystem::last_write_time(path, error);
  if (error)
    return std::nullopt;
  return std::chrono::floor<Duration>(std::chrono::file_clock::to_sys(time));
}

std::int64_t change_stamp(const Path& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 ? stamp_of(status) : 0;
}

std::optional<FileStatus> status_of_file(const Path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
    return std::nullopt;
  return FileStatus{static_cast<std::uint64_t>(status.st_size), status.st_ino, stamp_of(status)};
}

Result<Fd> try_lock(const Path& path) {
  auto file = TRY(open_file(path, O_RDWR | O_CREAT | O_NOFOLLOW));
  if (flock(file.get(), LOCK_EX | LOCK_NB) == 0)
    return file;
  if (errno == EWOULDBLOCK)
    return fail(Code::refused, "{} is locked by another process", path.native());
  return fail_errno("cannot lock {}", path.native());
}

bool names_file(const Path& path, int fd) {
  struct stat named{};
  struct stat opened{};
  return stat(path.c_str(), &named) == 0 && fstat(fd, &opened) == 0 &&
         named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

} // namespace detach::os
