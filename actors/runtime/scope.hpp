// An actor's access to time, descriptors, files and blocking work.
//
// Each of these ends in a message that runs a task inside the actor, so tasks may use its state
// without locks, and none runs after the actor has ended. The tasks themselves never leave the
// actor. Code written against a scope needs no CAF.
#pragma once

#include "actors/runtime/workers.hpp"

#include <exception>
#include <set>

namespace detach {

class Scope {
public:
  struct Ports {
    /// Callable from any thread.
    std::function<void(Task)> post;
    std::function<Subscription(Duration, Task)> post_after;
    std::function<void(WorkOrder, Task)> work;
  };

  Scope(Reactor& reactor, Ports ports) : reactor_(reactor), ports_(std::move(ports)) {}
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  /// On the steady clock.
  [[nodiscard]] Subscription after(Duration delay, Task task) const;
  [[nodiscard]] Subscription when_ready(int fd, short events, Task task);
  [[nodiscard]] Subscription while_ready(int fd, short events, Task task);
  [[nodiscard]] Subscription when_changed(const Path& path, Task task);
  [[nodiscard]] Subscription when_ended(const os::ProcessId& process, Task task);

  void soon(Task task) { ports_.post(keep(std::move(task))); }
  /// Like `after`, for what is never cancelled.
  void later(Duration delay, Task task);
  /// A function for any thread to call. The first call has `task` run in the actor.
  Task once(Task task) { return posting(keep(std::move(task))); }
  /// A function with which any thread can have a task run in the actor.
  const std::function<void(Task)>& poster() const { return ports_.post; }

  /// Calls `work` on a worker, which must touch nothing of the actor's, and `then` with its result.
  template <class Work, class Then>
  void offload(WorkOrder order, Work work, Then then) {
    struct Outcome {
      std::optional<decltype(work())> value;
      std::exception_ptr failure;
    };
    const auto outcome = std::make_shared<Outcome>();
    auto done = once([outcome, then = std::move(then)]() mutable {
      // The failure is the actor's, whose supervisor will restart it.
      if (outcome->failure)
        std::rethrow_exception(outcome->failure);
      then(std::move(*outcome->value));
    });
    ports_.work(std::move(order),
                [outcome, work = std::move(work), done = std::move(done)]() mutable {
                  try {
                    outcome->value.emplace(work());
                  } catch (...) {
                    outcome->failure = std::current_exception();
                  }
                  done();
                });
  }

  template <class Work, class Then>
  void offload(Work work, Then then) {
    offload({}, std::move(work), std::move(then));
  }

private:
  /// Holds on to `task`, and gives a stand-in that runs it once if this scope still exists.
  Task keep(Task task);
  /// A function that has `task` run in the actor.
  Task posting(Task task) const { return std::bind_front(ports_.post, std::move(task)); }

  Reactor& reactor_;
  Ports ports_;
  std::set<Subscription> kept_;
};

/// A timer for a moment that is often recomputed but seldom changes.
class Alarm {
public:
  Alarm(Scope& scope, Task task) : scope_(scope), task_(std::move(task)) {}

  /// It may ring early, so the task must set it again.
  void set(Deadline deadline);
  /// For a moment that a stamp on some evidence implies. It is turned into a delay at once.
  void set(std::optional<Time> time);
  /// Spares the wake-up for a moment that no longer matters.
  void clear();

private:
  Scope& scope_;
  Task task_;
  Deadline rings_at_;
  Subscription timer_;
};

} // namespace detach
