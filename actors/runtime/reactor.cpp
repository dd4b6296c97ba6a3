#include "actors/runtime/reactor.hpp"

#include "actors/runtime/event_loop.hpp"
#include "core/platform/exit_watch.hpp"

namespace detach {
namespace {

using Repeat = EventLoop::Repeat;

/// `watched` is released only after the loop has let go of it.
Subscription subscription_to(std::shared_ptr<EventLoop> loop, EventLoop::Id wait,
                             std::shared_ptr<void> watched = {}) {
  return on_drop(
      [loop = std::move(loop), wait, watched = std::move(watched)] { loop->cancel(wait); });
}

} // namespace

Subscription on_drop(Task task) {
  return {nullptr, [task = std::move(task)](void*) { task(); }};
}

Result<Reactor> Reactor::open() {
  return Reactor{TRY(EventLoop::open())};
}

void Reactor::turn(Deadline deadline) {
  loop_->turn(deadline);
}

void Reactor::wake() {
  loop_->wake();
}

Subscription Reactor::after(Duration delay, Task task) {
  // libuv counts whole milliseconds, and so may be early by one.
  const auto time_left = [due = detach::after(delay)] {
    return is_due(due) ? std::nullopt : std::optional{std::max(Duration{poll_timeout(due)}, 1ms)};
  };
  return subscription_to(loop_, loop_->watch_condition(delay, time_left, std::move(task)));
}

Subscription Reactor::when_ready(int fd, short events, Task task) {
  return subscription_to(loop_, loop_->watch_descriptor(fd, events, Repeat::no, std::move(task)));
}

Subscription Reactor::while_ready(int fd, short events, Task task) {
  return subscription_to(loop_, loop_->watch_descriptor(fd, events, Repeat::yes, std::move(task)));
}

Subscription Reactor::when_changed(const Path& path, Task task) {
  return subscription_to(loop_, loop_->watch_path(path, std::move(task)));
}

Subscription Reactor::when_ended(const os::ProcessId& process, Task task) {
  const auto watch = std::make_shared<os::ExitWatch>(process);
  const auto check = [watch] {
    return watch->has_ended() ? std::nullopt : std::optional<Duration>{os::ExitWatch::interval};
  };
  const auto wait = watch->fd() >= 0
                        ? loop_->watch_descriptor(watch->fd(), POLLIN, Repeat::no, std::move(task))
                        : loop_->watch_condition(0ms, check, std::move(task));
  return subscription_to(loop_, wait, watch);
}

} // namespace detach
