// Waiting with select(2). The poll(2) of macOS refuses some terminals, reports no hang-up unless
// another event is asked for, and takes the end of a socket's input for one. Here it only tells, of
// a descriptor that is ready, what happened to it.
#include "core/platform/peer.hpp"
#include "core/platform/posix/native.hpp"

#include <algorithm>

#include <fcntl.h>
#include <sys/select.h>
#include <termios.h>

#if defined(__APPLE__) && !defined(_DARWIN_UNLIMITED_SELECT)
#error "without _DARWIN_UNLIMITED_SELECT, select fails for descriptors from 1024 on"
#endif

namespace detach::os::native {
namespace {

/// Between two looks for the hang-up of a descriptor whose unread input keeps it ready.
constexpr Duration hang_up_interval = 100ms;

/// An fd_set of any size.
class DescriptorSet {
public:
  explicit DescriptorSet(int count) : blocks_(count / FD_SETSIZE + 1) {}

  void add(int fd) { FD_SET(fd % FD_SETSIZE, &blocks_[fd / FD_SETSIZE]); }
  bool has(int fd) const { return FD_ISSET(fd % FD_SETSIZE, &blocks_[fd / FD_SETSIZE]) != 0; }
  fd_set* get() { return blocks_.data(); }

private:
  std::vector<fd_set> blocks_;
};

int events_now(int fd, int events) {
  pollfd entry{fd, static_cast<short>(events), 0};
  return poll(&entry, 1, 0) > 0 ? entry.revents : 0;
}

/// POLLHUP and `peer_stopped_sending`, as far as they hold of a readable descriptor.
int endings_of(int fd) {
  const int input = events_now(fd, POLLIN | peer_stopped_sending);
  if ((input & POLLNVAL) != 0) {
    termios settings{};
    const bool is_gone = tcgetattr(fd, &settings) != 0 && errno != ENOTTY && errno != ENODEV;
    return is_gone ? POLLHUP : 0;
  }
  if ((input & (POLLHUP | POLLERR | peer_stopped_sending)) == 0)
    return 0;
  struct stat status{};
  const bool can_be_half_open = fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode);
  if (can_be_half_open && (events_now(fd, POLLOUT) & (POLLHUP | POLLERR)) == 0)
    return peer_stopped_sending;
  return POLLHUP | peer_stopped_sending;
}

int count_ready(std::span<pollfd> entries) {
  return static_cast<int>(
      std::ranges::count_if(entries, [](const pollfd& entry) { return entry.revents != 0; }));
}

int mark_closed(std::span<pollfd> entries) {
  for (auto& entry : entries)
    entry.revents = entry.fd >= 0 && fcntl(entry.fd, F_GETFD) < 0 ? POLLNVAL : 0;
  return count_ready(entries);
}

/// One select(2). `muted` holds the descriptors whose input is unwanted but pending: they are left
/// out, and it is replaced by those that turn out so in this round.
int select_once(std::span<pollfd> entries, std::vector<int>& muted, int timeout) {
  int count = 0;
  for (const auto& entry : entries)
    count = std::max(count, entry.fd + 1);
  DescriptorSet readable{count};
  DescriptorSet writable{count};
  for (const auto& [fd, events, ignored] : entries) {
    // A hang-up also ends a wait for room.
    const bool reads =
        (events & POLLIN) != 0 || ((events & POLLOUT) == 0 && std::ranges::count(muted, fd) == 0);
    if (fd >= 0 && reads)
      readable.add(fd);
    if (fd >= 0 && (events & POLLOUT) != 0)
      writable.add(fd);
  }
  muted.clear();
  timeval limit{timeout / 1000, timeout % 1000 * 1000};
  if (select(count, readable.get(), writable.get(), nullptr, timeout < 0 ? nullptr : &limit) < 0)
    return errno == EBADF ? mark_closed(entries) : -1;
  for (auto& [fd, events, happened] : entries) {
    if (fd < 0 || !(readable.has(fd) || writable.has(fd)))
      continue;
    const int found =
        (readable.has(fd) ? POLLIN : 0) | (writable.has(fd) ? POLLOUT : 0) | endings_of(fd);
    happened = static_cast<short>(found & (events | POLLHUP));
    if (happened == 0)
      muted.push_back(fd);
  }
  return count_ready(entries);
}

} // namespace

int poll_descriptors(std::span<pollfd> entries, int timeout) {
  const auto deadline = timeout < 0 ? Deadline{} : after(Duration{timeout});
  for (auto& entry : entries)
    entry.revents = 0;
  std::vector<int> muted;
  int ready = 0;
  do {
    const auto until = muted.empty() ? deadline : earliest(deadline, after(hang_up_interval));
    ready = select_once(entries, muted, poll_timeout(until));
  } while (ready == 0 && !is_due(deadline));
  return ready;
}

} // namespace detach::os::native
