// The `answer` in hand. `Answering` decides each step, and this carries them out.
#include "actors/prompts/prompts.hpp"
#include "core/platform/pause_point.hpp"

namespace detach {

Result<> Prompts::handle(msg::Choose call, const Reply<protocol::Chosen>& reply) {
  // Had it to wait in line, it would answer a question that its caller has not seen.
  if (answerer_)
    return fail(Code::refused, "{} is being given another answer",
                scene_.facts.meta().session_name);
  answerer_.emplace(TRY(Answering::create(std::move(call.request))), reply);
  answerer_->hang_up = when_down(untyped(call.client), [this] {
    if (answerer_->is_typing) {
      typing_.reset();
      is_typing_ = false;
    }
    answerer_.reset();
    advance();
  });
  advance();
  return {};
}

void Prompts::advance_answer() {
  auto& answerer = *answerer_;
  auto step = answerer.answer.advance(scene_.facts, scene_.activity, *scene_.rules,
                                      answerer.elapsed(), now());
  if (step.outcome) {
    answerer.reply(std::move(*step.outcome));
    answerer_.reset();
  } else if (step.press) {
    os::pause_point("answer");
    answerer.is_typing = true;
    step.press->pause = pause_before_enter(scene_.facts);
    start_typing(protocol::request_body(*step.press),
                 {[] {},
                  [&answerer](const Result<holder::Submitted>& typed) {
                    answerer.is_typing = false;
                    answerer.answer.take(typed, answerer.elapsed());
                  }});
  } else if (step.pause) {
    answerer.pause = scope_.after(*step.pause, [this] { advance(); });
  }
}

} // namespace detach
