#include "transports/pty/session_processes.hpp"

#include "core/platform/abilities.hpp"
#include "core/platform/process_table.hpp"
#include "transports/holder_protocol.hpp"

#include <algorithm>

#include <unistd.h>

namespace detach::holder {
namespace {

constexpr int most_ancestors = 64;

bool writes_file_called(const os::Process& process, const Path& name) {
  return std::ranges::count(os::files_open_for_writing(process.id.pid), name, &Path::filename) > 0;
}

/// A supervisor, a holder or detach's tmux. Any program can have their names, so each must show
/// more: a supervisor's lock, a holder's pty, or the environment that a supervisor hands down.
bool is_part_of_detach(const os::Process& process) {
  if (process.name == "detachd")
    return writes_file_called(process, Paths{}.daemon_lock().filename());
  const bool is_holder = process.name == "detach-holder";
  if (!is_holder && !process.name.starts_with("tmux"))
    return false;
  if (is_holder && writes_file_called(process, "ptmx"))
    return true;
  const auto environment = os::environment_of(process.id.pid);
  return !environment.get(session_variable) &&
         environment.get(is_holder ? "DETACH_STATE_ROOT" : tmux_server_variable);
}

/// Unlike a session's name, no other holder on this machine has it, whatever its state folder.
std::string own_mark() {
  const auto self = os::find_process(getpid()).value_or(os::Process{}).id;
  return fmt::format("{}-{}", getpid(), self.start);
}

bool is_among(const std::vector<os::Process>& processes, const os::Process& process) {
  return std::ranges::count(processes, process.id, &os::Process::id) > 0;
}

/// What a supervisor or another holder starts is not this session's, whatever it has inherited.
bool serves_detach(const os::Process& process) {
  std::optional link{process};
  for (int steps = 0; link && steps < most_ancestors; ++steps) {
    if (is_part_of_detach(*link))
      return true;
    link = os::find_process(link->parent);
  }
  return false;
}

} // namespace

void SessionProcesses::mark(Environment& environment) {
  if (!os::abilities().adopts_orphans)
    environment.set(holder_variable, own_mark());
}

std::vector<os::Process> SessionProcesses::look() {
  auto processes = below_holder();
  if (os::abilities().adopts_orphans)
    return processes;

  // Nothing of the session is older than its program.
  std::vector<os::Process> younger;
  for (const int pid : os::all_pids())
    if (auto process = os::find_process(pid);
        process && process->id.start >= program_.start && process->session != getsid(0))
      younger.push_back(std::move(*process));
  auto sessions = own_kernel_sessions(younger);
  const auto mark = own_mark();
  const auto is_own = [&](const os::Process& process) {
    const auto is_parent = [&](const os::Process& other) {
      return other.id.pid == process.parent && other.id.start <= process.id.start;
    };
    return sessions.contains(process.session) || is_among(known_, process) ||
           std::ranges::any_of(processes, is_parent) ||
           os::environment_of(process.id.pid).get(holder_variable) == mark;
  };
  // Each one that is found may prove its children and its kernel session.
  std::size_t before = 0;
  do {
    before = processes.size();
    for (const auto& process : processes)
      if (process.session == process.id.pid)
        sessions.insert(process.session);
    for (const auto& process : younger)
      if (!process.is_zombie && !is_among(processes, process) && is_own(process) &&
          !serves_detach(process))
        processes.push_back(process);
  } while (processes.size() > before);
  kernel_sessions_ = std::move(sessions);
  known_ = processes;
  return processes;
}

/// A kernel session's number cannot be given out again while a process is in it. So the session is
/// still the same if its leader is not yet reaped, or if a process that was seen in it still is.
std::set<int> SessionProcesses::own_kernel_sessions(const std::vector<os::Process>& all) const {
  std::set<int> sessions;
  for (const auto& process : all) {
    if (process.id == program_)
      sessions.insert(program_.pid);
    const auto before = std::ranges::find(known_, process.id, &os::Process::id);
    if (before != known_.end() && before->session == process.session &&
        kernel_sessions_.contains(process.session))
      sessions.insert(process.session);
  }
  return sessions;
}

std::vector<os::Process> SessionProcesses::below_holder() const {
  const int program = program_.pid;
  const int holder = getpid();
  const int holders_session = getsid(0);
  bool hosts_detach = false;
  bool has_unmarked_orphans = false;
  const auto is_own = [&](const os::Process& process) {
    // The program has left the holder's kernel session, where only the viewer of a tmux pane is.
    if (process.session == holders_session)
      return false;
    if (process.id.pid != program && is_part_of_detach(process)) {
      hosts_detach = true;
      return false;
    }
    if (process.parent != holder || process.session == program)
      return true;
    if (const auto mark = os::environment_of(process.id.pid).get(session_variable))
      return mark == session_name_;
    has_unmarked_orphans = true;
    return !hosts_detach;
  };
  auto processes = os::descendants(holder, is_own);
  // An orphan without a mark may be another session's, which may have shown only after it.
  return hosts_detach && has_unmarked_orphans ? os::descendants(holder, is_own) : processes;
}

} // namespace detach::holder
