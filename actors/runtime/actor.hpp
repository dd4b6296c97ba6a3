// The shape that all our actors share, and all that they need of CAF.
//
// An actor is a list of messages and a class with a `handle` for each. A message is a struct in
// `detach::msg`; one that names a `Response` is a request, and its `handle` also takes a `Reply`.
// Messages never leave the process, so they need no serialisation.
#pragma once

#include "actors/runtime/log.hpp"
#include "actors/runtime/race_detection.hpp"
#include "actors/runtime/scope.hpp"
#include "core/store/paths.hpp"

#include <caf/actor_system.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/send.hpp>
#include <caf/stateful_actor.hpp>
#include <caf/typed_actor.hpp>
#include <caf/typed_event_based_actor.hpp>

#include <typeindex>

namespace detach::msg {

/// Found by argument-dependent lookup for the types of this namespace alone.
void is_local_message(const auto&);

/// Runs a task of the actor's `Scope`.
struct RunTask {
  Task task;
};

template <class T>
struct Outcome {
  Result<T> result;
};

} // namespace detach::msg

template <class T>
  requires requires(const T& message) { is_local_message(message); }
struct caf::allowed_unsafe_message_type<T> : std::true_type {};

namespace detach {

template <class Message>
concept IsRequest = requires { typename Message::Response; };

template <class Message>
struct SignatureOf : std::type_identity<caf::reacts_to<Message>> {};
template <IsRequest Message>
struct SignatureOf<Message> : std::type_identity<typename caf::replies_to<Message>::template with<
                                  msg::Outcome<typename Message::Response>>> {};

/// What an actor takes. `Handle` is how others reach it.
template <class... Messages>
struct Interface {
  using Handle =
      caf::typed_actor<caf::reacts_to<msg::RunTask>, typename SignatureOf<Messages>::type...>;
};

/// A response promise, for use inside the actor that made it. Only the first answer counts, and if
/// all copies are dropped without one, as when the actor fails, the caller gets an error at once.
template <class T = void>
class Reply {
public:
  using Promise = caf::typed_response_promise<msg::Outcome<T>>;

  /// For a request that nobody waits for.
  Reply() = default;
  explicit Reply(Promise promise) : pending_(std::make_shared<Pending>(std::move(promise))) {}

  void operator()(Result<T> result) const {
    if (pending_)
      pending_->deliver(std::move(result));
  }

  /// Fails the request unless `outcome` is a success, and says whether it was.
  template <class Other>
  bool check(const Result<Other>& outcome) const {
    if (!outcome)
      (*this)(Failure{outcome.error()});
    return outcome.has_value();
  }

private:
  class Pending {
  public:
    explicit Pending(Promise promise) : promise_(std::move(promise)) {}
    Pending(const Pending&) = delete;
    Pending& operator=(const Pending&) = delete;
    ~Pending() { deliver(Failure{Error{Code::disconnected, "the request was dropped"}}); }

    void deliver(Result<T> result) {
      if (auto promise = std::exchange(promise_, {}))
        promise->deliver(msg::Outcome<T>{std::move(result)});
    }

  private:
    std::optional<Promise> promise_;
  };

  std::shared_ptr<Pending> pending_;
};

template <class Handle>
caf::strong_actor_ptr untyped(Handle handle) {
  return caf::actor_cast<caf::strong_actor_ptr>(std::move(handle));
}

/// Where the actors of which there is one are now, since a restart gives each a new handle.
class AddressBook {
public:
  /// Null while that actor is down.
  template <class Handle>
  Handle find() const {
    const auto entry = entries_.find(typeid(Handle));
    return entry != entries_.end() ? caf::actor_cast<Handle>(entry->second) : Handle{};
  }

  template <class Handle>
  void enter(Handle handle) {
    entries_[typeid(Handle)] = untyped(std::move(handle));
  }

private:
  std::map<std::type_index, caf::strong_actor_ptr> entries_;
};

/// What every actor is spawned with.
struct Runtime {
  caf::actor_system& system;
  Reactor& reactor;
  /// The reactor's `after`, unless a test keeps the time.
  const std::function<Subscription(Duration, Task)>& start_timer;
  Workers& workers;
  AddressBook& addresses;
  const Paths& paths;
};

/// A message to an actor that is down is dropped: its successor starts from the facts.
template <class Handle, class Message>
void send(const Handle& receiver, Message message) {
  if (receiver)
    caf::anon_send(receiver, std::move(message));
}

/// The part of an actor that does not depend on its interface.
class ActorBase {
public:
  /// An exception in a handler becomes a logged failure of that actor alone.
  ActorBase(Runtime runtime, caf::scheduled_actor* self);
  ActorBase(const ActorBase&) = delete;
  ActorBase& operator=(const ActorBase&) = delete;

  Scope& scope() { return scope_; }
  Clock::time_point steady_now() const { return base_->clock().now(); }
  /// Runs `task` when `other` has ended, which it may have already.
  [[nodiscard]] Subscription when_down(const caf::strong_actor_ptr& other, Task task);

protected:
  ~ActorBase() = default;

  template <class Handle>
  Handle find() const {
    return runtime_.addresses.find<Handle>();
  }

  static Failure failure_of(const caf::error& error);

  // These and `Handler` are no lambdas, since the name of a lambda's type has its actor's whole
  // interface in it, and CAF would put a megabyte of such names into the program.
  template <class Response>
  struct OnOutcome {
    std::function<void(Result<Response>)> then;
    /// Null if the request has no timeout.
    caf::scheduled_actor* timed;
    caf::message_id id;

    void operator()(msg::Outcome<Response>& outcome) const {
      // CAF 0.17 would leave the timer to wake an idle supervisor.
      if (timed != nullptr)
        timed->clock().cancel_request_timeout(timed, id);
      then(std::move(outcome.result));
    }
  };

  template <class Response>
  struct OnError {
    std::function<void(Result<Response>)> then;

    void operator()(caf::error& error) const { then(failure_of(error)); }
  };

  const Runtime runtime_;
  const Paths& paths_;
  Scope scope_;

private:
  caf::scheduled_actor* base_;
  std::multimap<caf::actor_addr, std::weak_ptr<Task>> monitored_;
};

/// For a request whose client keeps the time, and may wait for hours.
inline constexpr std::optional<Duration> no_timeout;

template <class Messages>
class Actor : public ActorBase {
public:
  using Interface = Messages;
  using Handle = Messages::Handle;

  struct Origin {
    Runtime runtime;
    Handle::pointer self;
  };

  explicit Actor(Origin origin) : ActorBase(origin.runtime, origin.self), self_(origin.self) {}

protected:
  Handle self() const { return Handle{self_}; }
  void quit() { self_->quit(); }

  /// Calls `then` in this actor with the response, or with why there will be none.
  template <class Receiver, IsRequest Message>
  void request(const Receiver& receiver, Message message, std::optional<Duration> timeout,
               const std::function<void(Result<typename Message::Response>)>& then) {
    if (!receiver) {
      scope_.soon([then] { then(failure_of(caf::sec::request_receiver_down)); });
      return;
    }
    const auto pending =
        self_->request(receiver, timeout ? caf::duration{*timeout} : caf::duration{caf::infinite},
                       std::move(message));
    using Response = Message::Response;
    pending.then(OnOutcome<Response>{then, timeout ? self_ : nullptr, pending.id()},
                 OnError<Response>{then});
  }

private:
  Handle::pointer self_;
};

/// Lets a test make an actor of that kind fail in the middle of a message (docs/testing.md).
void crash_point(std::string_view kind);

namespace detail {

template <class State, class Message>
struct Handler {
  State* state;
  caf::local_actor* self;

  auto operator()(Message& message) const {
    if constexpr (IsRequest<Message>) {
      using Response = Message::Response;
      auto promise = self->make_response_promise<msg::Outcome<Response>>();
      const Reply<Response> reply{promise};
      crash_point(State::kind);
      reply.check(state->handle(std::move(message), reply));
      return promise;
    } else {
      crash_point(State::kind);
      state->handle(std::move(message));
    }
  }
};

struct TaskHandler {
  std::string_view kind;

  void operator()(const msg::RunTask& message) const {
    crash_point(kind);
    message.task();
  }
};

template <class State, class... Messages>
State::Handle::behavior_type behavior_of([[maybe_unused]] State* state,
                                         [[maybe_unused]] caf::local_actor* self,
                                         Interface<Messages...>) {
  return {TaskHandler{State::kind}, Handler<State, Messages>{state, self}...};
}

template <class State>
struct Slot {
  std::unique_ptr<State> state;
};

} // namespace detail

/// Spawns an actor with `State{origin, arguments...}`, which is destroyed when the actor ends.
template <class State, class... Arguments>
State::Handle spawn_actor(Runtime runtime, Arguments... arguments) {
  using Self = VisiblyOrdered<typename State::Handle::template stateful_base<detail::Slot<State>>>*;
  const auto held = std::make_shared<std::tuple<Arguments...>>(std::move(arguments)...);
  const auto make = [held](Self self, Runtime given) -> State::Handle::behavior_type {
    const auto construct = [&](Arguments&... taken) {
      return std::make_unique<State>(typename State::Origin{given, self}, std::move(taken)...);
    };
    self->state.state = std::apply(construct, *held);
    return detail::behavior_of(self->state.state.get(), self, typename State::Interface{});
  };
  // With no argument at all, CAF 0.17 would dereference a null pointer to an empty tuple.
  return runtime.system.spawn(make, runtime);
}

} // namespace detach
