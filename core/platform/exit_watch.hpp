// Waiting for the end of a process, whether or not it is a child.
#pragma once

#include "core/platform/poll_set.hpp"
#include "core/platform/process.hpp"

namespace detach::os {

/// Signals through a descriptor from `open_process`, with no falling back on the pid.
Result<> signal_through(const Fd& process, int signal);

/// It sleeps on a process descriptor. Where the system gives none, it looks at intervals.
class ExitWatch {
public:
  static constexpr Duration interval = 100ms;

  explicit ExitWatch(ProcessId id) : id_(std::move(id)), handle_(open_process(id_)) {}

  /// True only if it is known to be gone.
  bool has_ended() const;
  /// Has `poll` wake when `has_ended` should be asked again.
  void prepare(PollSet& poll) const;
  /// False if the deadline came first.
  bool wait(Deadline deadline) const;
  /// As shells report it; nothing once the system has forgotten it.
  std::optional<int> exit_status() const;
  /// Readable once it has ended; negative if there is no descriptor.
  int fd() const { return handle_.get(); }

private:
  ProcessId id_;
  Fd handle_;
};

} // namespace detach::os
