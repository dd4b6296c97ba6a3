#include "actors/runtime/workers.hpp"

namespace detach {

Workers::~Workers() {
  const std::scoped_lock lock{mutex_};
  is_closing_ = true;
  for (auto& queue : lanes_)
    for (auto* sleeper : queue.sleepers)
      sleeper->wake.notify_one();
}

void Workers::run(WorkOrder order, Task task) {
  std::unique_lock lock{mutex_};
  Entry entry{std::move(order), std::move(task)};
  if (!entry.order.key.empty())
    if (const auto [behind, is_free] = held_.try_emplace(entry.order.key); !is_free) {
      behind->second.push_back(std::move(entry));
      return;
    }
  auto* worker = call_worker(make_ready(std::move(entry)));
  // Or the thread would wake only to wait for the lock.
  lock.unlock();
  if (worker != nullptr)
    worker->wake.notify_one();
}

Workers::Queue& Workers::make_ready(Entry entry) {
  auto& queue = lanes_.at(static_cast<std::size_t>(entry.order.lane));
  queue.ready.push_back(std::move(entry));
  return queue;
}

Workers::Worker* Workers::call_worker(Queue& queue) {
  if (!queue.sleepers.empty()) {
    auto* worker = queue.sleepers.back();
    queue.sleepers.pop_back();
    worker->is_called = true;
    return worker;
  }
  if (queue.threads < threads_in_lane && !is_closing_) {
    threads_.emplace_back([this, &queue] { serve(queue); });
    ++queue.threads;
  }
  return nullptr;
}

void Workers::serve(Queue& queue) {
  std::unique_lock lock{mutex_};
  auto& self = workers_.emplace_back();
  while (!is_closing_) {
    if (queue.ready.empty()) {
      queue.sleepers.push_back(&self);
      self.wake.wait(lock, [&] { return std::exchange(self.is_called, false) || is_closing_; });
      continue;
    }
    auto entry = std::move(queue.ready.front());
    queue.ready.pop_front();
    lock.unlock();
    std::exchange(entry.task, {})();
    lock.lock();
    // What is next in its own lane, this thread takes itself.
    if (auto* next = release(entry.order.key); next != nullptr && next != &queue)
      if (auto* worker = call_worker(*next))
        worker->wake.notify_one();
  }
}

Workers::Queue* Workers::release(const std::string& key) {
  const auto behind = held_.find(key);
  if (behind == held_.end())
    return nullptr;
  if (behind->second.empty()) {
    held_.erase(behind);
    return nullptr;
  }
  auto& queue = make_ready(std::move(behind->second.front()));
  behind->second.pop_front();
  return &queue;
}

} // namespace detach
