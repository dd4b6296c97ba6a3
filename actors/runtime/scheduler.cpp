#include "actors/runtime/scheduler.hpp"

#include <caf/policy/unprofiled.hpp>
#include <caf/scheduler/coordinator.hpp>

#include <condition_variable>
#include <deque>
#include <mutex>

namespace detach {
namespace {

/// The actors that have messages, in the order in which they got them.
class ReadyActors {
public:
  void push(caf::resumable* actor) {
    std::unique_lock lock{mutex_};
    actors_.push_back(actor);
    // No handler blocks, so a sender's own thread is soon free for the receiver.
    const bool needs_help = !runs_actors || actors_.size() > short_line;
    lock.unlock();
    if (needs_help)
      has_actor_.notify_one();
  }

  caf::resumable* take() {
    runs_actors = true;
    std::unique_lock lock{mutex_};
    has_actor_.wait(lock, [this] { return !actors_.empty(); });
    auto* actor = actors_.front();
    actors_.pop_front();
    return actor;
  }

  std::deque<caf::resumable*> take_all() {
    const std::scoped_lock lock{mutex_};
    return std::exchange(actors_, {});
  }

private:
  static constexpr std::size_t short_line = 8;
  static inline thread_local bool runs_actors = false;

  std::mutex mutex_;
  std::condition_variable has_actor_;
  std::deque<caf::resumable*> actors_;
};

/// `ReadyActors`, under the names that CAF calls.
// NOLINTBEGIN(readability-identifier-naming, readability-convert-member-functions-to-static)
struct SchedulingPolicy : caf::policy::unprofiled {
  struct coordinator_data : ReadyActors {
    explicit coordinator_data(caf::scheduler::abstract_coordinator*) {}
  };
  struct worker_data {
    explicit worker_data(caf::scheduler::abstract_coordinator*) {}
  };

  void central_enqueue(auto* all, caf::resumable* actor) { all->data().push(actor); }
  void external_enqueue(auto* one, caf::resumable* actor) { one->parent()->data().push(actor); }
  void internal_enqueue(auto* one, caf::resumable* actor) { external_enqueue(one, actor); }
  void resume_job_later(auto* one, caf::resumable* actor) { external_enqueue(one, actor); }
  caf::resumable* dequeue(auto* one) { return one->parent()->data().take(); }
  void foreach_resumable(auto*, auto) {}
  void foreach_central_resumable(auto* all, auto visit) {
    std::ranges::for_each(all->data().take_all(), visit);
  }
};
// NOLINTEND(readability-identifier-naming, readability-convert-member-functions-to-static)

} // namespace

void use_own_scheduler(caf::actor_system_config& config) {
  config.load<caf::scheduler::coordinator<SchedulingPolicy>>();
  config.set("scheduler.max-threads", 2);
}

} // namespace detach
