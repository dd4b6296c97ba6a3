// The governor holds logind's locks while any session has a lease and the battery and the heat
// allow it. It looks at the machine in rounds, one at a time: the sensors, then logind.
#pragma once

#include "actors/power/demand.hpp"
#include "actors/runtime/scope.hpp"
#include "power/courier.hpp"
#include "power/logind.hpp"
#include "power/policy.hpp"

namespace detach {

class Governor {
public:
  struct Ports {
    std::function<void(Verdict)> publish;
    /// The machine waits until the last copy of `ready` is dropped.
    std::function<void(Interruption, Subscription ready)> prepare;
  };

  Governor(Scope& scope, Path sysfs, Ports ports);

  void take(const Demand& demand);

private:
  /// A lock that makes logind wait for the sessions before it goes ahead.
  struct Delay {
    os::Fd lock;
    /// What it delays is under way.
    bool is_spent = false;
  };

  void look();
  void take_readings(const power::Readings& readings);
  void take_delivery(power::Delivery delivery);
  void finish_round();
  void drop_unwanted();
  power::Situation situation() const;
  bool wants(const Delay& delay) const;

  void listen();
  void hear(power::logind::News news);
  void spend(Delay& delay, Interruption interruption) const;

  Scope& scope_;
  const Path sysfs_;
  Ports ports_;
  /// Only the worker of the round in hand uses it.
  std::shared_ptr<power::Courier> courier_;
  Demand demand_;

  power::Readings readings_;
  power::HeatLatch heat_;
  bool reachable_ = false;
  std::optional<power::Protection> protection_;
  Delay sleep_delay_;
  Delay shutdown_delay_;
  /// The locks are from a logind that may be gone. They stay until new ones replace them, because
  /// a restarted logind honours them and a closed laptop would suspend in the gap.
  bool are_stale_ = false;
  /// When to ask again for locks that were refused.
  Clock::time_point retry_at_;

  std::optional<power::Bus> news_;
  Subscription hearing_;
  int reconnections_left_ = 0;

  std::optional<int> round_ticket_;
  bool must_look_again_ = false;
  Subscription next_round_;
  Verdict published_;
};

} // namespace detach
