// Waits for descriptors, files, processes and timers, so that no actor has to.
#pragma once

#include "core/platform/process.hpp"

#include <functional>
#include <memory>

namespace detach {

using Task = std::function<void()>;
/// Cancels what it stands for when it is dropped.
using Subscription = std::shared_ptr<void>;

/// Runs `task` when the last copy is dropped. It points nowhere, so it tests as false while held.
Subscription on_drop(Task task);

class EventLoop;

/// It is for one thread, and so are its subscriptions. Tasks must do no more than send a message;
/// one that was already due may still run after its subscription is dropped.
class Reactor {
public:
  static Result<Reactor> open();

  /// Runs the tasks that are due. If there are none it waits for one, but not past `deadline`, and
  /// it may return sooner.
  void turn(Deadline deadline);
  /// Ends the wait of the current or the next `turn`. Any thread may call it.
  void wake();

  /// Once, on the steady clock, and never early.
  Subscription after(Duration delay, Task task);
  /// Once, when `fd` has poll(2) `events` or hangs up. It replaces any earlier wait for `fd`, and
  /// makes `fd` non-blocking. Close `fd` only once the task has run or the subscription is dropped.
  Subscription when_ready(int fd, short events, Task task);
  /// The same in every turn until it is dropped, which spares libuv's six system calls for a new
  /// wait. `events` must have POLLIN, and the task may find that another has taken the input.
  Subscription while_ready(int fd, short events, Task task);
  /// Whenever `path` is written, made or removed; with a trailing slash, anything in that folder.
  /// While its folder is missing, when that may have changed. It follows a folder that is made
  /// anew.
  Subscription when_changed(const Path& path, Task task);
  /// Once, when the process is known to have ended, which may be at once.
  Subscription when_ended(const os::ProcessId& process, Task task);

private:
  explicit Reactor(std::shared_ptr<EventLoop> loop) : loop_(std::move(loop)) {}

  std::shared_ptr<EventLoop> loop_;
};

} // namespace detach
