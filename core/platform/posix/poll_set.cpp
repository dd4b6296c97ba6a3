#include "core/platform/poll_set.hpp"

#include "core/platform/posix/native.hpp"

#include <algorithm>

namespace detach::os {

void PollSet::clear() {
  entries_.clear();
  deadline_.reset();
}

void PollSet::watch(int fd, short events) {
  if (events != 0)
    entries_.push_back({fd, events, 0});
}

void PollSet::wait() {
  native::poll_descriptors(entries_, poll_timeout(deadline_));
}

int PollSet::happened(int fd) const {
  const auto entry = std::ranges::find(entries_, fd, &pollfd::fd);
  return entry != entries_.end() ? entry->revents : 0;
}

} // namespace detach::os
