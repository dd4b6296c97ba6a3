// The queue. `queueing::plan` decides each step, and this carries it out. What is in memory is
// always what is on disk: a change counts only once it has been written.
#include "actors/prompts/prompts.hpp"
#include "actors/prompts/queue_edits.hpp"
#include "actors/runtime/retry.hpp"

namespace detach {
namespace {

/// For what is busy for a moment: a session that is being parked, or a registry that restarts.
constexpr Duration busy_pause = 200ms;
/// For the facts to show what the holder has found in a prompt's way.
constexpr Duration blocked_pause = 1s;
/// A cause such as a full disk may pass. After this many, it is for the user to see to.
constexpr int most_wakes = 30;

} // namespace

Result<> Prompts::handle(msg::UseQueue call, const Reply<protocol::QueueReport>& reply) {
  // What could not be read a while ago may be readable now.
  if (queue_.stored && !*queue_.stored && !queue_.is_on_disk)
    queue_.stored.reset();
  queue_.edits.emplace_back(std::move(call), reply);
  advance();
  return {};
}

bool Prompts::is_queue_sending() const {
  const auto& stored = queue_.stored;
  return stored && *stored && (*stored)->sending && scene_.facts.is_running() &&
         !dialog_kind(scene_.facts, scene_.activity);
}

void Prompts::advance_queue() {
  if (queue_.is_on_disk || !scene_.rules)
    return;
  const auto& meta = scene_.facts.meta();
  if (!queue_.stored) {
    queue_.is_on_disk = true;
    scope_.offload(
        {Lane::saving, meta.session_name},
        [folder = paths_.session(meta)] { return load_queue(folder); },
        [this](Result<Queue> loaded) {
          queue_.is_on_disk = false;
          queue_.stored = std::move(loaded);
          advance();
        });
    return;
  }
  const auto step = plan_queue();
  tell_status(step);
  if (!queue_.edits.empty()) {
    take_edit();
  } else if (!*queue_.stored || queue_.rest || is_typing_) {
    return;
  } else if (!queue_.outcomes.empty()) {
    store(queue_.outcomes.front()(**queue_.stored), [this](const Result<>& saved) {
      if (saved)
        queue_.outcomes.pop_front();
    });
  } else {
    if (!std::holds_alternative<queueing::Send>(step))
      queue_.sender.reset();
    std::visit([this](const auto& one) { carry_out(one); }, step);
  }
}

queueing::Step Prompts::plan_queue() const {
  if (!*queue_.stored)
    return queueing::Wait{};
  const auto& facts = scene_.facts;
  const auto& queue = **queue_.stored;
  auto step = queueing::plan(
      queue, {facts, scene_.activity,
              queue.sending ? scene_.rules->draft(facts.agent.program, facts.observed.screen)
                            : std::nullopt,
              scene_.continues_after_limit, scene_.retry_pause, now(), queue_.has_looked && !look_,
              queue_.enters});
  if (std::holds_alternative<queueing::Wake>(step) && !queue_.caller.environment &&
      queue_.unwakeable_run == facts.meta().run_token)
    return queueing::Wait{"'detach restore', since a reboot has taken its environment"};
  if (std::holds_alternative<queueing::Wake>(step) && queue_.failed_wakes > 0 && queue_.rest)
    return queueing::Wait{.reason = "another try to wake it: " + printable(queue_.wake_error),
                          .is_brief = true};
  if (queue_.is_holder_silent && (std::holds_alternative<queueing::Send>(step) ||
                                  std::holds_alternative<queueing::Look>(step)))
    return queueing::Wait{"its holder to answer"};
  if (const auto& hindrance = queue_.hindrance; std::holds_alternative<queueing::Send>(step) &&
                                                hindrance &&
                                                hindrance->second == facts.observed.output_at)
    return queueing::Wait{hindrance->first};
  return step;
}

void Prompts::tell_status(const queueing::Step& step) {
  const auto& stored = *queue_.stored;
  auto status = stored ? queueing::describe(*stored, step) : status_of(stored);
  if (queue_.write_error) {
    status.fault = printable(*queue_.write_error);
    status.waits_for = "a write that fails: " + *status.fault;
    status.is_ready = false;
  }
  if (std::exchange(queue_.told, status) != status)
    send(session_, msg::QueueChanged{std::move(status)});
}

void Prompts::take_edit() {
  const auto [call, reply] = std::move(queue_.edits.front());
  queue_.edits.pop_front();
  const auto answer = [this, reply](const Result<>& outcome) {
    // An edit that failed is its client's to know of, and is not owed.
    if (!outcome)
      queue_.write_error.reset();
    tell_status(plan_queue());
    if (reply.check(outcome))
      reply(queueing::report(**queue_.stored, *queue_.told, scene_.facts.meta()));
  };
  const auto* edit = std::get_if<protocol::EditQueue>(&call.request);
  const auto& stored = *queue_.stored;
  if (!stored && edit != nullptr && edit->action == protocol::QueueAction::clear) {
    store({}, answer);
    return;
  }
  auto next =
      stored
          ? std::visit(
                [&](const auto& wanted) { return queueing::edited(*stored, wanted, scene_.facts); },
                call.request)
          : fail(Code::failed, "the queue cannot be read: {}; --clear sets it aside",
                 stored.error().message);
  if (next && edit == nullptr)
    queue_.caller = std::get<protocol::Enqueue>(call.request).caller;
  if (next && *next != *stored) {
    store(std::move(*next), answer);
    return;
  }
  answer(next ? Result<>{} : Failure{next.error()});
  scope_.soon([this] { advance(); });
}

void Prompts::store(Queue queue, std::function<void(const Result<>&)> then) {
  const auto& meta = scene_.facts.meta();
  queue_.is_on_disk = true;
  scope_.offload(
      {Lane::saving, meta.session_name},
      [folder = paths_.session(meta), queue, is_damaged = !*queue_.stored]() -> Result<> {
        if (is_damaged)
          TRY(set_queue_aside(folder));
        return save_queue(folder, queue);
      },
      [this, queue, then = std::move(then)](const Result<>& saved) mutable {
        queue_.is_on_disk = false;
        queue_.write_error = saved ? std::nullopt : std::optional{saved.error().message};
        queue_.failed_writes = saved ? 0 : queue_.failed_writes + 1;
        if (saved)
          queue_.stored = std::move(queue);
        else
          rest_queue(retry_pause(queue_.failed_writes));
        if (then)
          then(saved);
        advance();
      });
}

void Prompts::rest_queue(Duration time) {
  queue_.rest = scope_.after(time, [this] {
    queue_.rest.reset();
    advance();
  });
}

void Prompts::pause_queue(std::string reason) {
  queue_.outcomes.emplace_back([this, reason = std::move(reason)](Queue queue) {
    return queueing::pause_for(std::move(queue), reason, scene_.facts);
  });
  scope_.soon([this] { advance(); });
}

void Prompts::carry_out(const queueing::Wait& wait) {
  queue_alarm_.set(wait.until);
  if (std::exchange(queue_.write_error, {}))
    tell_status(wait);
}

void Prompts::carry_out(const queueing::Send& step) {
  // Someone who waits for an `ask` goes first.
  if (!asks_.empty() || !runs_.empty()) {
    queue_.sender.reset();
    return;
  }
  const auto& facts = scene_.facts;
  if (!queue_.sender || queue_.sender->first != step.text) {
    auto created = Asking::create(step.text);
    if (!created) {
      pause_queue(created.error().message);
      return;
    }
    queue_.sender.emplace(step.text, std::move(*created));
  }
  const auto next = queue_.sender->second.advance(facts, scene_.activity, *scene_.rules, now());
  alarm_.set(next.wake_at);
  if (next.look)
    look(next.look->number);
  if (next.outcome || next.submit)
    queue_.sender.reset();
  // With no input box in sight, a person may have left an editor open in the agent's terminal.
  const bool is_boxless = next.submit && facts.observed.typed_at != Time{} &&
                          !scene_.rules->draft(facts.agent.program, facts.observed.screen);
  if (next.outcome || is_boxless) {
    queue_.hindrance.emplace(facts.agent.process ? "its input box to be empty" : "an agent to run",
                             facts.observed.output_at);
    tell_status(plan_queue());
  }
  if (!next.submit || is_boxless)
    return;
  is_typing_ = true;
  store(
      queueing::begin_sending(**queue_.stored, {*next.submit, step.is_continuation}, facts, now()),
      [this, text = *next.submit, seen = facts.observed.input_at,
       run = facts.meta().run_token](const Result<>& saved) {
        is_typing_ = false;
        queue_.enters = 0;
        // Someone may have begun a draft while that was being written.
        if (saved && scene_.facts.observed.input_at == seen && scene_.facts.meta().run_token == run)
          type_for_queue(text, seen);
        else if (saved)
          queue_.outcomes.emplace_back(queueing::unsend);
      });
}

void Prompts::type_for_queue(std::string text, std::optional<Time> input_seen) {
  const bool is_enter_alone = text.empty();
  type({.text = std::move(text), .input_seen = input_seen},
       {[] {},
        [this, is_enter_alone](const Result<holder::Submitted>& typed) {
          // After an error, what the holder has seen tells whether anything was typed.
          queue_.has_looked = false;
          if (!typed || is_enter_alone)
            return;
          if (typed->outcome == holder::Submission::blocked) {
            queue_.outcomes.emplace_back(queueing::unsend);
            rest_queue(blocked_pause);
          } else if (typed->outcome == holder::Submission::withheld) {
            pause_queue("a dialog opened while a prompt was being typed; its text may be in the "
                        "input box");
          }
        }});
}

void Prompts::carry_out(queueing::Look) {
  // An earlier look may have been answered before the typing.
  if (look_ && queue_.has_looked)
    return;
  queue_.has_looked = true;
  look(std::max(scene_.facts.observed.look, look_ ? look_->first : 0) + 1);
}

void Prompts::carry_out(queueing::PressEnter) {
  ++queue_.enters;
  type_for_queue("");
}

void Prompts::carry_out(queueing::Wake) {
  if (std::exchange(queue_.is_waking, true))
    return;
  // A prompt that is queued meanwhile brings an environment, which this try did not have.
  const bool had_environment = queue_.caller.environment.has_value();
  request(session_, msg::Wake{queue_.caller}, no_timeout,
          [this, had_environment](const Result<protocol::Relaunched>& woken) {
            queue_.is_waking = false;
            if (!woken && woken.error().code == Code::ended && !had_environment) {
              queue_.unwakeable_run = scene_.facts.meta().run_token;
            } else if (!woken && woken.error().code != Code::parked) {
              note_failed_wake(woken.error());
              return;
            }
            queue_.failed_wakes = woken ? 0 : queue_.failed_wakes;
            rest_queue(woken ? 0ms : busy_pause);
          });
}

void Prompts::note_failed_wake(const Error& error) {
  if (!scene_.facts.is_parked() || ++queue_.failed_wakes == most_wakes) {
    queue_.failed_wakes = 0;
    pause_queue("it could not be woken: " + error.message);
    rest_queue(busy_pause);
    return;
  }
  queue_.wake_error = error.message;
  rest_queue(retry_pause(queue_.failed_wakes));
  advance();
}

void Prompts::carry_out(const queueing::AwaitOther& other) {
  const auto id = (*queue_.stored)->waiting.front().id;
  if (std::exchange(queue_.awaited, id) == id)
    return;
  request(find<RegistryActor>(),
          msg::AwaitQueue{other.identifier, scene_.facts.meta().session_name}, no_timeout,
          [this, id](const Result<>& ended) {
            if (queue_.awaited != id)
              return;
            queue_.awaited.reset();
            const auto release = [id](Queue queue) {
              for (auto& prompt : queue.waiting)
                prompt.after = prompt.id == id ? std::nullopt : prompt.after;
              return queue;
            };
            if (ended)
              queue_.outcomes.emplace_back(release);
            else if (ended.error().code == Code::refused)
              // Its user, who is told why, decides whether it goes without that wait.
              queue_.outcomes.emplace_back([=, this, error = ended.error()](Queue queue) {
                const bool is_next = !queue.waiting.empty() && queue.waiting.front().id == id;
                return is_next ? queueing::pause_for(
                                     release(queue),
                                     fmt::format("prompt {} cannot wait: {}", id, error.message),
                                     scene_.facts)
                               : queue;
              });
            rest_queue(ended ? 0ms : busy_pause);
          });
}

} // namespace detach
