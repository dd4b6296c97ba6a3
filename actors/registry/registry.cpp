#include "actors/registry/registry.hpp"

#include "core/session/work.hpp"

namespace detach {
namespace {

/// Past this, a session that has not sent its summary holds up the others no longer.
constexpr Duration opening_time = 5s;
/// One batch starts while the next is read, and uses the memory that the one before has freed.
constexpr std::ptrdiff_t sessions_in_batch = 64;
/// News waits this long for its question or reply.
constexpr Duration detail_time = 2s;

/// The session that news about the whole machine is told of.
const Summary* busiest_of(const Directory& sessions) {
  const auto found = std::ranges::max_element(sessions, {}, [](const auto& entry) {
    const auto& summary = entry.second;
    return std::tuple{summary.wants_lease, summary.is_running(), summary.state_since};
  });
  return found != sessions.end() ? &found->second : nullptr;
}

bool bears_on_overlaps(const Summary* before, const Summary& after) {
  if (before == nullptr || !before->work || !after.work)
    return after.work || (before != nullptr && before->work);
  // The session's own may have changed through a message that was already out of date.
  return before->work != after.work || before->record.overlaps != after.record.overlaps ||
         before->record.label() != after.record.label() ||
         before->record.is_live() != after.record.is_live();
}

} // namespace

RegistryActor spawn_registry(Runtime runtime) {
  return spawn_actor<Registry>(runtime);
}

Registry::Registry(Origin origin) : Actor(origin) {
  watch_settings();
  reload_settings([this] { collect_summaries(); });
}

void Registry::collect_summaries() {
  request(find<SupervisorActor>(), msg::CollectSummaries{}, no_timeout,
          [this](const Result<std::optional<Words>>& roll) {
            if (roll && *roll)
              await_sessions(**roll);
            else
              scope_.offload([paths = paths_] { return find_sessions(paths); },
                             [this](std::vector<SessionKey> all) { load(std::move(all), {}); });
          });
}

void Registry::load(std::vector<SessionKey> left, Words loaded) {
  std::vector batch(left.end() - std::min(std::ssize(left), sessions_in_batch), left.end());
  left.resize(left.size() - batch.size());
  // Not among the looks of the sessions that have started, which may hang.
  scope_.offload({Lane::launching}, std::bind_front(load_sessions, paths_, std::move(batch)),
                 [this, left = std::move(left),
                  loaded = std::move(loaded)](std::vector<StoredSession> sessions) mutable {
                   for (const auto& stored : sessions)
                     loaded.push_back(stored.meta.session_name);
                   send(find<SupervisorActor>(),
                        msg::AddSessions{std::move(sessions), {settings_, power_}, left.empty()});
                   if (left.empty())
                     await_sessions(loaded);
                   else
                     load(std::move(left), std::move(loaded));
                 });
}

void Registry::await_sessions(const Words& identifiers) {
  awaited_.emplace();
  for (const auto& identifier : identifiers)
    if (roster_.find(identifier) == nullptr)
      awaited_->insert(identifier);
  awaited_->empty() ? open() : scope_.later(opening_time, [this] { open(); });
}

void Registry::open() {
  if (std::exchange(is_open_, true))
    return;
  awaited_.reset();
  expire_shell_history();
  for (const auto& request : std::exchange(early_, {}))
    request();
}

void Registry::handle(msg::Changed message) {
  const auto identifier = message.summary.meta.session_name;
  if (std::exchange(actors_[identifier], message.session) != message.session && settings_.rules)
    send(message.session, msg::Circumstances{settings_, power_});
  update(std::move(message.summary));
  if (awaited_ && awaited_->erase(identifier) > 0 && awaited_->empty())
    open();
}

void Registry::update(Summary summary) {
  const auto identifier = summary.meta.session_name;
  summary.record.set_power(power_);
  const auto* before = roster_.find(identifier);
  const auto event = classify_change(before, summary);
  const bool may_overlap = bears_on_overlaps(before, summary);
  tell_change(before, summary);
  lines_.erase(identifier);
  const auto& current = roster_.enter(std::move(summary));
  if (may_overlap)
    spread_overlaps();
  note_running(identifier, current.is_running());
  if (event == EventKind::finished || event == EventKind::failed)
    expire_if_old(current);
  answer_queue_waits();
}

void Registry::tell_change(const Summary* before, const Summary& session) {
  const auto& identifier = session.meta.session_name;
  if (before != nullptr && has_moved_on(before->record, session.record))
    release_news(identifier);
  const auto held = held_.find(identifier);
  const auto events = events_between(held != held_.end() ? &held->second.before : before, session);
  if (before == nullptr || !lacks_detail(events, session)) {
    held_.erase(identifier);
    for (const auto event : events)
      announce(event, session);
    return;
  }
  auto& deadline = held_.try_emplace(identifier, HeldNews{*before}).first->second.deadline;
  // The session itself gives up on a reply.
  if (is_left_to_queue(session) || (session.awaits_reply && session.record.state != State::blocked))
    deadline.reset();
  else if (!deadline)
    deadline = scope_.after(detail_time, [this, identifier] { release_news(identifier); });
  // Only the news waits. Whoever shows the record gets that at once.
  if (classify_change(before, session))
    announce(before->record.state != session.record.state ? EventKind::state : EventKind::changed,
             session);
}

void Registry::release_news(const std::string& identifier) {
  const auto held = held_.extract(identifier);
  if (const auto* session = roster_.find(identifier); held && session != nullptr)
    for (const auto event : events_between(&held.mapped().before, *session))
      announce(event, *session);
}

void Registry::handle(const msg::Removed& message) {
  const auto& identifier = message.identifier;
  lines_.erase(identifier);
  actors_.erase(identifier);
  if (const auto forgotten = roster_.remove(identifier)) {
    announce(EventKind::deleted, *forgotten);
    if (forgotten->work)
      spread_overlaps();
  }
  note_running(identifier, false);
  queue_waits_.erase(identifier);
  noticed_failures_.erase(identifier);
  answer_queue_waits();
  if (awaited_ && awaited_->erase(identifier) > 0 && awaited_->empty())
    open();
}

void Registry::handle(const msg::SessionFailed& message) {
  actors_.erase(message.identifier);
  roster_.release(message.identifier);
  if (const auto* known = roster_.find(message.identifier);
      known != nullptr && message.is_given_up) {
    auto summary = *known;
    summary.record.health_reason = "degraded";
    summary.record.state = State::unknown;
    update(std::move(summary));
  }
}

void Registry::handle(msg::Governed message) {
  const auto before = std::exchange(power_, std::move(message.verdict.status));
  const auto* busiest = busiest_of(roster_.sessions());
  if (before.state != power_.state || before.reason != power_.reason) {
    log("power: {}", power_phrase(power_));
    for (const auto& [identifier, session] : actors_)
      send(session, msg::Circumstances{settings_, power_});
    lines_.clear();
    roster_.set_power(power_);
    // Subscribers hear it once for each running session, and at least once.
    for (const auto& [identifier, summary] : roster_.sessions())
      if (summary.is_running() || &summary == busiest)
        announce(EventKind::changed, summary);
  }
  if (message.verdict.warns_of_heat && busiest != nullptr)
    announce(EventKind::too_hot, *busiest);
}

void Registry::handle(msg::ResendState) {
  if (!settings_.rules)
    return;
  send(find<GovernorActor>(), msg::Govern{settings_.config.power, !running_.empty()});
  send(find<OutsideActor>(), msg::Circumstances{settings_, power_});
}

void Registry::handle(msg::Close) {
  while (!held_.empty())
    release_news(std::string{held_.begin()->first});
  for (const auto& [client, subscriber] : std::exchange(subscribers_, {}))
    subscriber.reply({});
}

void Registry::note_running(const std::string& identifier, bool is_running) {
  const bool had_none = running_.empty();
  if (is_running)
    running_.insert(identifier);
  else
    running_.erase(identifier);
  if (running_.empty() != had_none && settings_.rules)
    send(find<GovernorActor>(), msg::Govern{settings_.config.power, had_none});
}

bool Registry::repeats_notice(EventKind event_kind, const Summary& session) {
  const auto& last = session.meta.last_turn;
  const auto& attention = session.record.attention;
  const bool tells_of_turn = event_kind == EventKind::answer_ready ||
                             event_kind == EventKind::error || event_kind == EventKind::limited;
  if (!tells_of_turn || !last || !last->error || session.queue.fault ||
      (attention != Attention::error && attention != Attention::limited))
    return false;
  return std::exchange(noticed_failures_[session.meta.session_name], last->at) == last->at;
}

void Registry::announce(EventKind event_kind, const Summary& summary) {
  const Event event{event_kind, now(), summary.record, detail_of(summary)};
  if ((deserves_notice(event_kind, summary, event.time) && !repeats_notice(event_kind, summary)) ||
      event_kind == EventKind::too_hot) {
    // A matter of safety is shown also to those who have not asked for notices.
    auto config = settings_.config;
    config.notify_desktop |= event_kind == EventKind::too_hot;
    send(find<NotifierActor>(), msg::Notice{event, std::move(config)});
  }
  if (subscribers_.empty())
    return;
  const auto line = protocol::wrap("item", event.encode());
  const auto listing = protocol::wrap(
      "item",
      std::move(
          json::encode(protocol::Listing::of(summary)).set("event", json::encode(event_kind))));
  const bool is_last = event_kind == EventKind::deleted || summary.record.allows(Action::remove);
  for (const auto& [client, subscriber] : subscribers_) {
    if (subscriber.identifier && subscriber.identifier != summary.meta.session_name)
      continue;
    send(client, msg::Items{subscriber.wants_listings ? listing : line});
    if (subscriber.identifier && is_last)
      subscriber.reply({});
  }
}

void Registry::reload_settings(Task then) {
  // With a key the readings come back in the order in which they were made, so that an older one
  // never replaces a newer.
  scope_.offload(
      {Lane::looking, "settings"},
      [paths = paths_, known = settings_] { return known.reloaded(paths); },
      [this, then = std::move(then)](Settings settings) {
        if (settings.source != settings_.source) {
          settings_ = std::move(settings);
          spread_settings();
        }
        if (then)
          then();
      });
}

void Registry::spread_settings() {
  for (const auto& error : {settings_.config_error, settings_.rules_error})
    if (error)
      log("{}", error->message);
  for (const auto& [identifier, session] : actors_)
    send(session, msg::Circumstances{settings_, power_});
  handle(msg::ResendState{});
  expire_shell_history();
}

void Registry::spread_overlaps() {
  for (auto& [identifier, labels] : find_overlaps(roster_.sessions()))
    if (const auto session = actors_.find(identifier);
        session != actors_.end() && labels != roster_.find(identifier)->record.overlaps)
      send(session->second, msg::Overlaps{std::move(labels)});
}

void Registry::watch_settings() {
  const auto reload = [this] { reload_settings(); };
  settings_watches_ = {scope_.when_changed(paths_.config_file(), reload),
                       scope_.when_changed(paths_.rules_file(), reload)};
}

void Registry::expire_shell_history() {
  for (const auto& [identifier, summary] : roster_.sessions())
    expire_if_old(summary);
}

void Registry::expire_if_old(const Summary& session) {
  const auto keep = settings_.config.keep_shell_history;
  // A config that cannot be read may have asked for longer.
  if (!is_open_ || settings_.config_error || keep == 0s)
    return;
  // One that held a conversation is an agent's session, whatever it started as.
  if (session.meta.provider.is_agent() || session.meta.conversation ||
      session.record.effective_status == Status::corrupt || !session.record.allows(Action::remove))
    return;
  if (const auto expiry = session.state_since + keep; expiry > now())
    expiry_.set(std::optional{expiry});
  else
    operate(session.meta.session_name, protocol::Delete{});
}

} // namespace detach
