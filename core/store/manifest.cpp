#include "core/store/manifest.hpp"

#include "core/platform/retry.hpp"
#include "core/store/document.hpp"
#include "core/store/stored_file.hpp"

#include <algorithm>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace detach {
namespace {

bool agent_has(const Path& folder, const Manifest& manifest, const FileCopy& copy) {
  const auto live = stored_form(manifest.home / copy.path);
  return copy.agrees_with(os::change_stamp(live)) ||
         begin_alike(live, folder / copy.piece.name, copy.piece.length);
}

bool exists_elsewhere(const Path& folder) {
  const auto manifest = load_manifest(folder);
  // Without a usable manifest, nothing says what the folder's files are.
  if (!manifest || manifest->transcripts.empty()) {
    std::error_code unreadable;
    return is_empty(folder, unreadable) && !unreadable;
  }
  return std::ranges::all_of(manifest->transcripts, [&](const FileCopy& copy) {
    return agent_has(folder, *manifest, copy);
  });
}

} // namespace

Path checkpoint_folder(const Path& session_folder, std::string_view id) {
  return session_folder / "checkpoint" / id;
}

Result<Manifest> load_manifest(const Path& folder) {
  return load_document<Manifest>(folder / manifest_file);
}

Result<> save_manifest(const Path& folder, const Manifest& manifest) {
  return save_document(folder / manifest_file, manifest);
}

Result<os::Fd> lock_checkpoints(const Path& session_folder) {
  const auto file = session_folder / "checkpoint.lock";
  auto lock = TRY(os::open_file(file, O_RDWR | O_CREAT | O_NOFOLLOW));
  if (os::retry_interrupted([&] { return flock(lock.get(), LOCK_EX); }) != 0)
    return fail_errno("cannot lock {}", file.native());
  if (!os::names_file(file, lock.get()))
    return fail(Code::not_found, "{} has been deleted", session_folder.native());
  return lock;
}

bool holds_only_copy(const Path& session_folder) {
  const auto all = checkpoint_folder(session_folder, "");
  if (access(all.c_str(), R_OK | X_OK) != 0)
    return errno != ENOENT;
  return !std::ranges::all_of(os::list_folder(all), exists_elsewhere);
}

} // namespace detach
