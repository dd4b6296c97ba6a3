// The session's program and all that it starts. Where it can, the holder is their subreaper, so
// even a process that leaves its group and its parent stays a descendant, and can be ended with the
// rest.
#pragma once

#include "core/platform/poll_set.hpp"
#include "transports/holder_protocol.hpp"
#include "transports/pty/session_processes.hpp"

namespace detach::holder {

class Program {
public:
  static Result<Program> start(const Launch& launch, const Environment& environment);
  /// Goes on with a program that an earlier image of this process started.
  static Program adopt(os::Pty pty, const os::ProcessId& id, const Launch& launch);

  int terminal() const { return pty_.master.get(); }
  int terminal_slave() const { return pty_.slave.get(); }
  bool is_ending() const { return status_ || kill_at_; }
  const os::ProcessId& id() const { return id_; }
  int foreground_group() const;
  /// The terminal edits lines, and so drops what does not fit in one.
  bool edits_lines() const;

  /// Sends `signal` to every process, and SIGKILL to those that outlast `grace`.
  void end(int signal, Duration grace);
  /// Ctrl-Z was typed. No shell will continue a program that leads its session, so this does.
  void continue_after_suspend();

  void prepare(os::PollSet& poll) const;
  void advance();
  /// Call on SIGCHLD.
  void reap();
  /// The program's status, once it has exited and nothing that was told to end is left.
  std::optional<int> exit_status() const { return kill_at_ ? std::nullopt : status_; }

private:
  Program(os::Pty pty, os::ProcessId id, const Launch& launch)
      : pty_(std::move(pty)), id_(std::move(id)), processes_(launch.session_name, id_),
        is_agent_(launch.is_agent) {}

  void continue_if_waiting();

  os::Pty pty_;
  os::ProcessId id_;
  SessionProcesses processes_;
  bool is_agent_;
  std::optional<int> status_;
  Deadline kill_at_;
  int kills_ = 0;
  /// Of an orphan that was not adopted, no SIGCHLD tells the end.
  Deadline look_at_;
  Deadline continue_at_;
  Duration continue_pause_{};
  bool continued_ = false;
};

} // namespace detach::holder
