// The calls that change a session. Each waits for the one before, and checks the session's health
// anew just before it acts.
#include "actors/runtime/log.hpp"
#include "actors/session/session.hpp"
#include "core/session/names.hpp"

namespace detach {
namespace {

/// An agent counts as started when it reports a state, has outlived its first output by a moment,
/// or has been silent for this long.
constexpr Duration silent_start_time = 2s;
constexpr Duration drawn_start_time = 600ms;
/// What a holder may need beyond the grace period.
constexpr Duration stop_margin = 10s;

} // namespace

void Session::enqueue(const Call& call, Operation operation) {
  operations_.emplace_back(call, operation);
  if (operations_.size() == 1)
    run_next_operation();
}

void Session::run_next_operation() {
  recheck([this] {
    const auto [call, operation] = operations_.front();
    if (const auto begun = (this->*operation)(call); !begun)
      complete(begun);
  });
}

void Session::complete(const Result<>& outcome) {
  update();
  const auto call = operations_.front().first;
  if (call.check(outcome))
    call.succeed(listing());
  operations_.pop_front();
  if (!operations_.empty() && !removed_)
    run_next_operation();
}

void Session::await(std::function<bool()> is_over, std::optional<Time> wake_at) {
  awaited_ = std::move(is_over);
  awaited_until_ = wake_at;
  update();
}

void Session::start(StartPlan plan, const Call& call) {
  facts_.launching = Status::starting;
  operations_.emplace_back(call, nullptr);
  const bool attaching = plan.caller.attaching;
  scope_.offload(
      [paths = paths_, plan = std::move(plan), config = settings_.config]() -> Result<Run> {
        TRY(create_session(paths, plan.meta));
        auto run = launch_holder(paths, plan.meta, plan.invocation, plan.caller, config);
        // After a timeout the holder may yet come up, and must then be found.
        if (!run && run.error().code != Code::timed_out)
          best_effort(remove_session(paths, plan.meta));
        return run;
      },
      [this, attaching](const Result<Run>& run) {
        if (run) {
          launched(*run, attaching);
          return;
        }
        log("{} did not start: {}", facts_.meta().session_name, run.error().message);
        removed_ = true;
        ports_.removed();
        complete(Failure{run.error()});
      });
}

void Session::launched(const Run& run, bool attaching) {
  log("{} started as process {}", facts_.meta().session_name, run.program.pid);
  facts_.stored.run = run;
  facts_.launching.reset();
  facts_.findings = {.holder = HolderEvidence::ours, .program_alive = true, .heartbeat_at = now()};
  wound_down_ = false;
  ports_.set_probe(true);
  link_.open(facts_.meta(), run);
  // Someone who attaches sees for themselves how the start goes.
  if (attaching || facts_.meta().provider == ProviderKind::shell)
    complete({});
  else
    await([this] { return confirm_start(); }, run.started_at + silent_start_time);
}

bool Session::confirm_start() {
  const auto& observed = facts_.observed;
  if (const auto* ending = facts_.ending(); ending != nullptr && ending->status != 0) {
    scope_.offload([paths = paths_, meta = facts_.meta(),
                    status = ending->status] { return early_exit(paths, meta, status); },
                   [this](const Failure& failure) { complete(failure); });
    return true;
  }
  if (observed.output_at != Time{})
    awaited_until_ = earliest(awaited_until_, std::optional{observed.output_at + drawn_start_time});
  const bool has_reported = !observed.status.empty() && facts_.meta().conversation;
  if (facts_.is_running() && !has_reported && now() < *awaited_until_)
    return false;
  complete({});
  return true;
}

Result<> Session::stop(const Call&) {
  const auto& record = summary_.record;
  if (!record.allows(Action::stop)) {
    if (!record.allows(Action::remove))
      return refuse(Action::stop, record);
    // There is nothing left to end, but a later `restore` must leave it alone.
    facts_.stored.meta.dismissed = true;
    save([this](const Result<>& saved) { complete(saved); });
    return {};
  }
  link_.revive();
  link_.send(holder::Terminate{settings_.config.stop_grace});
  await(
      [this] {
        if (!facts_.is_running())
          complete({});
        else if (now() >= *awaited_until_ || !summary_.record.allows(Action::stop))
          complete(fail(Code::failed, "{} did not stop; see 'detach status {}'",
                        summary_.record.session_name, summary_.record.session_name));
        else
          return false;
        return true;
      },
      now() + settings_.config.stop_grace + stop_margin);
  return {};
}

Result<> Session::remove(const Call&) {
  if (!summary_.record.allows(Action::remove))
    return refuse(Action::remove, summary_.record);
  // Saves run in order, so after this one none can write into the folder as it goes.
  removed_ = true;
  save([this](const Result<>&) {
    scope_.offload([paths = paths_, meta = facts_.meta()] { return remove_session(paths, meta); },
                   [this](const Result<>& outcome) {
                     removed_ = outcome.has_value();
                     if (removed_) {
                       log("{} was deleted", facts_.meta().session_name);
                       ports_.removed();
                     }
                     complete(outcome);
                   });
  });
  return {};
}

Result<> Session::rename(const Call& call) {
  const auto label = TRY(call.as<protocol::Rename>()).label;
  if (!label.empty())
    TRY(check_name(label));
  if (facts_.stored.damage)
    return fail(Code::refused, "cannot rename it: {}", *facts_.stored.damage);
  auto before = std::exchange(facts_.stored.meta.display_name,
                              label.empty() ? std::nullopt : std::optional{label});
  save([this, before = std::move(before)](const Result<>& saved) {
    if (!saved)
      facts_.stored.meta.display_name = before;
    complete(saved);
  });
  return {};
}

Result<> Session::reconcile(const Call&) {
  if (summary_.record.reconcile_action != Repair::none)
    facts_.stored.meta.mark = name_of(summary_.record.effective_status);
  save([this](const Result<>& saved) { complete(saved); });
  return {};
}

} // namespace detach
