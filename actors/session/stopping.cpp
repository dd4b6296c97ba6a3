// How a session's run ends: stopping, parking, the last checkpoint, and deletion.
#include "actors/session/parking.hpp"
#include "actors/session/session.hpp"
#include "core/store/manifest.hpp"
#include "history/serve.hpp"
#include "providers/checkpoint/mirrors.hpp"

namespace detach {
namespace {

/// How far the screen may trail the state, and show the last prompt where a draft would be.
constexpr Duration redraw_time = 1s;
/// What a holder may need beyond the grace period.
constexpr Duration stop_margin = 10s;

Result<> delete_files(const Paths& paths, const Summary& session, bool in_bulk) {
  // A full disk may refuse the lock file, and must not refuse the remedy.
  const auto lock = lock_checkpoints(paths.session(session.meta));
  if (const auto obstacle = in_bulk ? measure_session(paths, session).blocked_reason : std::nullopt)
    return fail(Code::refused, "{} has changed since the preview ({}), and was kept",
                session.meta.session_name, *obstacle);
  const auto conversations = checkpoint::kept_conversations(paths.session(session.meta));
  const bool has_checkpoints = os::exists(checkpoint_folder(paths.session(session.meta), ""));
  TRY(remove_session(paths, session.meta));
  checkpoint::drop_unused_mirrors(paths, conversations);
  if (has_checkpoints)
    history::purge_caches(paths);
  return {};
}

} // namespace

void Session::carry_out(lifecycle::effect::PrepareToPark) {
  const int look = facts_.observed.look + 1;
  link_.declare(holder::Look{look});
  // A background command may have ended with no output and no change to a file.
  agent_watch_.refresh();
  // What has just been typed counts as work until it turns out to have started none.
  const auto doubt = facts_.memo.prompt ? facts_.memo.prompt->patience : 0ms;
  work_->timers.push_back(scope_.after(doubt + redraw_time, [this] { checkpoint_for_parking(); }));
  work_->check = [this, look] {
    const bool may_clear_up = summary_.record.state == State::idle || facts_.memo.prompt;
    if (!may_clear_up || (facts_.observed.look >= look &&
                          check_parkable(facts_, summary_.record, *circumstances_.settings.rules)))
      checkpoint_for_parking();
  };
}

void Session::checkpoint_for_parking() {
  *work_ = {};
  const auto judge = [this] {
    return check_parkable(facts_, summary_.record, *circumstances_.settings.rules);
  };
  if (const auto parkable = judge(); !parkable) {
    fire(lifecycle::event::ReadyToPark{parkable});
    return;
  }
  checkpoint_now(in_phase([this, judge, input_at = facts_.observed.input_at] {
    auto outcome = judge();
    if (outcome && facts_.observed.input_at != input_at)
      outcome = fail(Code::refused, "cannot park {}: it has just been used", name_);
    fire(lifecycle::event::ReadyToPark{outcome ? check_covered(facts_) : outcome});
  }));
}

void Session::park_when_due() {
  const auto& settings = circumstances_.settings;
  if (settings.config.park_after == 0s || !is_in<lifecycle::phase::Running>() ||
      !operations_.empty() || !check_parkable(facts_, summary_.record, *settings.rules) ||
      facts_.is_unsighted)
    park_timer_.reset();
  else if (!park_timer_)
    park_timer_ = scope_.after(settings.config.park_after, [this] {
      park_timer_.reset();
      best_effort(serve(msg::Operate{protocol::Park{}}, {}));
    });
}

void Session::carry_out(lifecycle::effect::Terminate terminate) {
  const holder::Terminate command{circumstances_.settings.config.stop_grace,
                                  terminate.parks ? std::optional{facts_.observed.input_at}
                                                  : std::nullopt};
  link_.revive();
  // Parking can be refused, and so must not be asked for again later.
  if (terminate.parks)
    link_.send(command);
  else if (facts_.agent.process) // Only a live agent shows the mode that its next run must get.
    agent_watch_.refresh(in_phase([this, command] { link_.declare(command); }));
  else
    link_.declare(command);
  operations_.front().response.ended_now = true;
  const auto give_up = [this] {
    fire(lifecycle::event::StopFailed{
        fail(Code::failed, "{0} did not stop; see 'detach status {0}'", name_).error()});
  };
  work_->timers.push_back(scope_.after(command.grace + stop_margin, give_up));
  work_->check = [this, command, give_up] {
    const auto& observed = facts_.observed;
    if (!facts_.is_running())
      return;
    // The holder has the last word, since only it knows of a key that is on its way.
    if (command.park_since && !observed.terminating &&
        (observed.input_at > command.park_since || observed.clients > 0))
      fire(lifecycle::event::StopFailed{
          fail(Code::refused, "cannot park {}: it has just been used", name_).error()});
    else if (!summary_.record.allows(Action::stop))
      give_up();
  };
}

void Session::carry_out(lifecycle::effect::WindDown) {
  log("{} is {}", name_, name_of(summary_.record.effective_status));
  checkpoint_now(in_phase([this] {
    recheck(in_phase([this] {
      fire(lifecycle::event::WoundDown{summary_.record.effective_status == Status::parked});
    }));
  }));
}

void Session::carry_out(lifecycle::effect::CloseRun) {
  agent_watch_.rest();
  // Until its last checkpoint is made the loop goes on, and a new supervisor winds it down again.
  if (!facts_.checkpoint.is_owed) {
    checkpoints_.stop();
    checkpoint_target_.reset();
    facts_.stored.meta.end_seen = true;
  }
  save();
}

void Session::carry_out(lifecycle::effect::ReopenRun) {
  if (std::exchange(facts_.stored.meta.end_seen, false))
    save();
}

void Session::carry_out(lifecycle::effect::Erase) {
  const bool in_bulk = std::get<protocol::Delete>(operations_.front().operation).in_bulk;
  scope_.offload(on_folder(Lane::launching),
                 std::bind_front(delete_files, paths_, summary_, in_bulk),
                 [this](const Result<>& outcome) {
                   if (!outcome) {
                     fire(lifecycle::event::Erased{outcome});
                     return;
                   }
                   log("{} was deleted", name_);
                   pane_.remove([this] { fire(lifecycle::event::Erased{}); });
                 });
}

void Session::carry_out(lifecycle::effect::Vanish) {
  // The supervisor hears first, since the registry may give the identifier away at once.
  send(find<SupervisorActor>(), msg::Removed{name_});
  send(find<RegistryActor>(), msg::Removed{name_});
  for (auto waiting = std::next(operations_.begin(), operations_.empty() ? 0 : 1);
       waiting != operations_.end(); ++waiting)
    waiting->reply(fail(Code::not_found, "{} no longer exists", name_));
}

} // namespace detach
