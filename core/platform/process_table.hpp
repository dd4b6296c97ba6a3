// Processes that detach did not start: finding them, and learning how they began and ended.
#pragma once

#include "core/platform/process.hpp"

namespace detach::os {

std::vector<int> all_pids();
/// The pid that the kernel gave out last; 0 if it does not tell.
int newest_pid();
/// The processes that got their pids after `older`, up to `newer`. It costs what was started in
/// between, not what runs.
std::vector<int> pids_between(int older, int newer);

/// Whether it runs as this user.
bool is_own(int pid);
Time start_time(const ProcessId& id);
/// The path of its program ("exe") or of its folder ("cwd").
std::optional<Path> process_link(int pid, std::string_view name);
/// The terminal that the process has as its standard output.
std::optional<Path> output_terminal(int pid);

/// The status, as shells report it, of an ended process that is not the caller's child. Once its
/// parent has reaped it, only `handle`, from `open_process`, can tell (on Linux, from 6.15 on).
std::optional<int> exit_status_of(const ProcessId& id, int handle);

/// Follows the name of one process, which changes with its program, at one system call a look.
class NameWatch {
public:
  explicit NameWatch(int pid);
  /// Empty once it has ended.
  std::string name() const;

private:
  int pid_;
  Fd file_;
};

/// When the terminal at `fd` was last read from. The kernel rounds it down by up to 8 s.
std::optional<Time> last_input_at(int fd);

} // namespace detach::os
