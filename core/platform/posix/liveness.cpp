// The parts of process.hpp that are the same on every system.
#include "core/platform/posix/native.hpp"

#include <csignal>

#include <pwd.h>
#include <unistd.h>

namespace detach::os {
namespace {

/// Succeeds if that very process is seen to run, and fails with `ended` if it is seen not to.
Result<> check_alive(const ProcessId& id) {
  const auto ended = [&] { return fail(Code::ended, "process {} has ended", id.pid); };
  const auto boot = native::boot_id();
  if (!boot.empty() && !id.boot.empty() && boot != id.boot)
    return ended();
  const auto process = TRY(inspect_process(id.pid));
  if (!process || process->id.start != id.start || process->is_zombie)
    return ended();
  if (process->id.boot != id.boot)
    return fail(Code::failed, "cannot tell whether process {} is of this boot", id.pid);
  return {};
}

} // namespace

std::optional<Process> find_process(int pid) {
  return inspect_process(pid).value_or(std::nullopt);
}

Liveness liveness_of(const ProcessId& id) {
  const auto checked = check_alive(id);
  if (checked)
    return Liveness::alive;
  return checked.error().code == Code::ended ? Liveness::gone : Liveness::unknown;
}

bool is_alive(const ProcessId& id) {
  return liveness_of(id) != Liveness::gone;
}

Fd open_process(const ProcessId& id) {
  // Open first and check second, so that the pid cannot change hands in between.
  auto handle = native::process_descriptor(id.pid);
  return handle && check_alive(id) ? std::move(handle) : Fd{};
}

Result<> send_signal(const ProcessId& id, int signal) {
  if (const auto handle = open_process(id); handle && native::signal_by_descriptor(handle, signal))
    return {};
  // Old kernels and some containers have no process descriptors. For this to reach a stranger, all
  // pids would have to wrap around between the check and the signal.
  TRY(check_alive(id));
  if (kill(id.pid, signal) == 0)
    return {};
  if (errno == ESRCH)
    return fail(Code::ended, "process {} has ended", id.pid);
  return fail_errno("cannot signal process {}", id.pid);
}

bool signal_process(const ProcessId& id, int signal) {
  return send_signal(id, signal).has_value();
}

std::vector<Process> descendants(int root, const std::function<bool(const Process&)>& include) {
  std::vector<Process> found;
  for (std::size_t visited = 0; visited <= found.size(); ++visited) {
    const int parent = visited == 0 ? root : found[visited - 1].id.pid;
    for (const int pid : native::children_of(parent)) {
      auto child = find_process(pid);
      if (child && !child->is_zombie && (child->parent == parent || child->parent == root) &&
          include(*child))
        found.push_back(std::move(*child));
    }
  }
  return found;
}

const std::string& host_name() {
  static const auto name = [] {
    std::array<char, 256> buffer{};
    gethostname(buffer.data(), buffer.size() - 1);
    return std::string{buffer.data()};
  }();
  return name;
}

std::string account_name() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> strings{};
  getpwuid_r(getuid(), &entry, strings.data(), strings.size(), &found);
  return found != nullptr ? found->pw_name : "";
}

} // namespace detach::os
