// A holder's files in the runtime folder. A cleaner may remove any of them under a live session,
// so all can be put back.
#pragma once

#include "transports/pty/handoff.hpp"

namespace detach::holder {

class RuntimeFiles {
public:
  static Result<RuntimeFiles> create(const Launch& launch);

  static RuntimeFiles adopt(const Launch& launch, const CarriedFiles& carried);
  CarriedFiles carry() const { return {folder_.get(), listener_.get(), lock_.get(), ssh_agent_}; }

  int listener() const { return listener_.get(); }
  /// Puts back whatever is missing.
  Result<> restore();
  /// Gives up the socket and the project, so that a successor can have them.
  void release();

  /// Points the session's SSH_AUTH_SOCK at the agent of the latest login.
  void use_ssh_agent(const Path& socket);
  /// What the program gets as SSH_AUTH_SOCK: a link that `use_ssh_agent` can move.
  Path ssh_agent_address() const;

private:
  explicit RuntimeFiles(const Launch& launch);

  Path socket_;
  Path ssh_link_;
  std::optional<Path> lock_file_;
  std::optional<Path> ssh_agent_;
  os::Fd folder_;
  os::Fd listener_;
  os::Fd lock_;
};

} // namespace detach::holder
