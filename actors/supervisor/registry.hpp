// The supervisor's view of all sessions. It routes each call to the session that it names, and
// answers those that are about no single one.
#pragma once

#include "actors/session/session.hpp"
#include "actors/supervisor/events.hpp"
#include "core/protocol/outside_requests.hpp"
#include "core/store/usage.hpp"

#include <set>

namespace detach {

class Registry {
public:
  /// Its way to the supervisor's children.
  struct Ports {
    std::function<void(SessionSeed)> spawn_session;
    std::function<void(const std::string& identifier, Call)> forward;
    std::function<void(const std::string& identifier)> freshen;
    std::function<void(const Settings&)> reconfigure;
    std::function<void(Event, Config)> notify;
    std::function<void(Demand)> govern;
    std::function<void(const PowerStatus&)> spread_power;
    std::function<void(Call)> ask_scout;
    std::function<void(const Call&)> shut_down;
  };

  Registry(Scope& scope, Paths paths, Ports ports);

  /// Loads the stored sessions. Calls wait until each has published its first summary.
  void begin();
  void handle(const Call& call);
  void update(Summary summary);
  void forget(const std::string& identifier);
  /// That session's actor has failed too often, and runs only when a call needs it.
  void degrade(const std::string& identifier);
  /// Ends the event streams, whose clients would otherwise start a new supervisor.
  void close();
  const Settings& settings() const { return settings_; }

  // registry_power.cpp
  /// Tells the governor the present demand.
  void govern();
  void count_lease(int change);
  /// Answers after a new look at the machine.
  void ask_power(PowerAnswer answer);
  void take_verdict(Verdict verdict);
  /// The governor is stuck, or has failed too often.
  void lose_governor();
  const PowerStatus& power_status() const { return power_; }

private:
  using Continuation = std::function<Result<>(const Summary&)>;

  struct Subscriber {
    Call call;
    std::optional<std::string> identifier;
    bool wants_listings = false;
  };

  // registry.cpp
  void open();
  const Summary& enter(Summary summary);
  void announce(EventKind kind, const Summary& summary);
  void reload_settings(Task then = {});
  void adopt_settings(Settings settings);
  void watch_settings();
  void expire_shell_history();
  void expire_if_old(const Summary& session);

  // registry_calls.cpp
  Result<> dispatch(const Call& call);
  Result<> with_session(const Call& call, Continuation then);
  Result<> route(const Call& call, const Summary& session) const;
  const std::string& listing_line(const Summary& summary);
  Result<> list(const Call& call);
  Result<> start(const Call& call);
  /// Runs `make` on a worker, with fresh settings, and starts the session that it plans.
  void plan(const Call& call, std::function<Result<StartPlan>(const Settings&)> make);
  Result<> admit_plan(StartPlan plan, const Call& call);
  Result<> subscribe(const Call& call);
  Result<> notify(const Call& call);
  Result<> configure(const Call& call);
  Result<> reconcile(const Call& call);
  /// Sends `request` to each of those sessions. `call` gets the first error, or else `reply`.
  template <class Request, class Reply>
  void ask_each(const Words& identifiers, const Request& request, const Call& call,
                const Reply& reply) const {
    // The reply goes out when the last session has done its part and dropped this.
    const auto answer = on_drop([call, reply] { call.succeed(reply); });
    for (const auto& identifier : identifiers)
      if (directory_.contains(identifier))
        ports_.forward(identifier, Call::internal(request, [call, answer](const Error& error) {
                         call.fail(error);
                       }));
  }

  // registry_keeping.cpp
  /// The session whose agent has that conversation open, or is parked in it.
  const Summary* holder_of(std::string_view conversation) const;
  Result<> resume(const Call& call);
  Result<> bring_back(const Call& call, const Summary& session) const;
  void restore_unless_running(const Call& call, const Summary& session) const;
  /// The session that has already taken its place.
  const Summary* stand_in_for(const Outsider& outsider) const;
  Result<> rescue(const Call& call);
  Result<> admit_rescue(StartPlan plan, const Call& call);
  Result<> import(const Call& call);
  void measure(std::function<void(StorageReport)> then);
  Result<> storage(const Call& call);
  Result<> cleanup(const Call& call);

  // registry_power.cpp
  Result<> power(const Call& call);
  void note_running(const std::string& identifier, bool is_running);
  bool is_power_outdated() const;
  void spread_power();
  /// The one that news about the whole machine is told of.
  const Summary* busiest_session() const;

  Scope& scope_;
  const Paths paths_;
  Ports ports_;
  Settings settings_;
  Directory directory_;
  NameIndex names_;
  /// Each session's line in a listing, kept because scripts list in loops.
  std::map<std::string, std::string> lines_;
  /// Those that have a program, of which there may be a few among thousands.
  std::set<std::string> running_;
  Deadline next_freshening_ = after(0ms);
  std::vector<Subscriber> subscribers_;

  bool is_open_ = false;
  std::size_t stored_count_ = 0;
  std::vector<Call> early_calls_;
  std::vector<Subscription> settings_watches_;
  Alarm expiry_;

  Demand demand_;
  PowerStatus power_;
  /// By ticket.
  std::map<int, PowerAnswer> power_questions_;
  Subscription power_timeout_;
};

} // namespace detach
