// The parts of files.hpp that differ between systems.
#include "core/platform/files.hpp"

#include "core/platform/posix/native.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace detach::os {

timespec native::change_time(const struct stat& status) {
  return status.st_ctim;
}

Result<> sync_file(int fd) {
  if (fsync(fd) != 0)
    return fail_errno("cannot sync");
  return {};
}

Result<> sync_file_system(const Path& folder) {
  if (syncfs(TRY(open_file(folder, O_RDONLY | O_DIRECTORY)).get()) != 0)
    return fail_errno("cannot sync {}", folder.native());
  return {};
}

} // namespace detach::os
