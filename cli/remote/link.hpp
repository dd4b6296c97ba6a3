// The way to another machine's supervisor (docs/remote.md).
//
// No process of ours keeps a link: it is ssh's shared connection, the socket that ssh forwards, and
// a note of what the far side said. A command that finds these working never runs ssh at all.
#pragma once

#include "cli/remote/survey.hpp"
#include "core/store/paths.hpp"

namespace detach::cli::remote {

class Link {
public:
  /// `host` has passed `check_host`.
  Link(const Paths& paths, const std::string& host, const Environment& environment,
       bool may_prompt);

  const std::string& host() const { return ssh_.host(); }
  const Ssh& ssh() const { return ssh_; }

  /// A connection on which nothing has been said. `afresh` is for after one that got no greeting.
  Result<os::Fd> connect(bool afresh) const;
  /// The same without waiting and without prompts: a failure comes as the request's error.
  Result<os::Fd> connect_in_background() const;
  /// Makes the link if there is none.
  Result<Whereabouts> whereabouts() const;
  /// Asks again, for after a change of the installation there.
  Result<Whereabouts> renew() const { return establish(true); }
  /// Asks once for each folder.
  Result<const Survey*> survey(const std::string& folder);

private:
  std::optional<Whereabouts> recall() const;
  Result<Whereabouts> establish(bool afresh) const;

  Paths paths_;
  Environment environment_;
  Path folder_;
  Ssh ssh_;
  std::optional<std::pair<std::string, Survey>> last_survey_;
};

} // namespace detach::cli::remote
