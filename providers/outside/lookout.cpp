#include "providers/outside/lookout.hpp"

#include "providers/outside/command_line.hpp"

namespace detach {
namespace {

/// A process on a terminal may be a slow wrapper. Any other may just not have its terminal yet.
constexpr int looks_on_terminal = 20;
constexpr int looks_elsewhere = 2;

/// The shell of a tab, or one that was started in it: either may be told to exec an agent.
bool is_shell(const os::Process& process) {
  return process.foreground >= 0 &&
         (process.id.pid == process.session ||
          (process.id.pid == process.group &&
           is_listed("sh bash dash zsh fish ksh tcsh nu", process.name)));
}

} // namespace

Lookout::Lookout() : newest_pid_(os::newest_pid()) {
  const auto pids = os::all_pids();
  for (const int pid : pids)
    consider(pid);
  if (newest_pid_ == 0)
    listed_ = {pids.begin(), pids.end()};
}

std::vector<int> Lookout::new_pids() {
  const int older = std::exchange(newest_pid_, os::newest_pid());
  auto pids = os::pids_between(older, newest_pid_);
  if (newest_pid_ == 0) {
    const auto before = std::exchange(listed_, {pids.begin(), pids.end()});
    std::erase_if(pids, [&](int pid) { return before.contains(pid); });
  }
  return pids;
}

void Lookout::consider(int pid) {
  const auto process =
      !candidates_.contains(pid) && os::is_own(pid) ? os::find_process(pid) : std::nullopt;
  if (!process)
    return;
  const int looks = process->foreground >= 0 ? looks_on_terminal : looks_elsewhere;
  // What is old and no shell has settled on its program.
  if (is_shell(*process) || agent_in_process(pid, process->name) ||
      now() - os::start_time(process->id) < 5s)
    candidates_.emplace(pid, Candidate{os::NameWatch{pid}, "", is_shell(*process) ? -1 : looks});
}

std::vector<int> Lookout::look() {
  for (const int pid : new_pids())
    consider(pid);

  std::vector<int> found;
  for (auto& [pid, candidate] : candidates_) {
    if (auto name = candidate.watch.name(); name != candidate.name) {
      if (agent_in_process(pid, name))
        found.push_back(pid);
      candidate.name = std::move(name);
    }
    // It may have been first seen between its fork and its becoming a shell.
    if (candidate.looks_left == 1 && is_shell(os::find_process(pid).value_or(os::Process{})))
      candidate.looks_left = -1;
    else if (candidate.looks_left > 0)
      --candidate.looks_left;
  }
  std::erase_if(candidates_, [](const auto& entry) {
    return entry.second.name.empty() || entry.second.looks_left == 0;
  });
  return found;
}

} // namespace detach
