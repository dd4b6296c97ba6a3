#include "actors/runtime/actor.hpp"

#include "core/platform/pause_point.hpp"

namespace detach {
namespace {

caf::error log_exception(std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::exception& exception) {
    log("an actor failed: {}", exception.what());
  }
  return caf::sec::runtime_error;
}

Scope::Ports ports_of(Runtime runtime, caf::scheduled_actor* self) {
  const auto handle = caf::actor_cast<Interface<>::Handle>(caf::strong_actor_ptr{self->ctrl()});
  return {.post = [handle](Task task) { send(handle, msg::RunTask{std::move(task)}); },
          .post_after =
              [handle, &start_timer = runtime.start_timer](Duration delay, Task task) {
                return start_timer(
                    delay, [handle, task = std::move(task)] { send(handle, msg::RunTask{task}); });
              },
          .work = std::bind_front(&Workers::run, &runtime.workers)};
}

} // namespace

ActorBase::ActorBase(Runtime runtime, caf::scheduled_actor* self)
    : runtime_(runtime), paths_(runtime.paths), scope_(runtime.reactor, ports_of(runtime, self)),
      base_(self) {
  self->set_exception_handler(log_exception);
  self->set_down_handler([this](const caf::down_msg& down) {
    while (const auto entry = monitored_.extract(down.source))
      if (const auto task = entry.mapped().lock())
        (*task)();
  });
}

Subscription ActorBase::when_down(const caf::strong_actor_ptr& other, Task task) {
  auto held = std::make_shared<Task>(std::move(task));
  monitored_.emplace(other->address(), held);
  base_->monitor(other);
  return held;
}

Failure ActorBase::failure_of(const caf::error& error) {
  if (error == caf::sec::request_timeout)
    return fail(Code::timed_out, "a part of detachd did not answer in time");
  return fail(Code::disconnected, "a part of detachd has failed; see 'detach daemon logs'");
}

void crash_point(std::string_view kind) {
  static const auto folder = Environment::current().get(os::pause_points_variable);
  if (std::error_code ignored;
      folder && remove(Path{*folder} / fmt::format("crash-{}", kind), ignored))
    throw std::runtime_error{fmt::format("a test has crashed the {}", kind)};
}

} // namespace detach
