// The actors of detachd and what they say to each other:
//
//   supervisor ─┬─ listener ── connection, one a client
//               ├─ notifier
//               └─ session, one each ─┬─ health probe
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

// To a session.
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

// To the notifier.
struct Notify {
  Event event;
  Config config;
};

} // namespace detach::msg

namespace detach {

using SupervisorActor = ActorFor<msg::Request, msg::Changed, msg::Removed>;
using SessionActor = ActorFor<msg::Request, msg::Reconfigure, msg::Freshen, msg::SayGoodbye,
                              msg::Found, msg::Checkpointed>;
using CheckpointActor = ActorFor<msg::Wish>;
using ProbeActor = ActorFor<msg::Examine>;
using NotifierActor = ActorFor<msg::Notify>;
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

SupervisorActor spawn_supervisor(Runtime runtime, SupervisorSeed seed);
ListenerActor spawn_listener(Runtime runtime, int listener, SupervisorActor supervisor);
NotifierActor spawn_notifier(Runtime runtime);
SessionActor spawn_session(Runtime runtime, Paths paths, SessionSeed seed,
                           SupervisorActor supervisor);

} // namespace detach
