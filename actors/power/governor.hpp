// The governor holds the system's locks while any session has a lease and the battery and the heat
// allow it. It looks at the machine in rounds, one at a time: the sensors, then the sleep service.
#pragma once

#include "actors/power/demand.hpp"
#include "actors/runtime/scope.hpp"
#include "power/policy.hpp"
#include "power/sleep_service.hpp"

namespace detach {

class Governor {
public:
  struct Ports {
    std::function<void(Verdict)> publish;
    /// The machine waits until the last copy of `ready` is dropped.
    std::function<void(Interruption, Subscription ready)> prepare;
  };

  Governor(Scope& scope, Path sensors, Ports ports);

  void take(const Demand& demand);

private:
  /// A lock that makes the machine wait for the sessions before it sleeps or shuts down.
  struct Delay {
    power::Lock lock;
    /// The sleep or shutdown has begun, so no new lock is wanted.
    bool is_under_way = false;
  };

  void look();
  void take_readings(const power::Readings& readings);
  void take_reply(power::SleepReply reply);
  void finish_round();
  void drop_unwanted();
  power::Situation situation() const;
  bool wants(const Delay& delay) const;

  void listen();
  void take_announcement(power::Announcement announcement);
  void hand_over_delay(Delay& delay, Interruption interruption) const;

  Scope& scope_;
  const Path sensors_;
  Ports ports_;
  /// Only the worker of the round in hand uses it.
  std::shared_ptr<power::SleepService> service_;
  Demand demand_;

  power::Readings readings_;
  power::HeatLatch heat_;
  bool reachable_ = false;
  std::optional<std::string> absence_;
  std::optional<power::Protection> protection_;
  Delay sleep_delay_;
  Delay shutdown_delay_;
  /// The locks are from a service that may be gone. They stay until new ones replace them, because
  /// a restarted service honours them and a closed laptop would suspend in the gap.
  bool locks_are_stale_ = false;
  /// When to ask again for locks that were refused.
  Clock::time_point retry_at_;

  std::unique_ptr<power::Announcements> announcements_;
  Subscription next_announcement_;
  int reconnections_left_ = 0;

  std::optional<int> round_ticket_;
  bool must_look_again_ = false;
  Subscription next_round_;
  Verdict published_;
};

} // namespace detach
