// inotify, told to report no more than kqueue does: nothing of the writes to a folder's files.
#include "core/platform/posix/native.hpp"

#include <cstring>
#include <map>
#include <mutex>

#include <sys/inotify.h>
#include <unistd.h>

namespace detach::os::native {

Fd change_queue() {
  return Fd{inotify_init1(IN_CLOEXEC | IN_NONBLOCK)};
}

std::shared_ptr<const int> watch_node(int queue, const Path& path) {
  // All watches of one file get the same key, and the last of them removes it.
  static std::mutex mutex;
  static std::map<std::pair<int, int>, int> users;
  const std::uint32_t events =
      is_folder(path) ? IN_CREATE | IN_DELETE | IN_MOVE : IN_MODIFY | IN_ATTRIB;
  const std::scoped_lock lock{mutex};
  const int key = inotify_add_watch(queue, path.c_str(), events | IN_MOVE_SELF | IN_DELETE_SELF);
  if (key < 0)
    return nullptr;
  ++users[{queue, key}];
  return {new int{key}, [queue](const int* owned) {
            const std::unique_ptr<const int> last{owned};
            const std::scoped_lock releasing{mutex};
            if (--users[{queue, *last}] > 0)
              return;
            users.erase({queue, *last});
            inotify_rm_watch(queue, *last);
          }};
}

std::vector<int> take_changes(int queue) {
  std::vector<int> keys;
  std::array<char, 64 * limits::kib> buffer;
  const auto count = read(queue, buffer.data(), buffer.size());
  inotify_event event{};
  for (std::size_t at = 0; std::cmp_less(at, count); at += sizeof event + event.len) {
    std::memcpy(&event, &buffer[at], sizeof event);
    keys.push_back(event.wd);
  }
  return keys;
}

} // namespace detach::os::native
