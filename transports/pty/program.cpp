#include "transports/pty/program.hpp"

#include "core/platform/abilities.hpp"
#include "core/platform/own_process.hpp"

#include <csignal>

#include <sys/wait.h>
#include <unistd.h>

namespace detach::holder {
namespace {

constexpr Duration kill_interval = 100ms;
/// What survives this many is another user's, or stuck in the kernel.
constexpr int most_kills = 30;
constexpr Duration orphan_grace = 2s;
constexpr Duration orphan_interval = 50ms;
constexpr Duration first_continue = 100ms;
constexpr Duration last_continue = 1s;

/// An interactive shell ignores SIGTERM, and leaves only when its terminal hangs up.
bool is_interactive_shell(const os::Process& process) {
  return process.ignores(SIGTSTP) && process.ignores(SIGTTOU);
}

} // namespace

Result<Program> Program::start(const Launch& launch, const Environment& environment) {
  os::adopt_orphans();
  auto pty = TRY(
      os::open_pty(launch.size, launch.awaits_viewer ? launch.inheritance.pixels : os::Pixels{}));
  os::Command command{launch.arguments, environment, launch.cwd};
  SessionProcesses::mark(command.environment);
  const int pid = TRY(os::spawn_on_pty(pty, launch.program, command, launch.inheritance));
  const auto process = os::find_process(pid);
  if (!process)
    return fail(Code::failed,
                "cannot find process {}; the system's table of processes cannot be read", pid);
  return Program{std::move(pty), process->id, launch};
}

Program Program::adopt(os::Pty pty, const os::ProcessId& id, const Launch& launch) {
  Program program{std::move(pty), id, launch};
  program.reap();
  // An image that crashed may have taken the status with it.
  if (const auto process = os::find_process(id.pid);
      !program.status_ && (!process || process->id != id))
    program.status_ = 128 + SIGKILL;
  return program;
}

int Program::foreground_group() const {
  return tcgetpgrp(terminal());
}

bool Program::edits_lines() const {
  termios settings{};
  return tcgetattr(terminal(), &settings) == 0 && (settings.c_lflag & ICANON) != 0;
}

void Program::end(int signal, Duration grace) {
  const auto processes = processes_.look();
  for (const auto& process : processes) {
    os::signal_process(process.id, is_interactive_shell(process) ? SIGHUP : signal);
    if (process.is_stopped)
      os::signal_process(process.id, SIGCONT);
  }
  if (!processes.empty())
    kill_at_ = earliest(kill_at_, after(grace));
}

void Program::continue_after_suspend() {
  continued_ = false;
  continue_pause_ = first_continue;
  continue_at_ = after(continue_pause_);
}

void Program::prepare(os::PollSet& poll) const {
  poll.wake_at(kill_at_);
  poll.wake_at(look_at_);
  poll.wake_at(continue_at_);
}

void Program::advance() {
  if (is_due(kill_at_)) {
    const auto survivors = processes_.look();
    for (const auto& process : survivors)
      os::signal_process(process.id, SIGKILL);
    kill_at_ = survivors.empty() || ++kills_ == most_kills ? Deadline{} : after(kill_interval);
  }
  if (is_due(look_at_))
    reap();
  if (is_due(continue_at_))
    continue_if_waiting();
}

/// The kernel does not stop such a program, so nothing says when it begins to wait; and a SIGCONT
/// too many makes an agent draw its conversation again. Its giving the terminal back is the
/// sign.
void Program::continue_if_waiting() {
  continue_pause_ *= 2;
  const bool is_last_chance = continue_pause_ > last_continue;
  const bool waits = edits_lines() || (is_last_chance && !continued_);
  if (waits && !status_)
    killpg(id_.pid, SIGCONT);
  continued_ |= waits;
  continue_at_ = is_last_chance ? Deadline{} : after(continue_pause_);
}

void Program::reap() {
  const bool adopts_orphans = os::abilities().adopts_orphans;
  // Until it is reaped, the program proves that its kernel session is this one's.
  if (!adopts_orphans && !status_)
    processes_.look();
  int wait_status = 0;
  for (int pid = 0; (pid = waitpid(-1, &wait_status, WNOHANG)) > 0;) {
    if (pid != id_.pid || status_)
      continue;
    status_ = os::exit_status(wait_status);
    // A killed agent's wrapper or tools would go on writing to the project, unsupervised.
    if (is_agent_ && *status_ >= 128 && !kill_at_)
      end(SIGTERM, orphan_grace);
  }
  if (kill_at_ && processes_.look().empty())
    kill_at_.reset();
  look_at_ = kill_at_ && status_ && !adopts_orphans ? after(orphan_interval) : Deadline{};
}

} // namespace detach::holder
