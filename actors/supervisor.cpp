// The root of the tree: it owns the other actors and restarts the one that fails.
#include "actors/messages.hpp"
#include "actors/supervisor/registry.hpp"

#include <poll.h>

namespace detach {
namespace {

/// For the last answers to leave, and for a session that is too busy to say goodbye.
constexpr Duration last_words_time = 20ms;
constexpr Duration goodbye_time = 2s;

class Supervisor {
public:
  Supervisor(Runtime runtime, SupervisorActor::pointer self, SupervisorSeed seed)
      : runtime_(runtime), self_(self), scope_(make_scope(runtime, self)), seed_(std::move(seed)),
        listener_(self, scope_,
                  {"the listener",
                   [this] { return untyped(spawn_listener(runtime_, seed_.listener, self_)); },
                   seed_.exit}),
        notifier_(self, scope_,
                  {"the notifier", [this] { return untyped(spawn_notifier(runtime_)); }, [] {}}),
        governor_(self, scope_,
                  {"the power governor", [this] { return start_governor(); },
                   [this] { registry_.lose_governor(); }}),
        scout_(self, scope_, {"the scout", [this] { return start_scout(); }, [] {}}),
        registry_(scope_, seed_.paths, ports()) {
    self->set_down_handler([this](const caf::down_msg& down) { handle(down); });
    scope_.soon([this] { begin(); });
  }

  SupervisorActor::behavior_type behavior() {
    return {
        resume,
        [this](const msg::Request& message) { registry_.handle(message.call); },
        [this](msg::Changed& message) { registry_.update(std::move(message.summary)); },
        [this](const msg::Removed& message) {
          sessions_.erase(message.identifier);
          registry_.forget(message.identifier);
        },
        [this](const msg::CountLease& message) { registry_.count_lease(message.change); },
        [this](msg::AskPower& message) { registry_.ask_power(std::move(message.answer)); },
        [this](msg::Governed& message) { registry_.take_verdict(std::move(message.verdict)); },
        [this](const msg::Prepare& message) { tell_sessions(message); },
    };
  }

private:
  void begin() {
    listener_.start();
    notifier_.start();
    governor_.start();
    registry_.begin();
    guards_ = {
        scope_.when_ready(seed_.signals, POLLIN, [this] { shut_down(); }),
        scope_.when_changed(seed_.paths.daemon_socket(), [this] { check_claim(); }),
        scope_.when_changed(seed_.paths.daemon_lock(), [this] { check_claim(); }),
    };
    check_claim();
  }

  /// Without its socket nobody can reach it, and without its lock it may have a twin. It is
  /// crash-only, so the remedy is to go: the holders start another, which makes both anew.
  void check_claim() const {
    if (os::exists(seed_.paths.daemon_socket()) &&
        os::names_file(seed_.paths.daemon_lock(), seed_.lock))
      return;
    log("the socket or its lock was removed; leaving for a successor");
    seed_.exit();
  }

  caf::strong_actor_ptr start_governor() {
    scope_.soon([this] { registry_.govern(); });
    return untyped(spawn_governor(runtime_, self_));
  }

  caf::strong_actor_ptr start_scout() {
    return untyped(spawn_scout(runtime_, seed_.paths, registry_.settings(), self_));
  }

  /// It starts with the first settings, and again when it is needed after it has given up.
  template <class Message>
  void tell_scout(Message message) {
    if (!scout_)
      scout_.start();
    scout_.send<ScoutActor>(std::move(message));
  }

  Registry::Ports ports() {
    return {
        .spawn_session = [this](SessionSeed seed) { add_session(std::move(seed)); },
        .forward = [this](const std::string& name, Call call) { forward(name, std::move(call)); },
        .freshen =
            [this](const std::string& name) {
              sessions_.at(name).send<SessionActor>(msg::Freshen{});
            },
        .reconfigure =
            [this](const Settings& now) {
              tell_sessions(msg::Reconfigure{now});
              tell_scout(msg::Reconfigure{now});
            },
        .notify =
            [this](Event event, Config config) {
              notifier_.send<NotifierActor>(msg::Notify{std::move(event), std::move(config)});
            },
        .govern = [this](Demand demand) { governor_.send<GovernorActor>(msg::Govern{demand}); },
        .spread_power = [this](const PowerStatus& now) { tell_sessions(msg::PowerChanged{now}); },
        .ask_scout = [this](Call call) { tell_scout(msg::Request{std::move(call)}); },
        .shut_down =
            [this](const Call& call) {
              call.succeed();
              shut_down();
            },
    };
  }

  void add_session(SessionSeed first) {
    const auto name = first.stored.meta.session_name;
    const auto provider = first.stored.meta.provider;
    // A session that restarts rebuilds itself from the store, as all do after a crash.
    auto spawn = [this, name, provider, seed = std::optional{std::move(first)}]() mutable {
      if (!seed)
        seed = SessionSeed{load_session(seed_.paths, provider, name), registry_.settings(),
                           degraded_.contains(name)};
      seed->power = registry_.power_status();
      return untyped(spawn_session(runtime_, seed_.paths, *std::exchange(seed, {}), self_));
    };
    const auto give_up = [this, name] {
      degraded_.insert(name);
      registry_.degrade(name);
    };
    sessions_.try_emplace(name, self_, scope_, Supervised::Ports{name, std::move(spawn), give_up})
        .first->second.start();
  }

  /// A session that is down is started for the call, so that it can always be reached or stopped.
  void forward(const std::string& name, Call call) {
    auto& session = sessions_.at(name);
    if (!session)
      session.start();
    session.send<SessionActor>(msg::Request{std::move(call)});
  }

  template <class Message>
  void tell_sessions(const Message& message) const {
    for (const auto& [name, session] : sessions_)
      session.template send<SessionActor>(message);
  }

  void handle(const caf::down_msg& down) {
    if (down.reason == caf::exit_reason::user_shutdown)
      return;
    listener_.handle(down);
    notifier_.handle(down);
    governor_.handle(down);
    scout_.handle(down);
    for (auto& [name, session] : sessions_)
      session.handle(down);
  }

  void shut_down() {
    log("stopping; the sessions go on");
    listener_.stop();
    registry_.close();
    scope_.later(goodbye_time, seed_.exit);
    tell_sessions(msg::SayGoodbye{on_drop([self = SupervisorActor{self_}, exit = seed_.exit] {
      caf::delayed_anon_send(self, last_words_time, msg::Resume{exit});
    })});
  }

  Runtime runtime_;
  SupervisorActor::pointer self_;
  Scope scope_;
  SupervisorSeed seed_;
  Supervised listener_;
  Supervised notifier_;
  Supervised governor_;
  Supervised scout_;
  std::map<std::string, Supervised> sessions_;
  std::set<std::string> degraded_;
  Registry registry_;
  std::vector<Subscription> guards_;
};

} // namespace

SupervisorActor spawn_supervisor(Runtime runtime, const SupervisorSeed& seed) {
  return spawn_actor<SupervisorActor, Supervisor>(runtime, seed);
}

} // namespace detach
