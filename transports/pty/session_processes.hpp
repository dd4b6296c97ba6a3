// Which of the processes below a holder are its session's.
//
// Nearly always all are, since a supervisor is started outside every holder's reach. But one that
// was started by hand in a session, for another state root or by release 0.1.0 is below a holder,
// which then also adopts its holders and what their sessions leave behind.
//
// Where a holder cannot adopt orphans, one that has lost its parent counts only on proof: it was
// seen as the session's before, it is in a kernel session whose leader was, or its environment has
// the mark of this very holder. Any other is left alone.
#pragma once

#include "core/platform/process.hpp"

#include <set>

namespace detach::holder {

/// Holds that mark.
inline constexpr std::string_view holder_variable = "DETACH_HOLDER";

class SessionProcesses {
public:
  /// Gives the environment of the session's program what is needed to know its orphans.
  static void mark(Environment& environment);

  SessionProcesses(std::string session_name, os::ProcessId program)
      : session_name_(std::move(session_name)), program_(std::move(program)) {}

  /// The live ones, parents first.
  std::vector<os::Process> look();

private:
  std::vector<os::Process> below_holder() const;
  std::set<int> own_kernel_sessions(const std::vector<os::Process>& all) const;

  std::string session_name_;
  os::ProcessId program_;
  /// The last look's processes, and the kernel sessions that they were known to own. Both are empty
  /// where orphans are adopted.
  std::vector<os::Process> known_;
  std::set<int> kernel_sessions_;
};

} // namespace detach::holder
