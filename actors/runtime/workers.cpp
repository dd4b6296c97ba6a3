#include "actors/runtime/workers.hpp"

namespace detach {

Workers::~Workers() {
  const std::scoped_lock lock{mutex_};
  is_closing_ = true;
  for (auto& queue : lanes_)
    queue.has_work.notify_all();
}

void Workers::run(WorkOrder order, Task task) {
  std::unique_lock lock{mutex_};
  Entry entry{std::move(order), std::move(task)};
  if (!entry.order.key.empty())
    if (const auto [behind, is_free] = held_.try_emplace(entry.order.key); !is_free) {
      behind->second.push_back(std::move(entry));
      return;
    }
  auto& queue = make_ready(std::move(entry));
  // Or the thread would wake only to wait for the lock.
  lock.unlock();
  queue.has_work.notify_one();
}

Workers::Queue& Workers::make_ready(Entry entry) {
  auto& queue = lanes_.at(static_cast<std::size_t>(entry.order.lane));
  queue.ready.push_back(std::move(entry));
  if (queue.ready.size() > queue.idle && queue.threads < threads_in_lane && !is_closing_) {
    threads_.emplace_back([this, &queue] { serve(queue); });
    ++queue.threads;
  }
  return queue;
}

void Workers::serve(Queue& queue) {
  for (std::unique_lock lock{mutex_};;) {
    ++queue.idle;
    queue.has_work.wait(lock, [&] { return is_closing_ || !queue.ready.empty(); });
    --queue.idle;
    if (is_closing_)
      return;
    auto entry = std::move(queue.ready.front());
    queue.ready.pop_front();
    lock.unlock();
    std::exchange(entry.task, {})();
    lock.lock();
    release(entry.order.key);
  }
}

void Workers::release(const std::string& key) {
  const auto behind = held_.find(key);
  if (behind == held_.end())
    return;
  if (behind->second.empty()) {
    held_.erase(behind);
    return;
  }
  make_ready(std::move(behind->second.front())).has_work.notify_one();
  behind->second.pop_front();
}

} // namespace detach
