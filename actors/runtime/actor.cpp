#include "actors/runtime/actor.hpp"

namespace detach {
namespace {

using Resumable = ActorFor<>;

/// Each job gets a worker of its own, so that a dead mount under one session delays no other.
Resumable::behavior_type worker(Resumable::pointer self, const Task& job) {
  job();
  self->quit();
  return {resume};
}

caf::error log_exception(std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::exception& exception) {
    log("an actor failed: {}", exception.what());
  }
  return caf::sec::runtime_error;
}

} // namespace

Scope make_scope(Runtime runtime, caf::scheduled_actor* self) {
  self->set_exception_handler(log_exception);
  const auto handle = caf::actor_cast<Resumable>(caf::strong_actor_ptr{self->ctrl()});
  return {runtime.reactor,
          {.post = [handle](Task task) { caf::anon_send(handle, msg::Resume{std::move(task)}); },
           .post_after =
               [handle](Duration delay, Task task) {
                 caf::delayed_anon_send(handle, delay, msg::Resume{std::move(task)});
               },
           .work = [&system = runtime.system](
                       Task task) { system.spawn<caf::detached>(worker, std::move(task)); }}};
}

void Supervised::start() {
  stop();
  child_ = ports_.spawn();
  parent_->monitor(child_);
}

void Supervised::stop() {
  restart_.reset();
  if (const auto child = std::exchange(child_, nullptr))
    caf::anon_send_exit(child, caf::exit_reason::user_shutdown);
}

void Supervised::handle(const caf::down_msg& down) {
  if (!child_ || down.source != child_->address())
    return;
  child_ = nullptr;
  if (const auto pause = policy_.on_failure(parent_->clock().now())) {
    log("{} failed and restarts in {}", ports_.name, format_duration(*pause));
    restart_ = scope_.after(*pause, [this] { start(); });
  } else {
    log("{} keeps failing and stays down", ports_.name);
    ports_.give_up();
  }
}

} // namespace detach
