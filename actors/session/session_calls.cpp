// The calls about a session that leave it as it is.
#include "actors/session/retained_answers.hpp"
#include "actors/session/session.hpp"
#include "core/protocol/restart_request.hpp"
#include "core/store/manifest.hpp"

#include <algorithm>

namespace detach {
namespace {

using namespace protocol;

constexpr std::array terminal_ops{Attach::op, Kick::op, Send::op,  Keys::op,   Read::op,
                                  Wait::op,   Logs::op, Watch::op, Restart::op};
/// A holder needs a moment to put its socket back, or to report that it has ended.
constexpr int reach_attempts = 150;
constexpr Duration reach_pause = 20ms;
/// Past this, the probe is taken to be down.
constexpr Duration recheck_time = 2s;

} // namespace

void Session::handle(const Call& call) {
  if (!settled_ || removed_)
    early_calls_.push_back(call);
  else
    call.check(dispatch(call));
}

Result<> Session::dispatch(const Call& call) {
  static const std::map<std::string_view, Operation> operations{
      {Stop::op, &Session::stop},        {Delete::op, &Session::remove},
      {Rename::op, &Session::rename},    {Reconcile::op, &Session::reconcile},
      {Resume::op, &Session::relaunch},  {Recover::op, &Session::relaunch},
      {Restore::op, &Session::relaunch}, {Park::op, &Session::park},
      {Export::op, &Session::export_to},
  };
  const auto op = call.op();
  if (facts_.is_parked() &&
      (op == Attach::op || op == protocol::Ask::op || op == Send::op || op == Keys::op))
    return fail(Code::parked, "{0} is parked; 'detach resume -d {0}' wakes it",
                facts_.meta().session_name);
  if (std::ranges::find(terminal_ops, op) != terminal_ops.end())
    return reach_terminal(call, 1);
  if (op == Report::op)
    return report(call);

  if (const auto found = operations.find(op); found != operations.end()) {
    enqueue(call, found->second);
  } else if (op == Inspect::op) {
    recheck([this, call] { inspect(call); });
  } else if (op == GetState::op) {
    update();
    auto evidence = explain_activity(activity_evidence(facts_), now());
    if (settings_.rules_error)
      evidence.push_back("! your screen rules are ignored: " + settings_.rules_error->message);
    call.succeed(StateReport{activity_.state, std::move(evidence)});
  } else if (op == AwaitState::op) {
    TRY(waiters_.await_state(call));
    update();
  } else if (op == protocol::Ask::op) {
    // In a shell, the agent may have been started since the last look.
    agent_watch_.refresh([this, call] {
      call.check(waiters_.ask(call));
      update();
    });
  } else {
    return fail(Code::incompatible, "'{}' is not a request of this release", op);
  }
  return {};
}

void Session::inspect(const Call& call) {
  if (!summary_.record.allows(Action::remove)) {
    call.succeed(listing());
    return;
  }
  scope_.offload([folder = paths_.session(facts_.meta())] { return holds_only_copy(folder); },
                 [call, reply = listing()](bool only_copy) mutable {
                   reply.only_copy = only_copy;
                   call.succeed(reply);
                 });
}

Result<> Session::reach_terminal(const Call& call, int attempt) {
  const auto& record = summary_.record;
  // Clients and splits outlast the program.
  const bool outlasts = (call.op() == Attach::op && has_splits_) || call.op() == Kick::op;
  if (outlasts && facts_.pane == PaneEvidence::ours && !facts_.launching)
    return reach_pane(call);
  if ((!record.allows(Action::attach) || !facts_.is_running()) && !facts_.launching) {
    if (!is_answered_from_log(call.op()))
      return refuse(Action::attach, record);
    scope_.offload([call, folder = paths_.session(facts_.meta()),
                    size = facts_.meta().size] { return answer_from_log(call, folder, size); },
                   [call](const Result<>& answered) { call.check(answered); });
    return {};
  }
  if (pane_ && (call.op() == Attach::op || call.op() == Kick::op) && !facts_.launching)
    return reach_pane(call);
  auto holder = link_.reach();
  if (holder)
    call.hand_over(std::move(*holder));
  else if (attempt < reach_attempts)
    scope_.later(reach_pause, [=, this] { call.check(reach_terminal(call, attempt + 1)); });
  else
    return fail(Code::failed, "cannot reach the holder of {}: {}", record.session_name,
                holder.error().message);
  return {};
}

Result<> Session::reach_pane(const Call& call) {
  const bool attaches = call.op() == Attach::op;
  const auto request = attaches ? TRY(call.as<Attach>()) : Attach{.alone = true};
  const auto finish = [=, this] {
    attaches ? pane_.attach(call, facts_.stored.run.value_or(Run{})) : call.succeed();
  };
  if (attaches)
    link_.send(holder::Viewed{
        {}, request.read_only ? std::nullopt : request.ssh_auth_sock, request.inside});
  pane_.recheck([=, this] {
    if (facts_.pane != PaneEvidence::ours && facts_.pane != PaneEvidence::wrong_token)
      call.fail(refuse(Action::attach, summary_.record));
    else if (request.alone)
      pane_.kick(finish);
    else
      finish();
  });
  return {};
}

Result<> Session::report(const Call& call) {
  const auto word = TRY(call.as<Report>()).state;
  const auto state = parse_state(word).value_or(State::unknown);
  if (state == State::unknown && word != "clear")
    return fail(Code::invalid, "'{}' cannot be reported; say working, idle, blocked, done or clear",
                word);
  if (!facts_.is_running())
    return refuse(Action::attach, summary_.record);
  facts_.memo.report = word == "clear" ? std::nullopt : std::optional{Signal{state, now()}};
  link_.send(holder::Remember{json::dump(facts_.memo)});
  update();
  call.succeed();
  return {};
}

void Session::recheck(Task then) {
  pane_.recheck([this, then = std::move(then)] { reexamine(then); });
}

void Session::reexamine(Task then) {
  if (facts_.ending() != nullptr || facts_.launching) {
    then();
    return;
  }
  const int ticket = ++last_ticket_;
  rechecks_.emplace(ticket, std::move(then));
  ports_.examine(ticket);
  scope_.later(recheck_time, [this, ticket] {
    if (auto unanswered = rechecks_.extract(ticket))
      unanswered.mapped()();
  });
}

} // namespace detach
