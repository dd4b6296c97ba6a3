// The shape that all our actors share, and all that they need of CAF.
//
// An actor is a typed interface and a state class with a `behavior()`. Its messages are structs
// in `detach::msg`; they never leave the process, so they need no serialisation.
#pragma once

#include "actors/runtime/log.hpp"
#include "actors/runtime/restart_policy.hpp"
#include "actors/runtime/scope.hpp"

#include <caf/actor_system.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/send.hpp>
#include <caf/stateful_actor.hpp>
#include <caf/typed_event_based_actor.hpp>

namespace detach::msg {

/// Found by argument-dependent lookup for the types of this namespace alone.
void is_local_message(const auto&);

/// Runs a task of the actor's `Scope`.
struct Resume {
  Task task;
};

} // namespace detach::msg

template <class T>
  requires requires(const T& message) { is_local_message(message); }
struct caf::allowed_unsafe_message_type<T> : std::true_type {};

namespace detach {

template <class... Messages>
using ActorFor = caf::typed_actor<caf::reacts_to<msg::Resume>, caf::reacts_to<Messages>...>;

/// What every actor is spawned with.
struct Runtime {
  caf::actor_system& system;
  Reactor& reactor;
};

/// Also makes an exception in a handler a logged failure of that actor alone.
Scope make_scope(Runtime runtime, caf::scheduled_actor* self);

inline constexpr auto resume = [](const msg::Resume& message) { message.task(); };

/// Spawns an actor with `State{runtime, self, arguments...}`, which is destroyed when it ends.
template <class Handle, class State, class... Arguments>
Handle spawn_actor(Runtime runtime, const Arguments&... arguments) {
  struct Slot {
    std::unique_ptr<State> state;
  };
  using Self = Handle::template stateful_pointer<Slot>;
  const auto make = [arguments...](Self self, Runtime given) -> Handle::behavior_type {
    self->state.state = std::make_unique<State>(given, self, arguments...);
    return self->state.state->behavior();
  };
  // With no argument at all, CAF 0.17 would dereference a null pointer to an empty tuple.
  return runtime.system.spawn(make, runtime);
}

/// A child that is started again when it fails, until the restart policy gives up.
class Supervised {
public:
  struct Ports {
    std::string name;
    std::function<caf::strong_actor_ptr()> spawn;
    Task give_up;
  };

  Supervised(caf::scheduled_actor* parent, Scope& scope, Ports ports)
      : parent_(parent), scope_(scope), ports_(std::move(ports)) {}
  Supervised(const Supervised&) = delete;
  Supervised& operator=(const Supervised&) = delete;
  ~Supervised() { stop(); }

  /// Replaces a child that runs.
  void start();
  void stop();
  /// Does nothing if the message is about another actor.
  void handle(const caf::down_msg& down);
  explicit operator bool() const { return static_cast<bool>(child_); }

  /// A message to a child that is down is dropped: its successor starts from the facts.
  template <class Handle, class Message>
  void send(Message message) const {
    if (child_)
      caf::anon_send(caf::actor_cast<Handle>(child_), std::move(message));
  }

private:
  caf::scheduled_actor* parent_;
  Scope& scope_;
  Ports ports_;
  caf::strong_actor_ptr child_;
  RestartPolicy policy_;
  Subscription restart_;
};

template <class Handle>
caf::strong_actor_ptr untyped(Handle handle) {
  return caf::actor_cast<caf::strong_actor_ptr>(std::move(handle));
}

} // namespace detach
