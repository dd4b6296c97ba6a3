// Two functions that came with glibc 2.34, for programs that must also start on an older one.
// Each calls the machine's own if it has one.
#include <cstdlib>
#include <vector>

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

namespace {

template <class Function>
Function* from_glibc(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

std::vector<int> open_descriptors(int first) {
  std::vector<int> found;
  if (DIR* folder = opendir("/proc/self/fd")) {
    while (const dirent* entry = readdir(folder))
      if (const int fd = std::atoi(entry->d_name);
          entry->d_name[0] != '.' && fd >= first && fd != dirfd(folder))
        found.push_back(fd);
    closedir(folder);
    return found;
  }
  // There was no descriptor left to list them with.
  for (int fd = first, limit = getdtablesize(); fd < limit; ++fd)
    if (fcntl(fd, F_GETFD) >= 0)
      found.push_back(fd);
  return found;
}

} // namespace

extern "C" void closefrom(int first) noexcept {
  if (auto* own = from_glibc<decltype(closefrom)>(__func__))
    return own(first);
  for (const int fd : open_descriptors(first))
    close(fd);
}

// Other threads may open and close descriptors until the child starts. Those that they open are
// closed on exec, and glibc ignores an action that closes a closed one.
extern "C" int posix_spawn_file_actions_addclosefrom_np(posix_spawn_file_actions_t* actions,
                                                        int first) noexcept {
  static auto* const own = from_glibc<decltype(posix_spawn_file_actions_addclosefrom_np)>(__func__);
  if (own != nullptr)
    return own(actions, first);
  int error = 0;
  for (const int fd : open_descriptors(first))
    if (const int failure = posix_spawn_file_actions_addclose(actions, fd))
      error = failure;
  return error;
}
