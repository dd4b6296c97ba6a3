// The user's own ssh, with one shared connection to a host that outlives the command.
#pragma once

#include "cli/remote/ssh_options.hpp"
#include "core/platform/spawn.hpp"

namespace detach::cli::remote {

struct Finished {
  int status = 0;
  std::string out;
  std::string err;
};

struct Streams {
  /// Negative for none.
  int input = -1;
  /// Negative for `Finished::out`.
  int output = -1;
  std::optional<Duration> timeout = 2min;
  /// An empty file to collect `Finished::err` in; negative for one in memory.
  int errors = -1;
  /// Standard error is shown as it comes, until this text appears in it. The timeout starts there.
  std::string_view shown_until;
};

/// Unlike `os::run`, this leaves the command the user's terminal, to ask for a password on.
Result<Finished> run_in_foreground(const os::Command& command, const Streams& streams);
/// Starts a command that nobody waits for, and gives the socket that is its input and output.
Result<os::Fd> converse_with(os::Command command);

class Ssh {
public:
  /// It runs in `folder`, so that its sockets there have short names whatever the path.
  Ssh(std::string host, Path folder, Environment environment, bool may_prompt);

  const std::string& host() const { return host_; }
  /// `remote` is for the user's shell there. `config` is `config()`, or what was remembered of it.
  os::Command command(const std::string& remote, const std::string& config,
                      bool with_terminal = false) const;
  /// What `ssh -G` prints for the host.
  const std::string& config() const;
  /// An error if ssh itself failed: `disconnected` for the network, `refused` for the login.
  Result<Finished> run(const std::string& remote, const Streams& streams) const;
  bool is_connected() const;
  /// Makes `forwarded_socket` lead to `far_socket`. Only using it shows whether the server agrees.
  Result<> forward(const Path& far_socket) const;
  Path forwarded_socket() const { return folder_ / "socket"; }
  void disconnect() const;

private:
  os::Command with_options(const Words& options) const;
  os::Command session(const std::string& remote, Words options, bool with_terminal) const;
  Attendance attendance() const { return may_prompt_ ? Attendance::prompts : Attendance::none; }
  /// Shows what ssh and its proxy say until the login has succeeded.
  Result<Finished> run_watched(const std::string& remote, Streams streams) const;
  Result<Finished> control(Words request) const;

  std::string host_;
  Path folder_;
  Environment environment_;
  bool may_prompt_;
  mutable std::optional<std::string> config_;
};

/// The last line of what a program complained, short enough for a message.
std::string last_words(std::string_view complaints);

} // namespace detach::cli::remote
