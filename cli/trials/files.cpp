// Trials of keeping files whole and private.
#include "cli/trials/trial.hpp"
#include "core/platform/file_status.hpp"

#include <sys/stat.h>

namespace detach::cli::trials {
namespace {

Result<std::string> try_syncing(const Path& folder) {
  TRY(os::replace_file(folder / "file", "content"));
  TRY(os::sync_file_system(folder));
  const auto status = os::status_of_file(folder / "file");
  TRY(expect(status && status->size == 7 && status->change_stamp > 0, "a file has a status"));
  return "a file, its folder and its file system are synced";
}

Result<std::string> try_locking(const Path& folder) {
  auto lock = TRY(os::try_lock(folder / "lock"));
  const auto second = os::try_lock(folder / "lock");
  TRY(expect(!second && second.error().code == Code::refused, "a lock has one holder"));
  lock = {};
  TRY(os::try_lock(folder / "lock"));
  return "a lock has one holder, and ends with its descriptor";
}

/// A project's lock is named after its path, so every spelling must lead to the same one.
Result<std::string> try_case(const Path& folder) {
  TRY(os::make_folders(folder / "Project"));
  if (!os::exists(folder / "project"))
    return "the temporary folder tells upper case from lower";
  std::error_code ignored;
  TRY(expect(canonical(folder / "project", ignored) == folder / "Project",
             "a path resolves to its spelling on disk"));
  return "case is ignored, and a path resolves to its spelling on disk";
}

Result<std::string> try_nameless_file(const Path& /*folder*/) {
  const auto file = TRY(os::memory_file("secret"));
  struct stat status{};
  TRY(expect(fstat(file.get(), &status) == 0 && status.st_nlink == 0, "it has no name"));
  TRY(expect(TRY(os::read_all(file.get(), limits::kib)) == "secret", "it holds what it was given"));
  return "input is passed on in a file without a name";
}

Result<std::string> try_memory_file(const Path& folder) {
  struct stat file{};
  struct stat disk{};
  TRY(expect(fstat(TRY(os::memory_file("")).get(), &file) == 0 &&
                 stat(folder.c_str(), &disk) == 0 && file.st_dev != disk.st_dev,
             "it is not in the temporary folder's file system"));
  return "that file is in memory only";
}

} // namespace

Trials file_trials() {
  return {{"sync", "Syncing", try_syncing},
          {"locks", "Locks", try_locking},
          {"case", "Case", try_case},
          {"nameless_file", "Nameless file", try_nameless_file},
          {"memory_file", "Memory file", try_memory_file, &os::Abilities::has_memory_files,
           "that file is in the temporary folder, so a session's environment may reach the disk"}};
}

} // namespace detach::cli::trials
