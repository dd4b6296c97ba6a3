// Notices new agents' processes without going through all processes: the kernel tells an ordinary
// user of no new process, so this is asked again and again, and must cost next to nothing.
#pragma once

#include "core/platform/process_table.hpp"

#include <map>
#include <set>

namespace detach {

class Lookout {
public:
  /// This goes through all processes, once.
  Lookout();

  /// The pids that have come to bear an agent's name since the last call.
  std::vector<int> look();

private:
  /// A process that may yet replace its program by an agent.
  struct Candidate {
    os::NameWatch watch;
    std::string name;
    /// Negative for one that is followed for as long as it lives.
    int looks_left = 0;
  };

  std::vector<int> new_pids();
  void consider(int pid);

  int newest_pid_ = 0;
  /// All pids at the last look, where the system does not tell the newest.
  std::set<int> listed_;
  std::map<int, Candidate> candidates_;
};

} // namespace detach
