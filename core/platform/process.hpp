// Other processes. A pid alone proves nothing, because pids are reused.
#pragma once

#include "core/base/environment.hpp"
#include "core/platform/files.hpp"

#include <functional>

namespace detach::os {

/// Names one process among all that this machine ever runs.
struct ProcessId {
  int pid = 0;
  /// In clock ticks since boot.
  std::uint64_t start = 0;
  std::string boot;

  bool operator==(const ProcessId&) const = default;
  static void fields(auto& self, auto&& field) {
    field("pid", self.pid);
    field("start", self.start);
    field("boot", self.boot);
  }
};

struct Process {
  ProcessId id;
  std::string name;
  int parent = 0;
  int group = 0;
  /// The pid of its session's leader.
  int session = 0;
  /// The group that owns its controlling terminal; negative without one.
  int foreground = -1;
  /// It has ended and waits to be reaped.
  bool is_zombie = false;
  bool is_stopped = false;
  std::uint64_t ignored_signals = 0;
  /// For a zombie, as waitpid(2) will give it.
  int wait_status = 0;

  bool ignores(int signal) const { return (ignored_signals >> (signal - 1) & 1) != 0; }
};

/// Nothing if no process has that pid. An error means that looking failed, as when descriptors have
/// run out, and says nothing about the process.
Result<std::optional<Process>> inspect_process(int pid);
/// For callers that do the same whether it is gone or could not be looked at.
std::optional<Process> find_process(int pid);

enum class Liveness : std::uint8_t { alive, gone, unknown };
Liveness liveness_of(const ProcessId& id);
/// False only if it is known to be gone.
bool is_alive(const ProcessId& id);

/// A descriptor that becomes readable when the process ends. It is empty if the process has ended,
/// but also if the system gives none; an `ExitWatch` works either way.
Fd open_process(const ProcessId& id);
/// Signals that very process or none. The error is `ended` if it is gone, and else says why not.
Result<> send_signal(const ProcessId& id, int signal);
/// Whether `send_signal` succeeded.
bool signal_process(const ProcessId& id, int signal);

/// The live processes below `root`, parents first. What `include` rejects is skipped with its
/// subtree.
std::vector<Process> descendants(int root, const std::function<bool(const Process&)>& include);

Words arguments_of(int pid);
/// As it was when the process started its program.
Environment environment_of(int pid);
/// In name order.
std::vector<Path> files_open_for_writing(int pid);

/// A path that leads to the file which the process runs, even once that has been replaced.
Path program_link(int pid);
/// A path that leads to the process's current folder.
Path folder_link(int pid);
/// Whether the process runs that very file, and not an earlier one of its name.
bool runs_program(int pid, const Path& program);

/// The program `name` in the folder of the running one.
Path sibling_program(std::string_view name);
const std::string& machine_id();
const std::string& host_name();
/// Not $USER, which a caller may have cleared. Empty if the account has none.
std::string account_name();

} // namespace detach::os
