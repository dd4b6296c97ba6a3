#include "transports/pty/input_queue.hpp"

#include <unistd.h>

namespace detach::holder {

InputQueue::Ticket InputQueue::push(std::string bytes, Duration pause) {
  pushed_ += bytes.size();
  if (!bytes.empty())
    chunks_.push_back({std::move(bytes), pause});
  return pushed_;
}

void InputQueue::write_to(int terminal) {
  while (!chunks_.empty()) {
    auto& chunk = chunks_.front();
    if (chunk.pause > 0ms)
      resume_at_ = after(std::exchange(chunk.pause, 0ms));
    if (resume_at_ && !is_due(resume_at_))
      return;
    resume_at_.reset();

    const auto rest = std::string_view{chunk.bytes}.substr(chunk.written);
    const auto count = write(terminal, rest.data(), rest.size());
    if (count <= 0)
      return;
    delivered_ += count;
    chunk.written += count;
    if (chunk.written == chunk.bytes.size())
      chunks_.pop_front();
  }
}

std::string InputQueue::pending() const {
  std::string bytes;
  for (const auto& chunk : chunks_)
    bytes.append(chunk.bytes, chunk.written);
  return bytes;
}

} // namespace detach::holder
