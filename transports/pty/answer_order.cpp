#include "transports/pty/answer_order.hpp"

#include <algorithm>

namespace detach::holder {

void AnswerOrder::add_answer(std::string_view answer) {
  (open_.empty() ? ready_ : open_.back().answers_behind) += answer;
}

void AnswerOrder::add_question(int viewer, Clock::time_point give_up_at) {
  open_.push_back({viewer, give_up_at, {}});
}

void AnswerOrder::fence_returned(int viewer) {
  if (const auto question = std::ranges::find(open_, viewer, &Question::viewer);
      question != open_.end()) {
    question->viewer = 0;
    question->give_up_at = {};
  }
}

bool AnswerOrder::awaits(int viewer) const {
  return std::ranges::find(open_, viewer, &Question::viewer) != open_.end();
}

std::string AnswerOrder::take_ready(Clock::time_point now) {
  for (; !open_.empty() && open_.front().give_up_at <= now; open_.pop_front())
    ready_ += open_.front().answers_behind;
  return std::exchange(ready_, {});
}

Deadline AnswerOrder::deadline() const {
  return open_.empty() ? Deadline{} : open_.front().give_up_at;
}

} // namespace detach::holder
