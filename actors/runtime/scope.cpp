#include "actors/runtime/scope.hpp"

#include <algorithm>

namespace detach {
namespace {

/// A message may already be on its way when its subscription is dropped, so it holds this weakly.
struct Cancellable {
  Task task;
  Subscription source;
};

Task unless_cancelled(const std::shared_ptr<Cancellable>& cancellable) {
  return [weak = std::weak_ptr{cancellable}] {
    if (const auto alive = weak.lock())
      alive->task();
  };
}

} // namespace

Subscription Scope::after(Duration delay, Task task) const {
  auto timer = std::make_shared<Cancellable>(std::move(task));
  timer->source = ports_.post_after(delay, unless_cancelled(timer));
  return timer;
}

void Scope::later(Duration delay, Task task) {
  const auto timer = std::make_shared<Subscription>();
  *timer = ports_.post_after(delay, keep([timer, task = std::move(task)] { task(); }));
}

Subscription Scope::when_ready(int fd, short events, Task task) {
  auto wait = std::make_shared<Cancellable>(std::move(task));
  wait->source =
      reactor_.when_ready(fd, events, std::bind_front(ports_.post, unless_cancelled(wait)));
  return wait;
}

Subscription Scope::when_changed(const Path& path, Task task) {
  auto watch = std::make_shared<Cancellable>(std::move(task));
  watch->source =
      reactor_.when_changed(path, std::bind_front(ports_.post, unless_cancelled(watch)));
  return watch;
}

Subscription Scope::when_ended(const os::ProcessId& process, Task task) {
  auto wait = std::make_shared<Cancellable>(std::move(task));
  wait->source = reactor_.when_ended(process, std::bind_front(ports_.post, unless_cancelled(wait)));
  return wait;
}

Task Scope::keep(Task task) {
  const auto held = std::make_shared<Cancellable>(std::move(task));
  kept_.insert(held);
  return [this, weak = std::weak_ptr{held}] {
    if (const auto alive = weak.lock()) {
      kept_.erase(alive);
      alive->task();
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

void Alarm::set(std::optional<Time> time) {
  if (time)
    set(after(*time - now()));
}

} // namespace detach
