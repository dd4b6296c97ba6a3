// The notifier: delivers notices a few at a time, so that a helper that hangs delays little and
// cannot pile up processes.
#include "actors/messages.hpp"
#include "actors/supervisor/notices.hpp"

namespace detach {
namespace {

constexpr int most_at_once = 16;
constexpr std::size_t most_waiting = 1000;

class Notifier {
public:
  Notifier(Runtime runtime, NotifierActor::pointer self) : scope_(make_scope(runtime, self)) {}

  NotifierActor::behavior_type behavior() {
    return {resume, [this](const msg::Notify& message) { take(message.event, message.config); }};
  }

private:
  using Delivery = std::function<Result<>()>;

  void take(const Event& event, const Config& config) {
    if (waiting_.size() >= most_waiting) {
      log("dropped a notice about {}: {} are waiting", event.record.session_name, most_waiting);
      return;
    }
    if (config.notify_desktop)
      waiting_.emplace_back([event] { return notify_desktop(event); });
    if (const auto& command = config.notify_command; !command.empty())
      waiting_.emplace_back([event, command] { return run_notify_command(command, event); });
    deliver();
  }

  void deliver() {
    for (; !waiting_.empty() && running_ < most_at_once; waiting_.pop_front()) {
      ++running_;
      scope_.offload(std::move(waiting_.front()), [this](const Result<>& delivered) {
        if (!delivered)
          log("{}", delivered.error().message);
        --running_;
        deliver();
      });
    }
  }

  Scope scope_;
  std::deque<Delivery> waiting_;
  int running_ = 0;
};

} // namespace

NotifierActor spawn_notifier(Runtime runtime) {
  return spawn_actor<NotifierActor, Notifier>(runtime);
}

} // namespace detach
