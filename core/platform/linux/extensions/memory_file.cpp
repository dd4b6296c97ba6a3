#include "core/platform/memory_file.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace detach::os {

Result<Fd> memory_file(std::string_view content) {
  Fd file{memfd_create("detach", MFD_CLOEXEC)};
  if (!file)
    return fail_errno("cannot make a memory file");
  TRY(write_all(file.get(), content));
  lseek(file.get(), 0, SEEK_SET);
  return file;
}

} // namespace detach::os
