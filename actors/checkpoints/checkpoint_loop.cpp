#include "actors/checkpoints/checkpoint_loop.hpp"

#include "actors/runtime/log.hpp"
#include "actors/runtime/retry.hpp"
#include "providers/catalog.hpp"
#include "providers/checkpoint/writer.hpp"
#include "providers/conversation_store.hpp"

namespace detach {
namespace {

constexpr Duration working_interval = 3s;
constexpr Duration default_backstop = 5min;

std::optional<Duration> interval_setting(const Words& settings, const ProviderName& provider) {
  const auto* agent = find_agent(provider);
  const auto variable = agent != nullptr ? agent->interval_variable : "";
  const auto seconds = parse_number<unsigned>(Environment{settings}.get(variable).value_or(""));
  return seconds > 0U ? std::optional{Duration{std::chrono::seconds{*seconds}}} : std::nullopt;
}

Result<checkpoint::Written> write_locked(const Path& session_folder,
                                         const checkpoint::Subject& subject) {
  const auto lock = TRY(lock_checkpoints(session_folder));
  return checkpoint::write(checkpoint_folder(session_folder, subject.conversation.id), subject);
}

} // namespace

CheckpointLoop::CheckpointLoop(Scope& scope, Paths paths, Path folder, Words settings,
                               std::function<void(CheckpointReport)> report)
    : scope_(scope), paths_(std::move(paths)), session_folder_(std::move(folder)),
      settings_(std::move(settings)), report_(std::move(report)),
      alarm_(scope, [this] { schedule(); }) {}

void CheckpointLoop::follow(CheckpointTarget target) {
  const auto& id = target.conversation.id;
  std::erase_if(left_, [&](const CheckpointTarget& left) { return left.conversation.id == id; });
  if (target_ && target_->conversation.id != id)
    left_.push_back(std::move(*target_));
  target_ = std::move(target);
  schedule();
}

void CheckpointLoop::flush(Task then) {
  if (!target_) {
    then();
    return;
  }
  flushes_.push_back(std::move(then));
  schedule();
}

void CheckpointLoop::schedule() {
  if (running_ || !target_)
    return;
  const bool is_urgent = !done_ || !flushes_.empty() ||
                         target_->conversation.transcript != done_->conversation.transcript ||
                         (!target_->is_working && target_ != done_);
  const auto due = target_->is_working ? done_at_ + working_interval : backstop_;
  if (is_urgent || is_due(due))
    run();
  else
    alarm_.set(due);
}

void CheckpointLoop::run() {
  running_ = true;
  const bool discover = !done_ || failures_ > 0 || done_->files != target_->files ||
                        !flushes_.empty() || done_->conversation.id != target_->conversation.id;
  done_ = target_;
  done_at_ = Clock::now();
  scope_.offload(
      {Lane::saving},
      [folder = session_folder_, left = left_, target = *target_, discover] {
        Words paid;
        for (const auto& one : left)
          if (write_locked(folder, {one.conversation, one.cwd}))
            paid.push_back(one.conversation.id);
        return std::pair{write_locked(folder, {target.conversation, target.cwd, discover}), paid};
      },
      [this, flushes = std::exchange(flushes_, {})](const auto& outcome) {
        const auto& [written, paid] = outcome;
        std::erase_if(left_, [&](const CheckpointTarget& left) {
          return std::ranges::count(paid, left.conversation.id) > 0;
        });
        CheckpointReport report{.id = done_->conversation.id, .bytes = done_->bytes};
        if (written)
          report.at = written->at;
        report.error = written ? written->warning : written.error().message;
        report.is_owed = !written || !left_.empty();
        finish(std::move(report), written && written->changed);
        for (const auto& then : flushes)
          then();
      });
}

void CheckpointLoop::finish(CheckpointReport report, bool changed) {
  running_ = false;
  const auto& conversation = done_->conversation;
  // Unless the user has set an interval, an idle session is looked at once more and then left be.
  auto pause = interval_setting(settings_, conversation.provider);
  if (changed && !pause)
    pause = default_backstop;
  failures_ = report.is_owed ? failures_ + 1 : 0;
  if (report.is_owed)
    pause = earliest(pause, retry_pause(failures_));
  backstop_ = after(pause);
  if (changed && !done_->is_working && store_of(conversation.provider).has_shared_state())
    scope_.offload(
        {Lane::saving},
        [conversation, folder = paths_.backups(conversation.provider)] {
          return store_of(conversation.provider).back_up_shared_state(conversation.home, folder);
        },
        [](const Result<>& saved) {
          if (!saved)
            log("{}", saved.error().message);
        });
  report_(std::move(report));
  schedule();
}

} // namespace detach
