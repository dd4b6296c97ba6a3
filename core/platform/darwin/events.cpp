// Exits, timers and changes to files, through kqueue(2).
#include "core/platform/darwin/kqueue.hpp"
#include "core/platform/posix/native.hpp"
#include "core/platform/process_table.hpp"
#include "core/platform/wall_timer.hpp"

#include <fcntl.h>

namespace detach::os {

Fd native::process_descriptor(int pid) {
  auto queue = darwin::open_queue();
  const auto watch = [&](std::uint32_t notes) {
    return darwin::submit(queue.get(), {static_cast<uintptr_t>(pid), EVFILT_PROC, EV_ADD, notes});
  };
  // Only one who may signal a process may ask for its status.
  if (queue && (watch(NOTE_EXIT | NOTE_EXITSTATUS) || (errno == EACCES && watch(NOTE_EXIT))))
    return queue;
  return {};
}

std::optional<int> exit_status_of(const ProcessId& id, int handle) {
  std::array<darwin::Event, 1> room{};
  for (const auto& event : darwin::take_events(handle, room)) {
    // The exit can be taken only once. An event that stays keeps the descriptor readable, and has
    // the status, plus one, as its name.
    auto name = event.ident;
    if (event.filter == EVFILT_PROC) {
      name = (event.fflags & NOTE_EXITSTATUS) != 0 ? (event.data & 0xFFFF) + 1 : 0;
      darwin::submit(handle, {name, EVFILT_USER, EV_ADD});
      darwin::submit(handle, {name, EVFILT_USER, 0, NOTE_TRIGGER});
    }
    if (name != 0)
      return exit_status(static_cast<int>(name - 1));
  }
  if (const auto process = find_process(id.pid); process && process->id == id && process->is_zombie)
    return exit_status(process->wait_status);
  return std::nullopt;
}

Result<Fd> wall_timer(Time time) {
  auto queue = darwin::open_queue();
  const darwin::Event timer{.filter = EVFILT_TIMER,
                            .flags = EV_ADD | EV_ONESHOT,
                            .fflags = NOTE_ABSOLUTE | NOTE_USECONDS | NOTE_MACH_CONTINUOUS_TIME,
                            .data = time.time_since_epoch() / 1us};
  if (!queue || !darwin::submit(queue.get(), timer))
    return fail_errno("cannot set a timer");
  return queue;
}

Fd native::change_queue() {
  return darwin::open_queue();
}

/// The key is a descriptor, whose closing ends the watch. O_EVTONLY lets its volume be unmounted.
std::shared_ptr<const int> native::watch_node(int queue, const Path& path) {
  struct Node {
    Fd file;
    int key = file.get();
  };
  const auto node = std::make_shared<Node>(open_file(path, O_EVTONLY | O_NONBLOCK).value_or(Fd{}));
  // A truncation is reported as NOTE_ATTRIB.
  constexpr std::uint32_t notes =
      NOTE_WRITE | NOTE_EXTEND | NOTE_ATTRIB | NOTE_DELETE | NOTE_RENAME | NOTE_REVOKE;
  if (!node->file || !darwin::submit(queue, {static_cast<uintptr_t>(node->key), EVFILT_VNODE,
                                             EV_ADD | EV_CLEAR, notes}))
    return nullptr;
  return {node, &node->key};
}

std::vector<int> native::take_changes(int queue) {
  std::array<darwin::Event, 256> room{};
  std::vector<int> keys;
  for (const auto& event : darwin::take_events(queue, room))
    keys.push_back(static_cast<int>(event.ident));
  return keys;
}

} // namespace detach::os
