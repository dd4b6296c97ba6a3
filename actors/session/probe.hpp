// Watches whether a session's recorded processes live, and whether its holder answers. It asks
// only when told to, so an idle session costs nothing.
#pragma once

#include "actors/runtime/scope.hpp"
#include "actors/session/facts.hpp"
#include "core/protocol/channel.hpp"

namespace detach {

class Probe {
public:
  /// Examines the session at once.
  Probe(Scope& scope, Paths paths, StoredSession session, std::function<void(Findings)> report);

  /// Reports findings with `ticket` once the holder has answered, or has had its time.
  void examine(int ticket);

private:
  struct Watched {
    os::Fd process;
    Subscription exit;
  };

  void watch(Watched& watched, const os::ProcessId& id);
  void await_pong();
  Result<std::optional<std::string>> read_pong();
  void conclude(const std::optional<std::string>& token);

  Scope& scope_;
  Paths paths_;
  StoredSession session_;
  std::function<void(Findings)> report_;
  Findings findings_;
  int ticket_ = 0;
  Watched holder_;
  Watched program_;
  Channel ping_;
  Subscription pong_;
  Subscription patience_;
};

} // namespace detach
