// One session, from its launch to its deletion. It gathers the facts, publishes what they add up
// to, and carries out what `lifecycle::step` decides.
#pragma once

#include "actors/launch/revival.hpp"
#include "actors/runtime/supervised.hpp"
#include "actors/runtime/wall_alarm.hpp"
#include "actors/session/agent_watch.hpp"
#include "actors/session/changes_watch.hpp"
#include "actors/session/holder_link.hpp"
#include "actors/session/pane_link.hpp"
#include "actors/session/state_waiters.hpp"
#include "actors/session/turn_log.hpp"
#include "core/session/lifecycle.hpp"

namespace detach {

class Session : public Actor<msg::Session> {
public:
  static constexpr std::string_view kind = "session";

  Session(Origin origin, SessionSeed seed);

  /// A client's request waits until the first facts are in, and while the session is being deleted.
  template <class Request, class Response>
  Result<> handle(msg::Call<Request, Response> call, const Reply<Response>& reply) {
    if (is_in<lifecycle::phase::Deleted>())
      return fail(Code::not_found, "{} no longer exists", name_);
    if (!is_in<lifecycle::phase::Loading>() && !is_in<lifecycle::phase::Deleting>())
      return serve(std::move(call), reply);
    early_.emplace_back(
        [this, call = std::move(call), reply] { reply.check(handle(call, reply)); });
    return {};
  }

  // session.cpp
  void handle(msg::Circumstances circumstances);
  void handle(msg::ResendState);
  void handle(msg::RefreshHeartbeat);
  void handle(msg::Found message);
  void handle(msg::Look message) { link_.declare(holder::Look{message.number}); }
  Result<> handle(msg::SayGoodbye, const Reply<>& reply);
  // saving.cpp
  void handle(msg::Checkpointed message);
  Result<> handle(const msg::Prepare& message, const Reply<>& reply);
  // requests.cpp
  Result<> handle(msg::NoteTicket message, const Reply<>& reply);
  // queueing.cpp
  void handle(msg::QueueChanged message);
  Result<> handle(msg::Wake message, const Reply<protocol::Relaunched>& reply);
  // workplace.cpp
  void handle(msg::Overlaps message);

private:
  /// What a phase has under way. It is dropped when the phase ends.
  struct PhaseWork {
    std::vector<Subscription> timers;
    /// Called whenever the facts have changed.
    Task check;
  };

  /// A request that changes the session. The first in line is in hand once it has `begun`.
  struct Pending {
    msg::Operation operation;
    Reply<protocol::Relaunched> reply;
    bool begun = false;
    /// All of the response but its listing.
    protocol::Relaunched response;
  };

  // session.cpp: from facts to the record.
  void load();
  void begin(StoredSession stored);
  void follow_run();
  void recall();
  void observe(holder::Observation observation);
  void take_pane(PaneFacts pane);
  void take_agent(AgentFacts agent);
  void read_screen();
  void tell_memo();
  void publish();
  /// Publishes, and tells the lifecycle what the facts show. Before `settle`, it does nothing.
  void update();
  void settle();
  /// Runs `then` once the pane and the processes have been looked at again.
  void recheck(Task then);
  void want_lease(bool is_wanted);
  protocol::Listing listing() const;
  /// For work on the session's folder, which is done in order, also across a restart of this actor.
  WorkOrder on_folder(Lane lane) const { return {lane, name_}; }

  // saving.cpp: its record and its checkpoints.
  void save(std::function<void(Result<>)> then = {});
  /// For a change to the last turn alone. During an `ask` it puts the write off for a moment, which
  /// is safe since the transcript would tell a new supervisor the same.
  void save_turn();
  /// Makes a write that was put off.
  void save_if_due();
  void follow_conversation();
  /// Runs `then` once all that the transcript now holds is durable, or cannot be made so.
  void checkpoint_now(Task then);

  // requests.cpp: the requests that change nothing.
  Result<> serve(const msg::Inspect& call, const Reply<protocol::Listing>& reply);
  Result<> serve(const msg::GetState& call, const Reply<protocol::StateReport>& reply);
  Result<> serve(const msg::AwaitState& call, const Reply<protocol::StateReport>& reply);
  Result<> serve(const msg::Report& call, const Reply<>& reply);
  Result<> serve(msg::Ask call, const Reply<protocol::Answer>& reply);
  Result<> serve(msg::Choose call, const Reply<protocol::Chosen>& reply);
  Result<> serve(msg::UseTerminal call, const Reply<msg::TerminalResponse>& reply);
  void run_prompt(msg::Run call, const Reply<msg::TerminalResponse>& reply);
  Result<> reach_terminal(const msg::TerminalRequest& wanted,
                          const Reply<msg::TerminalResponse>& reply, int attempt);
  void reach_pane(const msg::TerminalRequest& wanted, const Reply<msg::TerminalResponse>& reply);
  /// The prompts' actor, which has been sent the facts as they are now.
  const PromptsActor& updated_prompts();

  // queueing.cpp: the session's side of its queue, which the prompts' actor works through.
  Result<> serve(msg::UseQueue call, const Reply<protocol::QueueReport>& reply);
  /// Gives the time to do so again.
  std::optional<Time> follow_last_turn();
  /// A parked session has no holder to replace a supervisor that dies, so its keeper must.
  void guard_queue();
  void queue_first_prompt(const std::string& text);
  void show_scene();

  // replies.cpp
  Result<> serve(const msg::GetReplies& call, const Reply<protocol::Replies>& reply);

  // operations.cpp: the requests that change it, through the lifecycle.
  Result<> serve(msg::Operate call, const Reply<protocol::Relaunched>& reply);
  void take_next_operation();
  void fire(lifecycle::Event event);
  /// `task`, unless the phase has ended by the time that it is called.
  Task in_phase(Task task) const;
  void carry_out(const lifecycle::effect::Answer& answer);
  void carry_out(lifecycle::effect::Perform);
  void carry_out(lifecycle::effect::Postpone);
  void answer(const Result<>& outcome);
  void rename(const protocol::Rename& wanted);
  void reconcile();
  void dismiss();
  void export_to(const Path& file);

  // workplace.cpp
  Result<> serve(const msg::Work& call, const Reply<protocol::Workplace>& reply);
  Result<> move_to(const Path& folder, const std::optional<std::string>& branch);

  // starting.cpp
  void carry_out(lifecycle::effect::Claim);
  void carry_out(lifecycle::effect::Release);
  void carry_out(lifecycle::effect::Launch);
  void carry_out(lifecycle::effect::Confirm);
  void carry_out(lifecycle::effect::Reload);
  const protocol::Resume& resume_in_hand() const;
  /// Calls back when a launch may go ahead, or with the reason why it must not.
  void protect(bool is_needed, const std::function<void(Result<>)>& then);
  void start(const StartPlan& plan);
  void relaunch();
  void launched(const Run& run, bool attaching);

  // setting_up.cpp
  void follow_setup();

  // stopping.cpp
  void carry_out(lifecycle::effect::PrepareToPark);
  void carry_out(lifecycle::effect::Terminate terminate);
  void carry_out(lifecycle::effect::WindDown);
  void carry_out(lifecycle::effect::CloseRun);
  void carry_out(lifecycle::effect::ReopenRun);
  void carry_out(lifecycle::effect::Erase);
  void carry_out(lifecycle::effect::Vanish);
  void checkpoint_for_parking();
  void park_when_due();

  template <class Phase>
  bool is_in() const {
    return std::holds_alternative<Phase>(phase_);
  }

  template <class Child>
  Supervised<Child>::Plan child(std::string_view part, std::function<Child()> spawn) {
    return {fmt::format("the {} of {}", part, name_), std::move(spawn), [this](bool is_last) {
              facts_.degraded |= is_last;
              update();
            }};
  }

  const std::string name_;
  msg::Circumstances circumstances_;

  lifecycle::Phase phase_ = lifecycle::phase::Loading{};
  std::shared_ptr<PhaseWork> work_ = std::make_shared<PhaseWork>();
  /// The first is being dealt with, and the others were caused by that.
  std::list<lifecycle::Event> events_;
  std::list<Pending> operations_;
  std::vector<Task> early_;

  SessionFacts facts_;
  Activity activity_;
  Summary summary_;
  /// What the holder has of `facts_.memo`.
  Memo told_memo_;
  Clock::time_point examined_at_;

  HolderLink link_;
  os::Fd keeper_;
  PaneLink pane_;
  AgentWatch agent_watch_;
  ChangesWatch changes_{scope_, facts_, [this] { update(); }};
  StateWaiters waiters_{*this};
  TurnLog turns_{scope_, on_folder(Lane::saving), paths_.session(facts_.meta())};
  Alarm alarm_{scope_, [this] { update(); }};
  Subscription setup_watch_;
  WallAlarm stay_awake_alarm_{scope_, [this] { update(); }};
  Subscription park_timer_;
  Subscription save_timer_;
  int failed_saves_ = 0;
  /// Set only until the same message's other changes are known, so that one write takes them all.
  bool is_meta_unsaved_ = false;
  bool is_save_due_ = false;

  Supervised<ProbeActor> probe_;
  std::optional<CheckpointTarget> checkpoint_target_;
  Supervised<CheckpointActor> checkpoints_;
  bool wants_lease_ = false;
  Supervised<LeaseActor> lease_;
  /// After that, its restarts are left to the policy.
  bool has_started_queue_ = false;
  Supervised<PromptsActor> prompts_;
};

} // namespace detach
