// A session's claim on the machine staying awake. It begins at once and ends with care, because a
// closed laptop suspends the instant that the last lease goes.
#pragma once

#include "actors/runtime/scope.hpp"

namespace detach {

class Lease {
public:
  /// So that back-to-back turns do not drop it.
  static constexpr Duration grace = 3s;
  /// A disk that hangs must not drain the battery.
  static constexpr Duration checkpoint_patience = 30s;

  struct Ports {
    /// The governor counts the lease for as long as the result is kept.
    std::function<Subscription()> acquire;
    /// Calls back once the session's conversation is durable.
    std::function<void(Task)> checkpoint;
  };

  Lease(Scope& scope, Ports ports) : scope_(scope), ports_(std::move(ports)) {}

  void want(bool is_wanted);

private:
  void release_when_durable();

  Scope& scope_;
  Ports ports_;
  std::optional<Subscription> hold_;
  /// The step that leads to the release, while one is under way.
  Subscription ending_;
};

} // namespace detach
