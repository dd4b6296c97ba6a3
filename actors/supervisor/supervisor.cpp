// The root of the tree. It starts the other actors, restarts the one that fails, and ends them all.
#include "actors/messages.hpp"
#include "actors/runtime/supervised.hpp"

#include <poll.h>

namespace detach {
namespace {

/// For the last answers to leave, and for a session that is too busy to say goodbye.
constexpr Duration last_words_time = 20ms;
constexpr Duration goodbye_time = 2s;

class Supervisor : public Actor<msg::Supervisor> {
public:
  static constexpr std::string_view kind = "supervisor";

  Supervisor(Origin origin, SupervisorSeed seed) : Actor(origin), seed_(std::move(seed)) {
    scope_.soon([this] { begin(); });
  }

  Result<> handle(msg::CollectSummaries, const Reply<std::optional<Words>>& reply) {
    Words identifiers;
    for (auto& [identifier, session] : sessions_) {
      send(session.started(), msg::ResendState{});
      identifiers.push_back(identifier);
    }
    reply(has_loaded_ ? std::optional{std::move(identifiers)} : std::nullopt);
    return {};
  }

  void handle(msg::AddSessions message) {
    // These would get no goodbye, and their holders would then start another supervisor.
    if (is_stopping_)
      return;
    has_loaded_ |= message.is_last;
    const auto shared =
        std::make_shared<const msg::Circumstances>(std::move(message.circumstances));
    for (auto& stored : message.sessions)
      add({SessionSeed::Source::store, std::move(stored), shared});
  }

  Result<> handle(msg::StartSession message, const Reply<protocol::Relaunched>& reply) {
    const auto& meta = message.plan->meta;
    if (sessions_.contains(meta.session_name))
      return fail(Code::refused, "{} exists already; try again", meta.session_name);
    const auto& session =
        add({SessionSeed::Source::fresh,
             {meta},
             std::make_shared<const msg::Circumstances>(std::move(message.circumstances))});
    request(session, msg::Operate{std::move(message.plan)}, no_timeout, reply);
    return {};
  }

  Result<> handle(const msg::ReachSession& message, const Reply<SessionActor>& reply) {
    const auto session = sessions_.find(message.identifier);
    if (session == sessions_.end())
      return fail(Code::not_found, "{} no longer exists", message.identifier);
    reply(session->second.started());
    return {};
  }

  void handle(const msg::Removed& message) {
    sessions_.erase(message.identifier);
    degraded_.erase(message.identifier);
  }

  Result<> handle(const msg::Shutdown&, const Reply<>& reply) {
    reply({});
    shut_down();
    return {};
  }

private:
  /// For a child that the others find in the address book. Without a vital one, detachd leaves.
  template <class Child>
  Supervised<Child>::Plan plan(std::string name, Child (*spawn)(Runtime), bool is_vital) {
    return {std::move(name),
            [=, this] {
              auto child = spawn(runtime_);
              runtime_.addresses.enter(child);
              introduce();
              return child;
            },
            [=, this](bool is_last) {
              runtime_.addresses.enter(Child{});
              if (is_last && is_vital)
                seed_.exit();
            }};
  }

  void introduce() const {
    send(find<RegistryActor>(), msg::ResendState{});
    for (const auto& [identifier, session] : sessions_)
      send(session.get(), msg::ResendState{});
  }

  void begin() {
    runtime_.addresses.enter(self());
    notifier_.start();
    governor_.start();
    outside_.start();
    registry_.start();
    listener_.start();
    guards_ = {
        scope_.when_ready(seed_.signals, POLLIN, [this] { shut_down(); }),
        scope_.when_changed(paths_.daemon_socket(), [this] { check_claim(); }),
        scope_.when_changed(paths_.daemon_lock(), [this] { check_claim(); }),
    };
    check_claim();
  }

  /// Without its socket nobody can reach detachd, and without its lock it may have a twin. It is
  /// crash-only, so the remedy is to go: the holders start another, which makes both anew.
  void check_claim() const {
    if (os::exists(paths_.daemon_socket()) && os::names_file(paths_.daemon_lock(), seed_.lock))
      return;
    log("the socket or its lock was removed; leaving for a successor");
    seed_.exit();
  }

  const SessionActor& add(SessionSeed first) {
    const auto name = first.stored.meta.session_name;
    auto seed = std::make_shared<SessionSeed>(std::move(first));
    auto spawn = [this, name, provider = seed->stored.meta.provider,
                  circumstances = seed->circumstances, seed]() mutable {
      if (const auto taken = std::exchange(seed, {}))
        return spawn_session(runtime_, std::move(*taken));
      return spawn_session(runtime_, {SessionSeed::Source::restart,
                                      {{.provider = provider, .session_name = name}},
                                      circumstances,
                                      degraded_.contains(name)});
    };
    const auto on_failure = [this, name](bool is_last) {
      if (is_last)
        degraded_.insert(name);
      send(find<RegistryActor>(), msg::SessionFailed{name, is_last});
    };
    using Plan = Supervised<SessionActor>::Plan;
    return sessions_.try_emplace(name, *this, Plan{name, std::move(spawn), on_failure})
        .first->second.started();
  }

  void shut_down() {
    log("stopping; the sessions go on");
    is_stopping_ = true;
    listener_.stop();
    send(registry_.get(), msg::Close{});
    goodbyes_ = 1;
    const auto count_goodbye = [this](const Result<>&) {
      if (--goodbyes_ == 0)
        scope_.later(last_words_time, seed_.exit);
    };
    for (const auto& [identifier, session] : sessions_) {
      ++goodbyes_;
      request(session.get(), msg::SayGoodbye{}, goodbye_time, count_goodbye);
    }
    count_goodbye({});
  }

  SupervisorSeed seed_;
  Supervised<NotifierActor> notifier_{*this, plan("the notifier", spawn_notifier, false)};
  Supervised<GovernorActor> governor_{*this, plan("the power governor", spawn_governor, false)};
  Supervised<OutsideActor> outside_{*this,
                                    plan("the outside watcher", spawn_outside_watcher, false)};
  Supervised<RegistryActor> registry_{*this, plan("the registry", spawn_registry, true)};
  Supervised<ListenerActor> listener_{*this,
                                      {"the listener",
                                       [this] { return spawn_listener(runtime_, seed_.listener); },
                                       [this](bool is_last) {
                                         if (is_last)
                                           seed_.exit();
                                       }}};
  std::map<std::string, Supervised<SessionActor>> sessions_;
  std::set<std::string> degraded_;
  bool has_loaded_ = false;
  bool is_stopping_ = false;
  /// Those still to come.
  int goodbyes_ = 0;
  std::vector<Subscription> guards_;
};

} // namespace

SupervisorActor spawn_supervisor(Runtime runtime, SupervisorSeed seed) {
  return spawn_actor<Supervisor>(runtime, std::move(seed));
}

} // namespace detach
