#include "actors/runtime/scheduler.hpp"

#include <caf/detail/simple_actor_clock.hpp>
#include <caf/execution_unit.hpp>
#include <caf/scheduler/abstract_coordinator.hpp>

#include <deque>
#include <mutex>
#include <thread>

namespace detach {
namespace {

/// How many messages an actor takes, and how many actors run, before the others have their turn.
constexpr std::size_t share = 64;

class Scheduler : public caf::scheduler::abstract_coordinator, private caf::execution_unit {
public:
  explicit Scheduler(caf::actor_system& system)
      : abstract_coordinator(system), execution_unit(&system) {}

  static module* make(caf::actor_system& system, caf::detail::type_list<>) {
    return new Scheduler{system};
  }

  [[noreturn]] void run(Reactor& reactor) {
    while (true) {
      clock_.trigger_expired_timeouts();
      for (std::size_t count = 0; count < share && resume_next(); ++count) {
      }
      reactor.turn(may_sleep_in(reactor) ? next_timeout() : Clock::now());
    }
  }

  void enqueue(caf::resumable* actor) override {
    std::unique_lock lock{mutex_};
    ready_.push_back(actor);
    auto* sleeper = std::exchange(sleeps_in_, nullptr);
    lock.unlock();
    if (sleeper != nullptr && std::this_thread::get_id() != thread_)
      sleeper->wake();
  }

  caf::actor_clock& clock() noexcept override { return clock_; }
  void stop() override { stop_actors(); }

private:
  void exec_later(caf::resumable* actor) override { enqueue(actor); }

  /// False if no actor has a message.
  bool resume_next() {
    std::unique_lock lock{mutex_};
    sleeps_in_ = nullptr;
    if (ready_.empty())
      return false;
    auto* actor = ready_.front();
    ready_.pop_front();
    lock.unlock();
    if (actor->resume(this, share) == caf::resumable::resume_later)
      enqueue(actor);
    else
      intrusive_ptr_release(actor);
    return true;
  }

  /// Once this returns true, a message from another thread wakes the reactor.
  bool may_sleep_in(Reactor& reactor) {
    const std::scoped_lock lock{mutex_};
    sleeps_in_ = ready_.empty() ? &reactor : nullptr;
    return ready_.empty();
  }

  Deadline next_timeout() const {
    const auto& timeouts = clock_.schedule();
    return timeouts.empty() ? Deadline{} : timeouts.begin()->first;
  }

  const std::thread::id thread_ = std::this_thread::get_id();
  /// It has no lock, since only actors set timeouts.
  caf::detail::simple_actor_clock clock_;
  std::mutex mutex_;
  /// The actors that have messages, in the order in which they got them.
  std::deque<caf::resumable*> ready_;
  Reactor* sleeps_in_ = nullptr;
};

} // namespace

void use_own_scheduler(caf::actor_system_config& config) {
  config.load<Scheduler>();
}

void run_actors(caf::actor_system& system, Reactor& reactor) {
  dynamic_cast<Scheduler&>(system.scheduler()).run(reactor);
}

} // namespace detach
