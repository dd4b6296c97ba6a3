// The view of all sessions: it tells which one a request means, admits new ones, and answers the
// requests that are about no single one. All that it knows comes from the sessions and the config,
// so it can fail and be rebuilt while they go on.
#pragma once

#include "actors/messages.hpp"
#include "core/session/roster.hpp"

namespace detach {

struct WorktreeStart;

class Registry : public Actor<msg::Registry> {
public:
  static constexpr std::string_view kind = "registry";

  explicit Registry(Origin origin);

  /// Requests wait until each session has sent its summary.
  template <IsRequest Message>
  Result<> handle(Message message, const Reply<typename Message::Response>& reply) {
    if (is_open_)
      return serve(message, reply);
    early_.emplace_back(
        [this, message = std::move(message), reply] { reply.check(serve(message, reply)); });
    return {};
  }

  void handle(msg::Changed message);
  void handle(const msg::Removed& message);
  void handle(const msg::SessionFailed& message);
  void handle(const msg::Release& message) { roster_.release(message.identifier); }
  void handle(msg::Governed message);
  void handle(msg::ResendState);
  void handle(msg::Close);

private:
  using Relaunched = protocol::Relaunched;

  struct Subscriber {
    Reply<> reply;
    std::optional<std::string> identifier;
    bool wants_listings = false;
    Subscription end;
  };

  struct HeldNews {
    /// The session as it was until then.
    Summary before;
    Subscription deadline;
  };

  // registry.cpp: keeping the view.
  void collect_summaries();
  /// Has the supervisor start the stored sessions that are `left`.
  void load(std::vector<SessionKey> left, Words loaded);
  void await_sessions(const Words& identifiers);
  void open();
  void update(Summary summary);
  /// Announces how `session` differs from `before`, or holds back news whose detail is on its way.
  void tell_change(const Summary* before, const Summary& session);
  /// The transcript and the terminal each tell of a failed turn, in either order.
  bool repeats_notice(EventKind event_kind, const Summary& session);
  void release_news(const std::string& identifier);
  void announce(EventKind event_kind, const Summary& summary);
  void note_running(const std::string& identifier, bool is_running);
  void reload_settings(Task then = {});
  void watch_settings();
  void spread_settings();
  void spread_overlaps();
  void expire_if_old(const Summary& session);
  void expire_shell_history();

  // queries.cpp: requests that start nothing.
  Result<> serve(const msg::Resolve& message, const Reply<SessionActor>& reply);
  Result<> serve(const msg::List& call, const Reply<msg::Lines>& reply);
  Result<> serve(const msg::Subscribe& call, const Reply<>& reply);
  Result<> serve(const msg::Configure& call, const Reply<msg::Lines>& reply);
  Result<> serve(const msg::Notify& call, const Reply<>& reply);
  Result<> serve(const msg::Reconcile& call, const Reply<protocol::Repairs>& reply);
  Result<> serve(const msg::Storage& call, const Reply<StorageReport>& reply);
  Result<> serve(const msg::Cleanup& call, const Reply<CleanupReport>& reply);
  Result<> serve(const msg::Prepare& message, const Reply<>& reply);
  /// Calls `then` with the session that `selector` means.
  void select(const protocol::Selector& selector,
              const std::function<void(Result<const Summary*>)>& then);
  void reach(const std::string& identifier, const std::function<void(Result<SessionActor>)>& then);
  void operate(const std::string& identifier, const msg::Operation& operation,
               const std::function<void(Result<Relaunched>)>& then = Reply<Relaunched>{});
  /// Calls `then` when all are done, with the first error.
  void operate_each(const Words& identifiers, const msg::Operation& operation,
                    const std::function<void(Result<>)>& then);
  /// Runs `then` once `power_` is recent enough to be shown.
  void with_fresh_power(Task then);
  const std::string& listing_line(const Summary& summary);
  msg::Lines list(const std::optional<ProviderName>& wanted);

  Result<> serve(const msg::GetPower& call, const Reply<PowerStatus>& reply);

  // queue_waits.cpp: queues that wait for other queues.
  Result<> serve(const msg::AwaitQueue& message, const Reply<>& reply);
  void answer_queue_waits();

  // brief.cpp
  Result<> serve(const msg::Brief& call, const Reply<msg::Lines>& reply);

  // admission.cpp: requests that start a session, or bring one back.
  Result<> serve(const msg::Start& call, const Reply<Relaunched>& reply);
  Result<> serve(const msg::BringBack& call, const Reply<Relaunched>& reply);
  Result<> serve(const msg::Import& call, const Reply<Relaunched>& reply);
  Result<> serve(const msg::Rescue& call, const Reply<Relaunched>& reply);
  Result<> serve(const msg::Claim& message, const Reply<>& reply);
  /// Runs `make` on a worker, with the settings as they are on disk now.
  void plan(Lane lane, std::function<Result<StartPlan>(const Settings&)> make,
            std::function<void(Result<StartPlan>)> then);
  Result<> admit(Result<StartPlan> planned, const Reply<Relaunched>& reply);
  void bring_back(const msg::BringBack& call, const Summary& session,
                  const Reply<Relaunched>& reply);
  const Summary* stand_in_for(const Outsider& outsider) const;
  void yield_to_rescued(Meta& rescued);

  // worktree_admission.cpp
  Result<> serve(const msg::Approve& call, const Reply<protocol::SetupReport>& reply);
  Result<> start_in_worktree(const protocol::Start& wanted, const Reply<Relaunched>& reply);
  void admit_to_worktree(WorktreeStart start, const Reply<Relaunched>& reply);

  Settings settings_;
  PowerStatus power_;
  Roster roster_;
  /// Missing for a session that is down, or has not been heard from.
  std::map<std::string, SessionActor> actors_;
  /// Each session's line in a listing, kept because scripts list in loops.
  std::map<std::string, std::string> lines_;
  /// Those that have a program, of which there may be a few among thousands.
  std::set<std::string> running_;
  Deadline next_heartbeat_refresh_ = after(0ms);
  Subscription heartbeat_refresh_;
  std::map<ConnectionActor, Subscriber> subscribers_;
  /// By the session that waits.
  std::map<std::string, std::pair<std::string, Reply<>>> queue_waits_;
  std::map<std::string, HeldNews> held_;
  /// When each session's turn ended whose failure was last told of.
  std::map<std::string, Time> noticed_failures_;

  bool is_open_ = false;
  /// The sessions that the opening waits for, once they are known.
  std::optional<std::set<std::string>> awaited_;
  std::vector<Task> early_;
  std::vector<Subscription> settings_watches_;
  Alarm expiry_{scope_, [this] { expire_shell_history(); }};
};

} // namespace detach
