// The small things in which macOS differs: its identity, disks, peers, and starting a child.
#include "core/platform/abilities.hpp"
#include "core/platform/own_process.hpp"
#include "core/platform/peer.hpp"
#include "core/platform/posix/native.hpp"

#include <climits>

#include <fcntl.h>
#include <malloc/malloc.h>
#include <sys/socket.h>
#include <sys/sysctl.h>
#include <sys/un.h>
#include <unistd.h>
#include <uuid/uuid.h>

namespace detach::os {

const Abilities& abilities() {
  static constexpr Abilities few{.has_process_descriptors = true};
  return few;
}

std::size_t longest_edited_line() {
  return MAX_CANON - 1;
}

const std::string& machine_id() {
  static const auto id = [] {
    uuid_t uuid{};
    const timespec patience{.tv_sec = 5};
    if (gethostuuid(uuid, &patience) != 0)
      return host_name();
    uuid_string_t text{};
    uuid_unparse_lower(uuid, text);
    return std::string{text};
  }();
  return id;
}

/// Unlike kern.boottime, it does not move when the clock is set.
std::string native::boot_id() {
  static const auto id = [] {
    std::array<char, 64> text{};
    auto size = text.size() - 1;
    sysctlbyname("kern.bootsessionuuid", text.data(), &size, nullptr, 0);
    return std::string{text.data()};
  }();
  return id;
}

/// The name is that of the program's file, which `program_link` keeps.
void set_own_name(const char* /*name*/) {}

/// Its allocator has no heap for each thread.
void limit_heaps() {}

void trim_heap() {
  malloc_zone_pressure_relief(nullptr, 0);
}

/// The user's own folder under /var/folders. Unlike TMPDIR, it is not swept every few days.
Path native::short_folder() {
  std::array<char, PATH_MAX> folder{};
  return confstr(_CS_DARWIN_USER_DIR, folder.data(), folder.size()) > 0 ? folder.data() : "/tmp";
}

timespec native::change_time(const struct stat& status) {
  return status.st_ctimespec;
}

/// fsync leaves the data in the drive's cache. It is all that some file systems have.
Result<> sync_file(int fd) {
  if (fcntl(fd, F_FULLFSYNC) == 0)
    return {};
  if ((errno != ENOTSUP && errno != EINVAL && errno != ENOTTY) || fsync(fd) != 0)
    return fail_errno("cannot sync");
  return {};
}

Result<> sync_file_system(const Path& folder) {
  if (const int error = sync_volume_np(folder.c_str(), SYNC_VOLUME_FULLSYNC | SYNC_VOLUME_WAIT))
    return fail_with({error > 0 ? error : errno, std::generic_category()}, "cannot sync {}",
                     folder.native());
  return {};
}

/// A bit that the kernel's poll(2) does not know. posix/fallback/select.cpp gives it its meaning.
const short peer_stopped_sending = 0x2000;

int peer_pid(int socket) {
  pid_t pid = 0;
  socklen_t size = sizeof pid;
  return getsockopt(socket, SOL_LOCAL, LOCAL_PEERPID, &pid, &size) == 0 ? pid : 0;
}

bool peer_is_own_user(int socket) {
  uid_t user = 0;
  gid_t group = 0;
  return getpeereid(socket, &user, &group) == 0 && user == geteuid();
}

/// With this flag a child has only the descriptors that `actions` has named.
void native::isolate_child(posix_spawn_file_actions_t& actions, posix_spawnattr_t& attributes,
                           int /*first_closed*/, const Path& folder) {
  short flags = 0;
  posix_spawnattr_getflags(&attributes, &flags);
  posix_spawnattr_setflags(&attributes, static_cast<short>(flags | POSIX_SPAWN_CLOEXEC_DEFAULT));
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
}

} // namespace detach::os
