// Short names for the folders of sockets: symbolic links, in a folder that only this user can
// enter.
#include "core/base/encoding.hpp"
#include "core/platform/own_process.hpp"
#include "core/platform/posix/native.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace detach::os {
namespace {

/// Whoever could write there could lead a client to another socket.
Result<Path> folder_of_aliases() {
  auto folder = native::short_folder() / fmt::format("detach-{}", geteuid());
  if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST)
    return fail_errno("cannot create {}", folder.native());
  struct stat status{};
  if (lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
      status.st_uid != geteuid() || (status.st_mode & 077) != 0)
    return fail(Code::refused,
                "{} is not a private folder of yours; remove it, or set a shorter "
                "DETACH_STATE_ROOT",
                folder.native());
  return folder;
}

std::string alias_name(const Path& target) {
  return sha256_hex(target.native()).substr(0, 12);
}

void remove_dead_aliases(const Path& aliases) {
  for (const auto& alias : list_folder(aliases)) {
    std::error_code ignored;
    const auto target = read_symlink(alias, ignored);
    if (alias.filename() == alias_name(target) && !is_folder(target))
      unlink(alias.c_str());
  }
}

} // namespace

Result<Path> shared_alias(const Path& folder, int /*fd*/) {
  std::error_code error;
  const auto target = absolute(folder, error);
  const auto aliases = TRY(folder_of_aliases());
  auto alias = aliases / alias_name(target);
  if (read_symlink(alias, error) != target) {
    remove_dead_aliases(aliases);
    TRY(replace_link(alias, target));
  }
  return alias;
}

Result<FolderAlias> alias_folder(const Path& folder) {
  auto handle = TRY(open_file(folder, O_RDONLY | O_DIRECTORY));
  auto path = TRY(shared_alias(folder, handle.get()));
  return FolderAlias{std::move(handle), std::move(path)};
}

} // namespace detach::os
