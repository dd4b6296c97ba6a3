#include "core/platform/posix/native.hpp"

#include "core/platform/abilities.hpp"

#include <mutex>

namespace detach::os {

std::size_t longest_edited_line() {
  return 4095;
}

namespace native {

std::string boot_id() {
  static std::mutex mutex;
  static std::string id;
  const std::scoped_lock lock{mutex};
  // A read that failed is not remembered: descriptors may have run out for a moment.
  if (id.empty())
    id = trim(read_file("/proc/sys/kernel/random/boot_id").value_or(""));
  return id;
}

void isolate_child(posix_spawn_file_actions_t& actions, posix_spawnattr_t& /*attributes*/,
                   int first_closed, const Path& folder) {
  posix_spawn_file_actions_addclosefrom_np(&actions, first_closed);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
}

} // namespace native
} // namespace detach::os
