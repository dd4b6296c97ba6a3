#include "actors/outside/outsider_watch.hpp"

#include "actors/runtime/log.hpp"
#include "core/platform/process_table.hpp"
#include "core/store/outside.hpp"

#include <csignal>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace detach {
namespace {

/// A shutdown ends an agent, and its terminal only seconds later.
constexpr Duration terminal_grace = 10s;
/// The kernel's rounding, and the time that an agent takes to leave.
constexpr Duration quitting_time = 12s;
constexpr Duration dying_time = 3s;

/// An agent may leave its modes on when it is signalled: keyboard, mouse, focus, paste, screen,
/// cursor.
constexpr std::string_view plain_modes =
    "\x1b[<9u\x1b[?1000;1002;1003;1006;1004;2004;1047l\x1b[?25h";

} // namespace

OutsiderWatch::OutsiderWatch(Scope& scope, const Paths& paths, Outsider outsider, Task changed)
    : scope_(scope), outsider_(std::move(outsider)), changed_(std::move(changed)),
      checkpoints_(scope, paths, outsider_folder(paths, outsider_.key), outsider_.settings,
                   [this](const CheckpointReport& report) {
                     if (report.error)
                       log("checkpoint of process {}: {}", outsider_.process.pid, *report.error);
                   }),
      process_(outsider_.process) {
  const bool has_leader = os::is_alive(outsider_.place.leader);
  if (process_.has_ended()) {
    // Nobody saw it end, so all that is left to go by is whether its shell is still there.
    has_ended_ = true;
    departure_ = {.terminal_followed = !has_leader, .grace_is_over = true};
    judge();
    return;
  }
  // Once the terminal has closed, its name may be another's.
  if (os::output_terminal(outsider_.process.pid) == outsider_.tty)
    terminal_ = os::open_file(outsider_.tty, O_WRONLY | O_NOCTTY | O_NONBLOCK).value_or(os::Fd{});
  departure_.was_hung_up = !has_leader;
  // The reactor reports these in the order in which they happen.
  if (terminal_)
    hang_up_ = scope_.when_ready(terminal_.get(), POLLHUP, [this] { terminal_closed(); });
  if (has_leader && outsider_.place.leader != outsider_.process)
    waits_.push_back(scope_.when_ended(outsider_.place.leader, [this] { terminal_closed(); }));
  waits_.push_back(scope_.when_ended(outsider_.process, [this] { process_ended(); }));
}

void OutsiderWatch::update(const Finding& finding) {
  if (fate_ != Fate::undecided)
    return;
  outsider_ = finding.outsider;
  if (!has_ended_)
    record_ = finding.record;
  if (!outsider_.conversation || !outsider_.conversation->transcript)
    return;
  CheckpointTarget target{*outsider_.conversation, outsider_.cwd, finding.bytes, finding.watch,
                          finding.record.state == State::working};
  if (target != target_)
    checkpoints_.follow(*(target_ = std::move(target)));
}

void OutsiderWatch::take_over(Duration grace) {
  departure_.was_hung_up = true;
  // One try, since a terminal whose output is stopped would hold up all of detachd.
  std::ignore = write(terminal_.get(), plain_modes.data(), plain_modes.size());
  for (const int signal : {SIGTERM, SIGCONT})
    os::signal_process(outsider_.process, signal);
  waits_.push_back(scope_.after(grace, [this] { os::signal_process(outsider_.process, SIGKILL); }));
}

void OutsiderWatch::process_ended() {
  has_ended_ = true;
  record_.reset();
  departure_.status = process_.exit_status();
  departure_.was_typed_at = os::last_input_at(terminal_.get()) > now() - quitting_time;
  departure_.terminal_followed = outsider_.place.leader == outsider_.process;
  waits_.push_back(scope_.after(terminal_grace, [this] {
    departure_.grace_is_over = true;
    judge();
  }));
  judge();
  changed_();
}

void OutsiderWatch::terminal_closed() {
  // Some terminals keep their window until nothing has it open.
  hang_up_.reset();
  terminal_ = {};
  (has_ended_ ? departure_.terminal_followed : departure_.was_hung_up) = true;
  dying_ = scope_.after(dying_time, [this] {
    dying_.reset();
    changed_();
  });
  judge();
}

void OutsiderWatch::judge() {
  if (const auto fate = judge_departure(departure_); has_ended_ && fate != Fate::undecided)
    conclude(fate);
}

void OutsiderWatch::conclude(Fate fate) {
  if (fate_ != Fate::undecided)
    return;
  fate_ = fate;
  record_.reset();
  waits_.clear();
  hang_up_.reset();
  terminal_ = {};
  // Also for one that was quit, so that no checkpoint is under way when its folder goes.
  if (target_) {
    target_->is_working = false;
    checkpoints_.follow(*target_);
  }
  checkpoints_.flush([this] { finish(); });
}

void OutsiderWatch::finish() {
  waits_.push_back(scope_.after(0s, [this] {
    is_over_ = true;
    changed_();
  }));
}

} // namespace detach
