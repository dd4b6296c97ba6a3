// The registry's answers to requests that start nothing.
#include "actors/registry/registry.hpp"
#include "actors/registry/storage_work.hpp"
#include "core/git/project.hpp"
#include "core/session/health.hpp"
#include "providers/catalog.hpp"

namespace detach {
namespace {

/// A listing makes each session check its holder, but a loop of listings need not.
constexpr Duration freshening_pause = 500ms;
/// For a session to save what it must before the machine goes down.
constexpr Duration saving_time = 50s;

/// The released order of a listing: the catalog's from its end, then other agents, then shells.
std::ptrdiff_t listing_rank(const ProviderName& provider) {
  const auto* agent = find_agent(provider);
  if (agent != nullptr)
    return known_agents().data() - agent;
  return provider.is_agent() ? 1 : 2;
}

void add_line(std::string& lines, std::string_view line) {
  lines.append(lines.empty() ? "" : "\n").append(line);
}

Result<msg::Lines> answer_config(const protocol::Configure& request, const Path& file) {
  msg::Lines lines;
  if (request.key && request.value) {
    TRY(save_setting(file, *request.key, *request.value));
    return lines;
  }
  if (request.key)
    TRY(check_setting_key(*request.key));
  for (const auto& [key, value] : list_settings(TRY(load_config(file))))
    if (!request.key || key == request.key)
      add_line(lines.items, protocol::item_line(protocol::Setting{key, value}));
  return lines;
}

/// Gives a function that is to be called `count` times, and then calls `then` with the first error.
std::function<void(Result<>)> after_all(std::size_t count,
                                        const std::function<void(Result<>)>& then) {
  if (count == 0)
    then({});
  return [then, tally = std::make_shared<std::pair<std::size_t, Result<>>>(count, Result<>{})](
             Result<> outcome) {
    auto& [left, first_error] = *tally;
    if (first_error)
      first_error = std::move(outcome);
    if (--left == 0)
      then(first_error);
  };
}

} // namespace

void Registry::select(const protocol::Selector& selector,
                      const std::function<void(Result<const Summary*>)>& then) {
  if (selector.name)
    then(roster_.resolve({selector.name, selector.provider}));
  else if (!selector.cwd)
    then(fail(Code::invalid, "the request lacks a name"));
  else
    scope_.offload([cwd = *selector.cwd] { return project_root(cwd); },
                   [this, selector, then](const Path& project) {
                     then(roster_.resolve({{}, selector.provider, project}));
                   });
}

void Registry::reach(const std::string& identifier,
                     const std::function<void(Result<SessionActor>)>& then) {
  if (const auto known = actors_.find(identifier); known != actors_.end())
    then(known->second);
  else
    request(find<SupervisorActor>(), msg::ReachSession{identifier}, prompt_answer_time, then);
}

void Registry::operate(const std::string& identifier, const msg::Operation& operation,
                       const std::function<void(Result<Relaunched>)>& then) {
  reach(identifier, [=, this](const Result<SessionActor>& session) {
    session ? request(*session, msg::Operate{operation}, no_timeout, then)
            : then(Failure{session.error()});
  });
}

void Registry::operate_each(const Words& identifiers, const msg::Operation& operation,
                            const std::function<void(Result<>)>& then) {
  const auto count = after_all(identifiers.size(), then);
  for (const auto& identifier : identifiers)
    operate(identifier, operation, [count](const Result<Relaunched>& outcome) {
      // One that has been deleted meanwhile needs nothing more.
      count(outcome || outcome.error().code == Code::not_found ? Result<>{}
                                                               : Failure{outcome.error()});
    });
}

void Registry::with_fresh_power(Task then) {
  // Without a lease nobody watches the sensors, and the battery may have been charged for hours.
  const bool is_outdated =
      power_.state == PowerState::unknown ||
      (power_.lease_count == 0 && (power_.low_battery || power_.thermal_safety_active));
  if (is_outdated)
    request(find<GovernorActor>(), msg::GetPower{}, prompt_answer_time,
            [then = std::move(then)](const Result<PowerStatus>&) { then(); });
  else
    then();
}

Result<> Registry::serve(const msg::GetPower& call, const Reply<PowerStatus>& reply) {
  request(find<GovernorActor>(), call, no_timeout, [this, reply](Result<PowerStatus> status) {
    for (const auto& [identifier, summary] : roster_.sessions())
      if (status && summary.wants_lease)
        status->wanted_for.push_back(fmt::format("{}: {}", summary.record.label(),
                                                 summary.awake_for.value_or("it is working")));
    reply(std::move(status));
  });
  return {};
}

Result<> Registry::serve(const msg::Resolve& message, const Reply<SessionActor>& reply) {
  const auto answer = [this, reply,
                       inside = message.inside](const Result<const Summary*>& session) {
    if (!reply.check(session))
      return;
    const auto& identifier = (*session)->meta.session_name;
    if (inside && (*session)->record.is_live() &&
        would_loop(roster_.sessions(), identifier, *inside))
      reply(fail(Code::refused,
                 "cannot attach to {} from inside itself; detach first with Ctrl-\\, or unset "
                 "DETACH_SESSION if this is another terminal",
                 identifier));
    else
      reach(identifier, reply);
  };
  if (message.shows_power)
    with_fresh_power([this, answer, selector = message.selector] { select(selector, answer); });
  else
    select(message.selector, answer);
  return {};
}

const std::string& Registry::listing_line(const Summary& summary) {
  auto& line = lines_[summary.meta.session_name];
  if (line.empty())
    line = protocol::item_line(protocol::Listing::of(summary));
  return line;
}

msg::Lines Registry::list(const std::optional<ProviderName>& wanted) {
  std::map<std::ptrdiff_t, std::vector<std::string_view>> by_provider;
  std::size_t bytes = 0;
  for (const auto& [identifier, summary] : roster_.sessions())
    if (!wanted || wanted == summary.meta.provider) {
      const auto& line = listing_line(summary);
      by_provider[listing_rank(summary.meta.provider)].push_back(line);
      bytes += line.size() + 1;
    }
  // In one piece, since each page that a growing string leaves behind has cost a fault.
  msg::Lines lines;
  lines.items.reserve(bytes);
  for (const auto& [rank, part] : by_provider)
    for (const auto line : part)
      add_line(lines.items, line);
  return lines;
}

Result<> Registry::serve(const msg::List& call, const Reply<msg::Lines>& reply) {
  with_fresh_power([this, reply, wanted = call.request.provider] { reply(list(wanted)); });
  if (!is_due(next_heartbeat_refresh_))
    return {};
  next_heartbeat_refresh_ = after(freshening_pause);
  // Not before the listing has left, which would else wait behind a ping for each session.
  heartbeat_refresh_ = when_down(untyped(call.client), [this] {
    for (const auto& identifier : running_)
      if (const auto session = actors_.find(identifier); session != actors_.end())
        send(session->second, msg::RefreshHeartbeat{});
  });
  return {};
}

Result<> Registry::serve(const msg::Subscribe& call, const Reply<>& reply) {
  std::optional<std::string> identifier;
  if (const auto& selector = call.selector; selector.name) {
    const auto& session = *TRY(roster_.resolve({selector.name, selector.provider}));
    if (session.record.allows(Action::remove))
      return refuse(Action::attach, session.record);
    identifier = session.meta.session_name;
  }
  msg::Items first;
  for (const auto& [name, summary] : roster_.sessions())
    if (call.request.listings && identifier.value_or(name) == name)
      add_line(first.lines, listing_line(summary));
  // An item that is no event, so that a client can tell when it has stopped missing changes.
  add_line(first.lines, protocol::item_line(protocol::Nothing{}));
  const auto& client = call.client;
  send(client, std::move(first));
  subscribers_[client] = {
      reply, std::move(identifier), call.request.listings,
      when_down(untyped(client), [this, client] { subscribers_.erase(client); })};
  return {};
}

Result<> Registry::serve(const msg::Notify& call, const Reply<>& reply) {
  const auto event_kind = from_name<EventKind>(call.request.event).value_or(EventKind::changed);
  if (Summary summary{.record = call.request.record}; deserves_notice(event_kind, summary, now())) {
    // Whoever asks for notices and has chosen no way to get them means the desktop.
    auto config = settings_.config;
    config.notify_desktop |= config.notify_command.empty();
    send(find<NotifierActor>(),
         msg::Notice{{event_kind, now(), std::move(summary.record), call.request.detail},
                     std::move(config)});
  }
  reply({});
  return {};
}

Result<> Registry::serve(const msg::Configure& call, const Reply<msg::Lines>& reply) {
  scope_.offload({Lane::saving}, std::bind_front(answer_config, call.request, paths_.config_file()),
                 [this, reply](const Result<msg::Lines>& outcome) {
                   reload_settings([reply, outcome] { reply(outcome); });
                 });
  return {};
}

Result<> Registry::serve(const msg::Reconcile& call, const Reply<protocol::Repairs>& reply) {
  protocol::Repairs repairs{.dry_run = call.request.dry_run};
  Words chosen;
  for (const auto& [identifier, summary] : roster_.sessions())
    if (const auto& record = summary.record; record.reconcile_action != Repair::none) {
      repairs.items.push_back({record.provider, identifier, record.effective_status,
                               record.health_reason, record.reconcile_action});
      chosen.push_back(identifier);
    }
  operate_each(repairs.dry_run ? Words{} : chosen, protocol::Reconcile{},
               [reply, repairs](const Result<>& outcome) {
                 if (reply.check(outcome))
                   reply(repairs);
               });
  return {};
}

Result<> Registry::serve(const msg::Storage&, const Reply<StorageReport>& reply) {
  scope_.offload({Lane::launching},
                 std::bind_front(measure_all_storage, paths_, roster_.sessions()), reply);
  return {};
}

Result<> Registry::serve(const msg::Cleanup& call, const Reply<CleanupReport>& reply) {
  scope_.offload(
      {Lane::launching}, std::bind_front(begin_cleanup, paths_, roster_.sessions(), call.request),
      [this, reply](const Result<CleanupReport>& report) {
        if (!reply.check(report))
          return;
        Words doomed;
        for (const auto& session : report->dry_run ? std::vector<SessionUsage>{} : report->sessions)
          doomed.push_back(session.session_name);
        operate_each(doomed, protocol::Delete{.in_bulk = true},
                     [reply, report](const Result<>& outcome) {
                       if (reply.check(outcome))
                         reply(report);
                     });
      });
  return {};
}

Result<> Registry::serve(const msg::Prepare& message, const Reply<>& reply) {
  const auto count = after_all(actors_.size(), reply);
  for (const auto& [identifier, session] : actors_)
    request(session, message, saving_time, count);
  return {};
}

} // namespace detach
