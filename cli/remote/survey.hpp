// What a machine tells a client that has come by ssh, and how it is asked.
#pragma once

#include "cli/remote/ssh.hpp"
#include "core/protocol/requests.hpp"

namespace detach::cli::remote {

/// What the client remembers between commands.
struct Whereabouts {
  Path program;
  Path socket;
  Path home;
  /// Of this login, if the user's config forwards their agent.
  std::optional<Path> ssh_auth_sock;
  /// The client's own finding: the server lets the socket be forwarded.
  bool forwarded = false;
  /// The client's own too, since asking ssh for its config would slow each relayed command by a
  /// third.
  std::optional<std::string> ssh_config;

  static void fields(auto& self, auto&& field) {
    field("program", self.program);
    field("socket", self.socket);
    field("home", self.home);
    field("ssh_auth_sock", self.ssh_auth_sock);
    field("forwarded", self.forwarded);
    field("ssh_config", self.ssh_config);
  }
};

struct Survey {
  Whereabouts whereabouts;
  /// The folder that was asked about, as a real path.
  Path folder;
  /// A login shell's. It may hold secrets, so it is asked for each time and never stored.
  protocol::Caller caller;

  static void fields(auto& self, auto&& field) {
    Whereabouts::fields(self.whereabouts, field);
    field("folder", self.folder);
    protocol::Caller::fields(self.caller, field);
  }
};

/// Also starts the supervisor there. `folder` may be relative to that home, or start with "~".
Result<Survey> take_survey(const Ssh& ssh, const std::string& folder);

} // namespace detach::cli::remote
