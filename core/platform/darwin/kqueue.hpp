// A kqueue as a descriptor that is readable while it has an event. No forked child inherits one.
#pragma once

#include "core/platform/fd.hpp"

#include <span>

#include <fcntl.h>
#include <sys/event.h>

namespace detach::os::darwin {

using Event = struct kevent;

inline Fd open_queue() {
  const int queue = kqueue();
  if (queue < 0)
    return {};
  // A kqueue may take this flag and yet report an error, at which libuv would refuse the queue.
  fcntl(queue, F_SETFL, O_NONBLOCK);
  return adopt(queue);
}

/// False, with errno set, if the kernel refuses it.
inline bool submit(int queue, const Event& change) {
  return kevent(queue, &change, 1, nullptr, 0, nullptr) == 0;
}

/// The part of `room` that was filled, without waiting.
inline std::span<Event> take_events(int queue, std::span<Event> room) {
  const timespec at_once{};
  const int count = kevent(queue, nullptr, 0, room.data(), static_cast<int>(room.size()), &at_once);
  return room.first(count > 0 ? count : 0);
}

} // namespace detach::os::darwin
