#include "actors/runtime/scope.hpp"

#include <algorithm>

namespace detach {
namespace {

struct Subscribed {
  std::shared_ptr<Task> task;
  Subscription source;
};

/// Starts a source of events with a stand-in for `task`. A message may already be on its way when
/// the subscription is dropped, so that holds the task weakly.
Subscription subscribe(Task task, const auto& start) {
  auto held = std::make_shared<Task>(std::move(task));
  auto source = start([weak = std::weak_ptr{held}] {
    if (const auto alive = weak.lock())
      (*alive)();
  });
  return std::make_shared<Subscribed>(std::move(held), std::move(source));
}

} // namespace

Subscription Scope::after(Duration delay, Task task) const {
  return subscribe(std::move(task),
                   [&](Task run) { return ports_.post_after(delay, std::move(run)); });
}

void Scope::later(Duration delay, Task task) {
  const auto timer = std::make_shared<Subscription>();
  *timer = ports_.post_after(delay, keep([timer, task = std::move(task)] { task(); }));
}

Subscription Scope::when_ready(int fd, short events, Task task) {
  return subscribe(std::move(task), [&](Task run) {
    return reactor_.when_ready(fd, events, posting(std::move(run)));
  });
}

Subscription Scope::while_ready(int fd, short events, Task task) {
  return subscribe(std::move(task), [&](Task run) {
    return reactor_.while_ready(fd, events, posting(std::move(run)));
  });
}

Subscription Scope::when_changed(const Path& path, Task task) {
  return subscribe(std::move(task),
                   [&](Task run) { return reactor_.when_changed(path, posting(std::move(run))); });
}

Subscription Scope::when_ended(const os::ProcessId& process, Task task) {
  return subscribe(std::move(task),
                   [&](Task run) { return reactor_.when_ended(process, posting(std::move(run))); });
}

Task Scope::keep(Task task) {
  const auto held = std::make_shared<Task>(std::move(task));
  kept_.insert(held);
  return [this, weak = std::weak_ptr{held}] {
    if (const auto alive = weak.lock()) {
      kept_.erase(alive);
      (*alive)();
    }
  };
}

void Alarm::set(Deadline deadline) {
  // Within the margin, it is the same moment as seen from the other clock.
  if (!deadline || (rings_at_ && *rings_at_ <= *deadline + 2ms))
    return;
  rings_at_ = deadline;
  const auto delay = std::chrono::ceil<Duration>(*deadline - Clock::now());
  timer_ = scope_.after(std::max(delay, 0ms) + 1ms, [this] {
    rings_at_.reset();
    task_();
  });
}

void Alarm::clear() {
  rings_at_.reset();
  timer_.reset();
}

void Alarm::set(std::optional<Time> time) {
  if (time)
    set(after(*time - now()));
}

} // namespace detach
