#include "actors/prompts/prompts.hpp"

#include "core/session/open_dialog.hpp"
#include "core/session/screen_text.hpp"

namespace detach {
namespace {

/// How long a dialog may still seem open after its answer.
constexpr Duration dialog_closing_time = 500ms;

} // namespace

PromptsActor spawn_prompts(Runtime runtime, const SessionActor& session) {
  return spawn_actor<Prompts>(runtime, session);
}

void Prompts::handle(msg::Scene scene) {
  if (scene.facts.meta().run_token != scene_.facts.meta().run_token)
    is_holder_unguarded_ = false;
  scene_ = std::move(scene);
  if (look_ && (scene_.facts.observed.look >= look_->first || !scene_.facts.is_running()))
    look_.reset();
  queue_.is_holder_silent &= look_.has_value();
  advance();
}

Result<> Prompts::handle(msg::Run call, const Reply<bool>& reply) {
  const auto runner = runs_.insert(runs_.end(), {std::move(call), reply});
  runner->hang_up = when_down(untyped(runner->call.client), [this, runner] {
    if (runner->is_typing) {
      typing_.reset();
      is_typing_ = false;
    }
    runs_.erase(runner);
    advance();
  });
  advance();
  return {};
}

void Prompts::advance() {
  if (!is_typing_ && answerer_)
    advance_answer();
  // A `run` does not wait for a turn to end, as the keys of a person would not.
  if (!is_typing_ && !answerer_ && !runs_.empty() && scene_.activity.source != "start")
    advance_run();
  if (!is_typing_ && !answerer_ && !is_queue_sending())
    advance_asks();
  advance_queue();
  if (runs_.empty() && asks_.empty() && !queue_.sender)
    alarm_.clear();
}

std::optional<std::string> Prompts::unguarded_dialog() const {
  const auto& facts = scene_.facts;
  const bool is_on_terminal = scene_.activity.source == "osc7501" ||
                              (facts.screen && facts.screen->state == State::blocked);
  if (is_on_terminal && !is_holder_unguarded_)
    return std::nullopt;
  return dialog_kind(facts, scene_.activity);
}

void Prompts::advance_run() {
  auto& runner = runs_.front();
  const auto& wanted = runner.call.request;
  const auto progress = [client = wanted.progress ? runner.call.client : ConnectionActor{}] {
    send(client, msg::Items{protocol::item_line(protocol::Nothing{})});
  };
  const auto dialog = unguarded_dialog();
  const auto question = dialog ? dialog_text(scene_.facts.observed.screen) : "";
  if (!dialog) {
    runner.is_typing = true;
    type({.text = wanted.text, .allows_choice = true},
         {progress, std::bind_front(&Prompts::finish_run, this)});
  } else if (is_choice_key(wanted.text, question,
                           scene_.rules->prompts_of(scene_.facts.agent.program))) {
    runner.is_typing = true;
    start_typing(protocol::request_body(protocol::Send{wanted.text}),
                 {progress, [this](const Result<holder::Submitted>& typed) {
                    finish_run(typed ? holder::Submitted{holder::Submission::chose} : typed);
                  }});
  } else if (!is_due(runner.doubts_until)) {
    runner.doubts_until = earliest(runner.doubts_until, after(dialog_closing_time));
    alarm_.set(runner.doubts_until);
  } else {
    finish_run(holder::Submitted{holder::Submission::blocked, *dialog, question});
    scope_.soon([this] { advance(); });
  }
}

void Prompts::finish_run(const Result<holder::Submitted>& typed) {
  auto& runner = runs_.front();
  runner.is_typing = false;
  if (!typed && typed.error().code == Code::incompatible)
    return; // It is tried again, in the way that this holder knows.
  if (runner.reply.check(typed) &&
      runner.reply.check(holder::check_submitted(*typed, scene_.facts.meta().session_name)))
    runner.reply(typed->outcome == holder::Submission::submitted);
  runs_.pop_front();
  // What an `ask` has seen of the input box no longer holds.
  for (auto& asker : asks_)
    asker.ask.look_again();
  queue_.sender.reset();
}

void Prompts::type(holder::Submit submit, Typing::Ports ports) {
  if (is_holder_unguarded_) {
    start_typing(protocol::request_body(protocol::Send{submit.text, true}), std::move(ports));
    return;
  }
  submit.rules = dialog_rules(scene_.facts, *scene_.rules);
  submit.prompts = scene_.rules->prompts_of(scene_.facts.agent.program);
  submit.progress = true;
  submit.pause = pause_before_enter(scene_.facts);
  start_typing(protocol::request_body(submit), std::move(ports));
}

void Prompts::start_typing(json::Value request, Typing::Ports ports) {
  // By the time that it connects, the socket may be the next run's.
  if (const auto& run = scene_.facts.stored.run)
    request.set(holder::meant_run_key, json::encode(run->run_token));
  is_typing_ = true;
  ports.done = [this, done = std::move(ports.done)](const Result<holder::Submitted>& typed) {
    typing_.reset();
    is_typing_ = false;
    is_holder_unguarded_ |= !typed && typed.error().code == Code::incompatible;
    done(typed);
    advance();
  };
  typing_.emplace(scope_, paths_, scene_.facts, request.dump(), std::move(ports));
}

} // namespace detach
