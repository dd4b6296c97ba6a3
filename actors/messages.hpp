// The actors of detachd and what they say to each other:
//
//   supervisor ─┬─ listener ── connection, one a client
//               ├─ notifier
//               ├─ power governor
//               ├─ scout
//               └─ session, one each ─┬─ health probe
//                                     ├─ power lease
//                                     └─ checkpoint loop
#pragma once

#include "actors/runtime/actor.hpp"
#include "actors/session/session.hpp"
#include "actors/supervisor/events.hpp"

namespace detach::msg {

struct Request {
  Call call;
};

// To the supervisor.
struct Changed {
  Summary summary;
};
struct Removed {
  std::string identifier;
};
struct CountLease {
  int change = 0;
};
/// `answer` is called on the supervisor's thread, after a new look at the machine.
struct AskPower {
  PowerAnswer answer;
};
struct Governed {
  Verdict verdict;
};

// To a session.
/// `ready` is dropped once the session has saved what it must. The supervisor passes it on to all.
struct Prepare {
  Interruption interruption = Interruption::sleep;
  Subscription ready;
};
struct PowerChanged {
  PowerStatus status;
};
struct Reconfigure {
  Settings settings;
};
struct Freshen {};
/// `said` is dropped once the holder has been told.
struct SayGoodbye {
  Subscription said;
};
struct Found {
  std::string run_token;
  Findings findings;
};

struct Checkpointed {
  CheckpointReport report;
};

// To a checkpoint loop.
struct Wish {
  CheckpointWish wish;
};

// To a health probe.
struct Examine {
  int ticket = 0;
};

// To a power lease.
struct WantLease {
  bool is_wanted = false;
};

// To the governor.
struct Govern {
  Demand demand;
};

// To the notifier.
struct Notify {
  Event event;
  Config config;
};

} // namespace detach::msg

namespace detach {

using SupervisorActor = ActorFor<msg::Request, msg::Changed, msg::Removed, msg::CountLease,
                                 msg::AskPower, msg::Governed, msg::Prepare>;
using SessionActor = ActorFor<msg::Request, msg::Reconfigure, msg::Freshen, msg::SayGoodbye,
                              msg::Found, msg::Checkpointed, msg::Prepare, msg::PowerChanged>;
using LeaseActor = ActorFor<msg::WantLease, msg::AskPower>;
using GovernorActor = ActorFor<msg::Govern>;
using CheckpointActor = ActorFor<msg::Wish>;
using ProbeActor = ActorFor<msg::Examine>;
using NotifierActor = ActorFor<msg::Notify>;
using ScoutActor = ActorFor<msg::Request, msg::Reconfigure>;
using ListenerActor = ActorFor<>;

struct SupervisorSeed {
  Paths paths;
  /// Descriptors that outlive the supervisor.
  int listener = -1;
  int lock = -1;
  int signals = -1;
  /// Ends the process. Callable from any thread.
  Task exit;
};

SupervisorActor spawn_supervisor(Runtime runtime, const SupervisorSeed& seed);
ListenerActor spawn_listener(Runtime runtime, int listener, const SupervisorActor& supervisor);
NotifierActor spawn_notifier(Runtime runtime);
GovernorActor spawn_governor(Runtime runtime, const SupervisorActor& supervisor);
LeaseActor spawn_lease(Runtime runtime, const SessionActor& session,
                       const SupervisorActor& supervisor);
ScoutActor spawn_scout(Runtime runtime, const Paths& paths, const Settings& settings,
                       const SupervisorActor& supervisor);
SessionActor spawn_session(Runtime runtime, const Paths& paths, SessionSeed seed,
                           const SupervisorActor& supervisor);

} // namespace detach
