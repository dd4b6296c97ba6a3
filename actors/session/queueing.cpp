// What a session does for its queue: it keeps the last turn's outcome, which the queue goes by, and
// wakes for it.
#include "actors/session/attention.hpp"
#include "actors/session/session.hpp"
#include "core/platform/pause_point.hpp"
#include "core/platform/socket.hpp"
#include "transports/transport.hpp"

namespace detach {

std::optional<Time> Session::follow_last_turn() {
  // After the clock is set back, this run's turns would seem to be an earlier one's.
  if (auto& run = facts_.stored.run; run && run->started_at > now() + 1min)
    run->started_at = now() - 1min;
  auto judged = judge_last_turn(facts_, activity_, now());
  const bool has_changed = std::exchange(facts_.stored.meta.last_turn, judged.turn) != judged.turn;
  if (is_meta_unsaved_)
    save();
  else if (has_changed)
    save_turn();
  return judged.expires_at;
}

void Session::guard_queue() {
  const auto& queue = facts_.stored.queue;
  if (!is_in<lifecycle::phase::Parked>() || !(queue.due_at || queue.after || queue.is_ready))
    keeper_ = {};
  else if (!keeper_)
    keeper_ = guard_parked(paths_, name_).value_or(os::Fd{});
}

void Session::queue_first_prompt(const std::string& text) {
  if (text.empty())
    return;
  request(updated_prompts(), msg::UseQueue{protocol::Enqueue{text}}, no_timeout,
          [this](const Result<protocol::QueueReport>& queued) {
            if (!queued)
              log("the first prompt of {} was lost: {}", name_, queued.error().message);
          });
}

void Session::show_scene() {
  const auto& config = circumstances_.settings.config;
  const auto& queue = facts_.stored.queue;
  const bool may_continue =
      config.continue_after_limit && summary_.record.attention == Attention::limited;
  const bool is_ours = !facts_.stored.damage && facts_.meta().machine_id == os::machine_id();
  // Most sessions in the store never get a prompt, so that actor starts with the first.
  if (is_ours && (queue.count > 0 || queue.is_busy || queue.paused || may_continue) &&
      !std::exchange(has_started_queue_, true))
    prompts_.started();
  if (prompts_.get())
    send(prompts_.get(), msg::Scene{facts_, activity_, circumstances_.settings.rules,
                                    config.continue_after_limit, config.retry_pause});
}

Result<> Session::serve(msg::UseQueue call, const Reply<protocol::QueueReport>& reply) {
  if (facts_.is_unknown() || facts_.stored.damage || facts_.meta().machine_id != os::machine_id())
    return refuse(Action::attach, summary_.record);
  // In a shell, the agent may have been started since the last look.
  const auto pass_on = [this, call = std::move(call), reply] {
    const auto& prompts = updated_prompts();
    save_if_due();
    request(prompts, call, no_timeout, reply);
  };
  if (facts_.is_running() && !facts_.launching)
    agent_watch_.refresh(pass_on);
  else
    pass_on();
  return {};
}

void Session::handle(msg::QueueChanged message) {
  facts_.stored.queue = std::move(message.status);
  update();
}

Result<> Session::handle(msg::Wake message, const Reply<protocol::Relaunched>& reply) {
  const auto check_parked = [this, run = facts_.meta().run_token]() -> Result<> {
    if (is_in<lifecycle::phase::Parked>() && operations_.empty() && run == facts_.meta().run_token)
      return {};
    return fail(Code::parked, "{} cannot be woken just now", name_);
  };
  TRY(check_parked());
  const bool brings_environment = message.caller.environment.has_value();
  scope_.offload(
      [brings_environment, keeper = paths_.keeper_socket(name_)] {
        os::pause_point("queue-wake");
        return brings_environment || os::connect_to(keeper);
      },
      [this, check_parked, caller = std::move(message.caller), reply](bool has_environment) {
        if (!reply.check(check_parked()))
          return;
        // The supervisor's own environment lacks the agent's keys, and is not its user's.
        reply.check(has_environment
                        ? serve(msg::Operate{protocol::Resume{caller}}, reply)
                        : fail(Code::ended, "the environment of {} went with a reboot", name_));
      });
  return {};
}

} // namespace detach
