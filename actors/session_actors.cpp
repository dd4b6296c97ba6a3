// A session's actors: thin shells around `Session`, `Probe` and `CheckpointLoop`.
#include "actors/messages.hpp"
#include "actors/session/probe.hpp"

namespace detach {
namespace {

class ProbeState {
public:
  ProbeState(Runtime runtime, ProbeActor::pointer self, const Paths& paths,
             const StoredSession& stored, const SessionActor& session)
      : scope_(make_scope(runtime, self)),
        probe_(scope_, paths, stored, [session, token = stored.meta.run_token](Findings findings) {
          caf::anon_send(session, msg::Found{token, std::move(findings)});
        }) {}

  ProbeActor::behavior_type behavior() {
    return {resume, [this](const msg::Examine& message) { probe_.examine(message.ticket); }};
  }

private:
  Scope scope_;
  Probe probe_;
};

class CheckpointState {
public:
  CheckpointState(Runtime runtime, CheckpointActor::pointer self, const Paths& paths,
                  const Meta& meta, const CheckpointWish& first, const SessionActor& session)
      : scope_(make_scope(runtime, self)),
        loop_(scope_, paths, paths.session(meta), meta.settings,
              [session](CheckpointReport report) {
                caf::anon_send(session, msg::Checkpointed{std::move(report)});
              }) {
    loop_.take(first);
  }

  CheckpointActor::behavior_type behavior() {
    return {resume, [this](msg::Wish& message) { loop_.take(std::move(message.wish)); }};
  }

private:
  Scope scope_;
  CheckpointLoop loop_;
};

class SessionState {
public:
  SessionState(Runtime runtime, SessionActor::pointer self, const Paths& paths,
               const std::shared_ptr<SessionSeed>& seed, const SupervisorActor& supervisor)
      : scope_(make_scope(runtime, self)), name_(seed->stored.meta.session_name),
        probe_(self, scope_,
               {"the health probe of " + name_,
                [=, this] {
                  return untyped(spawn_actor<ProbeActor, ProbeState>(
                      runtime, paths, session_.stored(), SessionActor{self}));
                },
                [this] { session_.degrade(); }}),
        checkpoints_(self, scope_,
                     {"the checkpoint loop of " + name_,
                      [=, this] {
                        return untyped(spawn_actor<CheckpointActor, CheckpointState>(
                            runtime, paths, session_.stored().meta, wish_, SessionActor{self}));
                      },
                      [this] { session_.degrade(); }}),
        lease_(self, scope_,
               {"the power lease of " + name_,
                [=, this] {
                  const auto lease = spawn_lease(runtime, self, supervisor);
                  caf::anon_send(lease, msg::WantLease{wants_lease_});
                  return untyped(lease);
                },
                [this] { session_.degrade(); }}),
        session_(scope_, paths, std::move(*seed), ports(self, supervisor)) {
    self->set_down_handler([this](const caf::down_msg& down) {
      probe_.handle(down);
      checkpoints_.handle(down);
      lease_.handle(down);
    });
    scope_.soon([this] { session_.begin(); });
  }

  SessionActor::behavior_type behavior() {
    return {
        resume,
        [this](const msg::Request& message) { session_.handle(message.call); },
        [this](msg::Reconfigure& message) { session_.reconfigure(std::move(message.settings)); },
        [this](const msg::Freshen&) { session_.freshen(); },
        [this](const msg::SayGoodbye&) { session_.say_goodbye(); },
        [this](msg::Checkpointed& message) { session_.take_checkpoint(std::move(message.report)); },
        [this](const msg::Prepare& message) {
          session_.prepare(message.interruption, message.ready);
        },
        [this](msg::PowerChanged& message) { session_.take_power(std::move(message.status)); },
        [this](msg::Found& message) {
          if (message.run_token == session_.stored().meta.run_token)
            session_.take_findings(std::move(message.findings));
        },
    };
  }

private:
  Session::Ports ports(SessionActor::pointer self, const SupervisorActor& supervisor) {
    return {
        .publish =
            [=, this](Summary now) {
              want_lease(now.wants_lease);
              caf::anon_send(supervisor, msg::Changed{std::move(now)});
            },
        .removed = [=, this] { caf::anon_send(supervisor, msg::Removed{name_}); },
        .set_probe = [this](bool wanted) { wanted ? probe_.start() : probe_.stop(); },
        .examine = [this](int ticket) { probe_.send<ProbeActor>(msg::Examine{ticket}); },
        .wish_checkpoint = [this](std::optional<CheckpointWish> wish) { pass_on(std::move(wish)); },
        .lease_and_ask = [=, this](PowerAnswer then) { lease_and_ask(self, std::move(then)); },
    };
  }

  /// Most sessions in the store never need a lease, so its actor starts with the first wish.
  void want_lease(bool is_wanted) {
    if (std::exchange(wants_lease_, is_wanted) == is_wanted)
      return;
    if (lease_)
      lease_.send<LeaseActor>(msg::WantLease{is_wanted});
    else
      lease_.start();
  }

  void lease_and_ask(const SessionActor& self, PowerAnswer then) {
    want_lease(true);
    lease_.send<LeaseActor>(msg::AskPower{[self, then = std::move(then)](const PowerStatus& now) {
      caf::anon_send(self, msg::Resume{std::bind_front(then, now)});
    }});
  }

  /// The loop exists only while there is a conversation to keep, and starts from the last wish.
  void pass_on(std::optional<CheckpointWish> wish) {
    if (!wish) {
      checkpoints_.stop();
      return;
    }
    wish_ = std::move(*wish);
    if (checkpoints_)
      checkpoints_.send<CheckpointActor>(msg::Wish{wish_});
    else
      checkpoints_.start();
  }

  Scope scope_;
  std::string name_;
  Supervised probe_;
  Supervised checkpoints_;
  CheckpointWish wish_;
  Supervised lease_;
  bool wants_lease_ = false;
  Session session_;
};

} // namespace

SessionActor spawn_session(Runtime runtime, const Paths& paths, SessionSeed seed,
                           const SupervisorActor& supervisor) {
  // Shared, so that the session can take it over: no copy of a caller's environment stays behind.
  return spawn_actor<SessionActor, SessionState>(
      runtime, paths, std::make_shared<SessionSeed>(std::move(seed)), supervisor);
}

} // namespace detach
