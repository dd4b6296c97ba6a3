// The actors of detachd, and all that they say to each other:
//
//   supervisor ─┬─ listener ── connection, one a client
//               ├─ registry
//               ├─ session, one each ─┬─ health probe
//               │                     ├─ checkpoint loop
//               │                     ├─ power lease
//               │                     └─ prompts
//               └─ power governor, notifier, outside watcher
#pragma once

#include "actors/checkpoints/checkpoint_loop.hpp"
#include "actors/launch/start.hpp"
#include "actors/power/demand.hpp"
#include "actors/registry/events.hpp"
#include "actors/runtime/actor.hpp"
#include "core/protocol/agent_requests.hpp"
#include "core/protocol/answer_request.hpp"
#include "core/protocol/channel.hpp"
#include "core/protocol/envelope.hpp"
#include "core/protocol/keeping_requests.hpp"
#include "core/protocol/outside_requests.hpp"
#include "core/protocol/queue_requests.hpp"
#include "core/protocol/reading_requests.hpp"
#include "core/protocol/restart_request.hpp"
#include "core/protocol/setup_request.hpp"
#include "core/protocol/terminal_requests.hpp"
#include "core/protocol/work_request.hpp"
#include "core/store/usage.hpp"

#include <variant>

namespace detach::msg {

// The connection.

/// Whole lines, ahead of the outcome.
struct Items {
  std::string lines;
};

using Connection = Interface<Items>;

/// A client's request. listener/routes.hpp says which becomes which, and who gets it.
template <class Request, class Outcome>
struct Call {
  using Response = Outcome;

  Request request;
  protocol::Selector selector;
  /// Null for a request of detachd's own.
  Connection::Handle client;
};

/// A response that is encoded already.
struct Lines {
  std::string items;
  std::string outcome = protocol::ok_line();
};

/// The client's connection is to be given to a holder.
struct HandOver {
  std::shared_ptr<Channel> holder;
  /// In place of the line that the client sent.
  std::optional<std::string> request;
};

// Messages that several actors take.

/// The settings and the power status, which every session gets a copy of.
struct Circumstances {
  Settings settings;
  PowerStatus power;
};

/// The registry or the governor has just started, and knows nothing.
struct ResendState {};

/// Answered once all that the interruption calls for is saved.
struct Prepare {
  using Response = void;
  Interruption interruption = Interruption::sleep;
};

/// Answered after a new look at the machine.
using GetPower = Call<protocol::GetPower, PowerStatus>;

// A session's children.

/// Answered once the session has been sent new findings.
struct Examine {
  using Response = void;
};

using Probe = Interface<Examine>;

struct Follow {
  CheckpointTarget target;
};

/// Answered once the session has been sent the report of a checkpoint that began after this.
struct Flush {
  using Response = void;
};

using Checkpoints = Interface<Follow, Flush>;

struct WantLease {
  bool is_wanted = false;
};

using Lease = Interface<WantLease, GetPower, ResendState>;

/// The session as it is now.
struct Scene {
  SessionFacts facts;
  Activity activity;
  std::shared_ptr<const ScreenRules> rules;
  bool continues_after_limit = false;
  Duration retry_pause{};
};

using Ask = Call<protocol::Ask, protocol::Answer>;
using Choose = Call<protocol::Choose, protocol::Chosen>;
/// Text and its Enter, for an agent. The response is false if the text chose in a dialog instead.
using Run = Call<protocol::Send, bool>;

using UseQueue = Call<std::variant<protocol::Enqueue, protocol::EditQueue>, protocol::QueueReport>;

using Prompts = Interface<Scene, UseQueue, Ask, Choose, Run>;

// A session.

/// What changes a session. They are carried out one at a time.
using Operation =
    std::variant<std::shared_ptr<StartPlan>, protocol::Stop, protocol::Delete, protocol::Rename,
                 protocol::Reconcile, protocol::Resume, protocol::Recover, protocol::Restore,
                 protocol::Park, protocol::Export>;
using Operate = Call<Operation, protocol::Relaunched>;

using TerminalRequest =
    std::variant<protocol::Attach, protocol::Kick, protocol::Send, protocol::Keys, protocol::Read,
                 protocol::Wait, protocol::Logs, protocol::Watch, protocol::Restart>;
using TerminalResponse = std::variant<Lines, HandOver>;
using UseTerminal = Call<TerminalRequest, TerminalResponse>;

using Inspect = Call<protocol::Inspect, protocol::Listing>;
using GetState = Call<protocol::GetState, protocol::StateReport>;
using AwaitState = Call<protocol::AwaitState, protocol::StateReport>;
using Report = Call<protocol::Report, void>;
using GetReplies = Call<protocol::GetReplies, protocol::Replies>;

using Work = Call<protocol::Work, protocol::Workplace>;

/// The sessions that have changed one of the same files.
struct Overlaps {
  Words labels;
};

/// Someone is looking at the record, so its heartbeat should be recent.
struct RefreshHeartbeat {};

/// The supervisor leaves on purpose. Answered once the holder has been told.
struct SayGoodbye {
  using Response = void;
};

struct Found {
  std::string run_token;
  Findings findings;
};

struct Checkpointed {
  CheckpointReport report;
};

/// Asks for a scene whose `observed.look` is at least that.
struct Look {
  int number = 0;
};

/// Answered once the holder has been sent it.
struct NoteTicket {
  using Response = void;
  AskTicket ticket;
};

struct QueueChanged {
  QueueStatus status;
};

/// Resumes the session only if it is parked, so that a queue never undoes a `stop`. While it is
/// busy with something else, the error is `Code::parked`.
struct Wake {
  using Response = protocol::Relaunched;
  protocol::Caller caller;
};

using Session =
    Interface<UseQueue, QueueChanged, Wake, Operate, UseTerminal, Ask, Choose, Inspect, GetState,
              AwaitState, Report, GetReplies, Circumstances, ResendState, RefreshHeartbeat, Prepare,
              SayGoodbye, Found, Checkpointed, Look, NoteTicket, Work, Overlaps>;

// The registry.

/// Which session a client means.
struct Resolve {
  using Response = Session::Handle;
  protocol::Selector selector;
  /// For an attach: the session that the client itself runs in.
  std::optional<std::string> inside;
  /// The answer will show the machine's power state, which must then be recent.
  bool shows_power = false;
};

using List = Call<protocol::List, Lines>;
using Brief = Call<protocol::Brief, Lines>;
using Start = Call<protocol::Start, protocol::Relaunched>;
using BringBack = Call<std::variant<protocol::Resume, protocol::Recover, protocol::Restore>,
                       protocol::Relaunched>;
using Import = Call<protocol::Import, protocol::Relaunched>;
using Rescue = Call<protocol::Rescue, protocol::Relaunched>;
using Subscribe = Call<protocol::Subscribe, void>;
using Configure = Call<protocol::Configure, Lines>;
using Reconcile = Call<protocol::Reconcile, protocol::Repairs>;
using Storage = Call<protocol::Storage, StorageReport>;
using Cleanup = Call<protocol::Cleanup, CleanupReport>;
using Notify = Call<protocol::Notify, void>;
using Approve = Call<protocol::Approve, protocol::SetupReport>;

struct Changed {
  Summary summary;
  Session::Handle session;
};

struct Removed {
  std::string identifier;
};

struct SessionFailed {
  std::string identifier;
  /// It has failed too often, and runs only when a request needs it.
  bool is_given_up = false;
};

/// Reserves the names, project and conversation of `wanted`, until a `Release`.
struct Claim {
  using Response = void;
  Meta wanted;
  /// Only its display name is new.
  bool is_rename = false;
};

/// What was claimed is in the session's summary by now, or is not wanted after all.
struct Release {
  std::string identifier;
};

/// Answered once that session's queue has ended well. `Code::refused` says that it never will.
struct AwaitQueue {
  using Response = void;
  std::string identifier;
  std::string waiter;
};

struct Governed {
  Verdict verdict;
};

/// Ends the event streams, whose clients would otherwise start a new supervisor.
struct Close {};

using Registry =
    Interface<Resolve, List, Brief, Start, Approve, BringBack, Import, Rescue, Subscribe, Configure,
              Reconcile, Storage, Cleanup, Notify, Changed, Removed, SessionFailed, Claim, Release,
              AwaitQueue, GetPower, Governed, Prepare, ResendState, Close>;

// The governor, the notifier and the outside watcher.

struct Govern {
  PowerMode mode = PowerMode::off;
  bool has_sessions = false;
};

struct CountLease {
  Lease::Handle lease;
  bool is_held = false;
};

using Governor = Interface<Govern, CountLease, GetPower>;

struct Notice {
  Event event;
  Config config;
};

using Notifier = Interface<Notice>;

using Scan = Call<protocol::Scan, protocol::Outsiders>;
using Watched = Call<protocol::Watched, protocol::Outsiders>;
using Adopt = Call<protocol::Adopt, protocol::Listing>;

using OutsideWatcher = Interface<Scan, Watched, Adopt, Circumstances>;

// The supervisor.

/// Has every session send its summary again, and gives their identifiers. Nothing if the stored
/// sessions have not been added yet.
struct CollectSummaries {
  using Response = std::optional<Words>;
};

struct AddSessions {
  std::vector<StoredSession> sessions;
  Circumstances circumstances;
  /// The store has no others.
  bool is_last = false;
};

/// Adds a session and starts it.
struct StartSession {
  using Response = protocol::Relaunched;
  std::shared_ptr<StartPlan> plan;
  Circumstances circumstances;
};

/// A session that is down is started for this, so that it can always be reached or stopped.
struct ReachSession {
  using Response = Session::Handle;
  std::string identifier;
};

using Shutdown = Call<protocol::Shutdown, void>;

using Supervisor =
    Interface<CollectSummaries, AddSessions, StartSession, ReachSession, Removed, Shutdown>;

} // namespace detach::msg

namespace detach {

using ConnectionActor = msg::Connection::Handle;
using ListenerActor = Interface<>::Handle;
using ProbeActor = msg::Probe::Handle;
using CheckpointActor = msg::Checkpoints::Handle;
using LeaseActor = msg::Lease::Handle;
using PromptsActor = msg::Prompts::Handle;
using SessionActor = msg::Session::Handle;
using RegistryActor = msg::Registry::Handle;
using GovernorActor = msg::Governor::Handle;
using NotifierActor = msg::Notifier::Handle;
using OutsideActor = msg::OutsideWatcher::Handle;
using SupervisorActor = msg::Supervisor::Handle;

/// For a request that is answered from memory.
inline constexpr Duration prompt_answer_time = 10s;

struct SupervisorSeed {
  /// Descriptors that outlive the supervisor.
  int listener = -1;
  int lock = -1;
  int signals = -1;
  /// Ends the process. Callable from any thread.
  Task exit;
};

struct SessionSeed {
  enum class Source : std::uint8_t {
    /// It is not stored yet, and its start is its first request.
    fresh,
    store,
    /// Its actor has failed. `stored` only names it.
    restart,
  };

  Source source = Source::store;
  StoredSession stored;
  std::shared_ptr<const msg::Circumstances> circumstances;
  bool degraded = false;
};

SupervisorActor spawn_supervisor(Runtime runtime, SupervisorSeed seed);
ListenerActor spawn_listener(Runtime runtime, int socket);
ConnectionActor spawn_connection(Runtime runtime, os::Fd socket);
RegistryActor spawn_registry(Runtime runtime);
GovernorActor spawn_governor(Runtime runtime);
NotifierActor spawn_notifier(Runtime runtime);
OutsideActor spawn_outside_watcher(Runtime runtime);
SessionActor spawn_session(Runtime runtime, SessionSeed seed);
ProbeActor spawn_probe(Runtime runtime, const SessionActor& session, StoredSession stored);
CheckpointActor spawn_checkpoints(Runtime runtime, const SessionActor& session, const Meta& meta);
LeaseActor spawn_lease(Runtime runtime, const SessionActor& session);
PromptsActor spawn_prompts(Runtime runtime, const SessionActor& session);

} // namespace detach
