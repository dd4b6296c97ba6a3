// How a session keeps its record and its conversation on disk.
#include "actors/runtime/retry.hpp"
#include "actors/session/session.hpp"

namespace detach {
namespace {

/// Past this, the checkpoint loop is taken to be stuck.
constexpr Duration checkpoint_time = 10min;
/// An `ask` takes its reply within moments of the turn's end, and one write then has both.
constexpr Duration reply_taking_time = 50ms;

} // namespace

void Session::save(std::function<void(Result<>)> then) {
  save_timer_.reset();
  is_meta_unsaved_ = is_save_due_ = false;
  // What could not be read is never written over, and during a launch the file is the launcher's.
  const bool is_writable = !facts_.stored.damage && !facts_.launching &&
                           !is_in<lifecycle::phase::Deleting>() &&
                           !is_in<lifecycle::phase::Deleted>();
  scope_.offload(
      on_folder(Lane::saving),
      [is_writable, paths = paths_, meta = facts_.meta()] {
        return is_writable ? save_meta(paths, meta) : Result<>{};
      },
      [this, then = std::move(then)](const Result<>& saved) {
        const bool is_news = !saved || facts_.store_error || then;
        facts_.store_error = saved ? std::nullopt : std::optional{saved.error().message};
        failed_saves_ = saved ? 0 : failed_saves_ + 1;
        if (!saved)
          save_timer_ = scope_.after(retry_pause(failed_saves_), [this] { save(); });
        if (then)
          then(saved);
        if (is_news)
          update();
      });
}

void Session::save_turn() {
  // A queue's steps depend on the last turn, which must be on disk first. A failed turn may begin a
  // queue.
  const auto& queue = facts_.stored.queue;
  const auto& turn = facts_.meta().last_turn;
  if (facts_.asks == 0 || queue.count > 0 || queue.is_busy || !turn || turn->error)
    save();
  else if (!std::exchange(is_save_due_, true))
    save_timer_ = scope_.after(reply_taking_time, [this] { save(); });
}

void Session::save_if_due() {
  if (is_save_due_)
    save();
}

void Session::follow_conversation() {
  const auto& conversation = facts_.meta().conversation;
  if (!conversation || !conversation->transcript || !lifecycle::keeps_checkpoints(phase_))
    return;
  const auto& transcript = facts_.agent.transcript;
  const auto* turn = transcript.last_turn();
  // A turn's last record makes it urgent, whether or not the agent has said that it rests.
  const bool turn_just_ended = turn != nullptr && turn->state != TurnState::working &&
                               facts_.checkpoint.bytes < transcript.bytes;
  CheckpointTarget target{*conversation, facts_.meta().cwd, transcript.bytes, facts_.agent.watch,
                          activity_.state == State::working && !turn_just_ended};
  if (target == checkpoint_target_)
    return;
  checkpoint_target_ = std::move(target);
  send(checkpoints_.started(), msg::Follow{*checkpoint_target_});
}

void Session::checkpoint_now(Task then) {
  agent_watch_.refresh([this, then = std::move(then)] {
    if (!checkpoint_target_) {
      then();
      return;
    }
    request(checkpoints_.started(), msg::Flush{}, checkpoint_time,
            [this, then](const Result<>& flushed) {
              facts_.checkpoint.is_owed |= !flushed;
              then();
            });
  });
}

void Session::handle(msg::Checkpointed message) {
  auto& report = message.report;
  if (report.error && report.error != facts_.checkpoint.error)
    log("checkpoint of {}: {}", name_, *report.error);
  // A failed attempt leaves the checkpoint before it standing.
  if (!report.at && report.id == facts_.checkpoint.id)
    report.at = facts_.checkpoint.at;
  const bool is_paid = facts_.checkpoint.is_owed && !report.is_owed;
  facts_.checkpoint = std::move(report);
  if (is_paid && (is_in<lifecycle::phase::Ended>() || is_in<lifecycle::phase::Parked>()))
    carry_out(lifecycle::effect::CloseRun{});
  update();
}

Result<> Session::handle(const msg::Prepare& message, const Reply<>& reply) {
  const bool shuts_down = message.interruption == Interruption::shutdown;
  auto& meta = facts_.stored.meta;
  bool must_save = facts_.store_error.has_value();
  if (message.interruption != Interruption::sleep && facts_.is_running())
    must_save |= std::exchange(meta.shutting_down, shuts_down) != shuts_down;
  if (must_save)
    save();
  if (!must_save && !lifecycle::keeps_checkpoints(phase_) && !facts_.checkpoint.is_owed) {
    reply({});
    return {};
  }
  // The look for the checkpoint may change the record too, so the wait for that comes last.
  checkpoint_now([this, reply] {
    save_if_due();
    scope_.offload(on_folder(Lane::saving), [] { return Result<>{}; }, reply);
  });
  return {};
}

} // namespace detach
