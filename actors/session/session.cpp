#include "actors/session/session.hpp"

#include "actors/session/attention.hpp"
#include "actors/session/recall.hpp"
#include "power/policy.hpp"
#include "transports/transport.hpp"

namespace detach {
namespace {

using lifecycle::phase::Deleted;
using lifecycle::phase::Deleting;
using lifecycle::phase::Loading;

/// How long requests wait for the first word of a holder that is alive.
constexpr Duration settle_time = 1500ms;
constexpr Duration heartbeat_interval = 2s;
/// Past this, the probe is taken to be stuck.
constexpr Duration examination_time = 2s;
/// An agent that has shown no conversation by then is not being followed.
constexpr Duration sighting_time = 10s;
/// How long a request may take to get here, which makes an `ask` seem that much younger than it is.
constexpr Duration request_delay = 10min;

/// From when an agent that has shown no conversation counts as not being saved.
std::optional<Time> unsighted_from(const SessionFacts& facts, const Activity& activity) {
  if (facts.meta().provider.is_shell() || facts.launching || !facts.is_running() ||
      !facts.stored.run || facts.stored.awaits_setup || activity.state == State::blocked)
    return std::nullopt;
  if (!facts.agent.process)
    return std::max({facts.stored.run->started_at, facts.set_up_at, facts.memo.state_since}) +
           sighting_time;
  const auto rests_since =
      facts.title ? facts.title->at : std::max(facts.memo.answered_at, facts.memo.screen_work_at);
  return facts.lacks_last_turn() ? std::optional{rests_since + sighting_time} : std::nullopt;
}

} // namespace

SessionActor spawn_session(Runtime runtime, SessionSeed seed) {
  return spawn_actor<Session>(runtime, std::move(seed));
}

Session::Session(Origin origin, SessionSeed seed)
    : Actor(origin), name_(seed.stored.meta.session_name), circumstances_(*seed.circumstances),
      facts_{.stored = std::move(seed.stored), .degraded = seed.degraded},
      link_(scope_, paths_, [this](holder::Observation seen) { observe(std::move(seen)); }),
      pane_(scope_, paths_,
            {[this](PaneFacts pane) { take_pane(pane); }, [this] { link_.revive(); }}),
      agent_watch_(scope_, {[this] {
                              return TrackerQuery{facts_.meta().provider,
                                                  facts_.stored.run.value_or(Run{}).program,
                                                  facts_.observed.foreground,
                                                  facts_.meta().conversation,
                                                  circumstances_.settings.rules,
                                                  facts_.observed.screen,
                                                  facts_.meta().permissions};
                            },
                            [this](AgentFacts agent) { take_agent(std::move(agent)); }}),
      probe_(*this,
             child<ProbeActor>("health probe",
                               [this] { return spawn_probe(runtime_, self(), facts_.stored); })),
      checkpoints_(*this, child<CheckpointActor>("checkpoint loop",
                                                 [this] {
                                                   const auto loop = spawn_checkpoints(
                                                       runtime_, self(), facts_.meta());
                                                   send(loop, msg::Follow{*checkpoint_target_});
                                                   return loop;
                                                 })),
      lease_(*this, child<LeaseActor>("power lease",
                                      [this] {
                                        const auto lease = spawn_lease(runtime_, self());
                                        send(lease, msg::WantLease{wants_lease_});
                                        return lease;
                                      })),
      prompts_(*this, child<PromptsActor>("prompts", [this] {
        scope_.soon([this] { update(); });
        return spawn_prompts(runtime_, self());
      })) {
  facts_.is_agent = facts_.meta().provider.is_agent();
  if (seed.source == SessionSeed::Source::fresh)
    phase_ = lifecycle::phase::Admitted{};
  else if (seed.source == SessionSeed::Source::store)
    scope_.soon([this] { begin(facts_.stored); });
  else
    load();
  facts_.launching = lifecycle::launch_status(phase_);
}

void Session::load() {
  scope_.offload(
      on_folder(Lane::looking),
      [paths = paths_, meta = facts_.meta()] {
        return os::exists(paths.session(meta))
                   ? std::optional{load_session(paths, meta.provider, meta.session_name)}
                   : std::nullopt;
      },
      [this](std::optional<StoredSession> stored) {
        stored ? begin(std::move(*stored)) : fire(lifecycle::event::Erased{});
      });
}

void Session::begin(StoredSession stored) {
  turns_.open(std::exchange(stored.recaps, {}));
  facts_ = {.stored = std::move(stored),
            .degraded = facts_.degraded,
            .is_agent = facts_.meta().provider.is_agent()};
  if (const auto& conversation = facts_.meta().conversation)
    facts_.checkpoint = {conversation->id, facts_.stored.checkpoint_at};
  if (!facts_.is_unknown())
    pane_.open(facts_.meta(), circumstances_.settings.config);
  if (facts_.ending() != nullptr || facts_.is_unknown()) {
    settle();
    return;
  }
  follow_run();
  work_->timers.push_back(scope_.after(settle_time, [this] { settle(); }));
}

void Session::follow_run() {
  probe_.start();
  if (const auto& run = facts_.stored.run; run && os::is_alive(run->holder)) {
    // A probe that is slow to report must not make it look lost.
    facts_.findings = {
        .holder = HolderEvidence::ours, .program_alive = true, .heartbeat_at = now()};
    link_.open(facts_.meta(), *run);
  }
}

void Session::handle(msg::Found message) {
  if (message.run_token != facts_.meta().run_token || facts_.launching)
    return;
  examined_at_ = Clock::now();
  auto& run = facts_.stored.run;
  const bool had_run = run.has_value();
  if (message.findings.run && facts_.ending() == nullptr)
    run = message.findings.run;
  // Its launch was cut off, or timed out, and the holder came up all the same.
  if (!had_run && run && !run->ending && os::is_alive(run->holder)) {
    follow_run();
    update();
    return;
  }
  facts_.findings = std::move(message.findings);
  const auto& findings = facts_.findings;
  const bool answers = findings.holder == HolderEvidence::ours && findings.heartbeat_fresh;
  if (answers && (facts_.stored.damage || !run) && !std::exchange(facts_.was_recalled, true)) {
    recall();
    return;
  }
  if (findings.holder == HolderEvidence::gone || facts_.ending() != nullptr)
    link_.close();
  // An agent that has outlived its holder is still checkpointed.
  if (!link_.is_wanted() && findings.program_alive)
    agent_watch_.refresh();
  // A holder that answers is about to say more, through the link.
  if (is_in<Loading>() && !link_.is_wanted() && facts_.meta().conversation &&
      !facts_.meta().end_seen)
    agent_watch_.refresh([this] { settle(); }); // Its transcript tells whether a turn was cut off.
  else if (!answers || !link_.is_wanted())
    settle();
  update();
}

void Session::recall() {
  scope_.offload(on_folder(Lane::looking),
                 std::bind_front(recall_session, paths_, facts_.meta().provider, name_),
                 [this](Result<StoredSession> recalled) {
                   if (!recalled || facts_.ending() != nullptr) {
                     settle();
                     return;
                   }
                   log("the record of {} was mended from its holder", name_);
                   facts_.stored = std::move(*recalled);
                   facts_.observed = {};
                   save();
                   pane_.open(facts_.meta(), circumstances_.settings.config);
                   follow_run();
                 });
}

void Session::observe(holder::Observation observation) {
  const bool is_first = facts_.observed.run_token.empty();
  if (is_first) {
    told_memo_ = json::parse<Memo>(observation.memo).value_or(Memo{});
    if (!observation.memo.empty())
      facts_.memo = told_memo_;
    // Tickets went with a crash of the holder if it has typed a prompt, yet knows of none.
    const bool has_lost_tickets = observation.prompted_at > Time{};
    facts_.memo.tickets_since =
        facts_.memo.tickets_since.value_or(now() + (has_lost_tickets ? request_delay : 0s));
  }
  if (observation.input_at != facts_.observed.input_at)
    park_timer_.reset();
  const bool was_resting = facts_.title && facts_.title->state == State::idle;
  const auto before = std::exchange(facts_.observed, std::move(observation));
  if (facts_.observed.ending && facts_.observed.run_token == facts_.stored.run->run_token) {
    facts_.stored.run->ending = facts_.observed.ending;
    link_.close();
  }
  if (is_first || before.screen != facts_.observed.screen || before.title != facts_.observed.title)
    read_screen();
  // A title has no time of its own, but the work began after the last output without it.
  if (was_resting && facts_.title && facts_.title->state == State::working)
    facts_.memo.work_began_at = before.output_at;
  const bool is_whole = !facts_.stored.damage || facts_.was_recalled;
  if (is_first && is_whole)
    agent_watch_.refresh([this] { settle(); });
  else
    agent_watch_.follow(before, facts_.observed);
  update();
}

void Session::take_pane(PaneFacts pane) {
  facts_.pane = pane;
  // In tmux, closing its pane is how one ends a program.
  if (pane.was_closed && link_.is_wanted())
    link_.declare(holder::Terminate{circumstances_.settings.config.stop_grace});
  if (link_.is_wanted())
    link_.declare(holder::Viewed{pane.clients});
  update();
}

void Session::take_agent(AgentFacts agent) {
  auto& meta = facts_.stored.meta;
  // Most looks find what the one before did. A reply that is awaited depends on their end, too.
  if (agent == facts_.agent && !summary_.awaits_reply && agent.conversation.has_value() &&
      agent.conversation == meta.conversation)
    return;
  const auto program_before = facts_.agent.program;
  if (facts_.agent.process && !agent.process && meta.provider.is_shell())
    facts_.memo.agent_left_at = now();
  facts_.agent = std::move(agent);
  facts_.is_agent = circumstances_.settings.rules->is_agent(facts_.agent.program);
  if (const auto& seen = facts_.agent.conversation) {
    if (meta.conversation && meta.conversation->id != seen->id)
      facts_.memo.conversation_since = now();
    is_meta_unsaved_ |= differs_lastingly(meta.conversation, *seen, facts_.agent.transcript);
    meta.conversation = seen;
  }
  if (const auto& folder = facts_.agent.folder;
      meta.provider.is_shell() && folder && folder != meta.last_folder.value_or(meta.cwd)) {
    meta.last_folder = folder;
    is_meta_unsaved_ = true;
  }
  if (facts_.agent.program != program_before)
    read_screen();
  update();
  if (is_meta_unsaved_)
    save();
}

void Session::read_screen() {
  const auto note = [this](std::optional<Signal>& known, std::optional<Signal> seen) {
    if (seen)
      seen->at = known && known->state == seen->state ? known->at : now();
    known = facts_.is_set("DETACH_NO_DETECT") ? std::nullopt : std::move(seen);
  };
  const auto& rules = *circumstances_.settings.rules;
  note(facts_.screen, rules.read(facts_.agent.program, facts_.observed.screen));
  note(facts_.title, rules.read_title(facts_.agent.program, facts_.observed.title));
}

void Session::handle(msg::Circumstances circumstances) {
  const bool is_reconfigured = circumstances.settings.source != circumstances_.settings.source;
  circumstances_ = std::move(circumstances);
  if (pane_ && !is_in<Loading>())
    pane_.show(listing().record);
  if (!is_reconfigured)
    return;
  pane_.configure(circumstances_.settings.config);
  park_timer_.reset();
  if (link_.is_wanted()) {
    facts_.is_agent = circumstances_.settings.rules->is_agent(facts_.agent.program);
    read_screen();
    agent_watch_.refresh();
    update();
  } else if (facts_.is_parked()) {
    update();
  }
}

void Session::handle(msg::ResendState) {
  if (!summary_.meta.session_name.empty() && !is_in<Deleted>())
    send(find<RegistryActor>(), msg::Changed{summary_, self()});
  send(lease_.get(), msg::ResendState{});
}

void Session::handle(msg::RefreshHeartbeat) {
  if (facts_.is_running() && Clock::now() - examined_at_ > heartbeat_interval) {
    examined_at_ = Clock::now();
    request(probe_.get(), msg::Examine{}, no_timeout, [](const Result<>&) {});
  }
}

Result<> Session::handle(msg::SayGoodbye, const Reply<>& reply) {
  save_if_due();
  link_.send(holder::Goodbye{});
  if (keeper_)
    say_goodbye_to_parked(paths_, name_);
  reply({});
  return {};
}

void Session::tell_memo() {
  if (facts_.memo != told_memo_ && link_.is_wanted() && !facts_.observed.run_token.empty())
    link_.declare(holder::Remember{json::dump(told_memo_ = facts_.memo)});
}

void Session::publish() {
  follow_setup();
  facts_.memo.prompt = follow_prompt(facts_, now());
  activity_ = activity_of(facts_, now());
  facts_.memo = remember(facts_, activity_, now());
  tell_memo();
  const auto unsighted = unsighted_from(facts_, activity_);
  facts_.is_unsighted = unsighted && (*unsighted <= now() || facts_.is_unsighted);
  auto expires_at = earliest(activity_.expires_at, facts_.is_unsighted ? std::nullopt : unsighted);
  expires_at = earliest(expires_at, follow_last_turn());
  auto stay_awake = judge_staying_awake(facts_, now());
  stay_awake_alarm_.set(stay_awake.expires_at);

  auto summary = summarize(facts_, activity_);
  changes_.describe(summary);
  summary.wants_lease =
      power::wants_lease(summary.record, facts_.is_agent || facts_.meta().provider.is_agent(),
                         facts_.meta().keep_awake);
  if (!summary.wants_lease && activity_.state != State::blocked)
    summary.awake_for = std::move(stay_awake.reason);
  summary.wants_lease |= summary.awake_for.has_value();
  expires_at = earliest(expires_at, turns_.follow(facts_, agent_watch_.is_looking(), summary));
  expires_at ? alarm_.set(expires_at) : alarm_.clear();
  const bool has_changed = summary != summary_;
  summary_ = std::move(summary);
  // Waiters come first. No other actor runs before the registry has its message too, so whoever is
  // answered finds `list` up to date.
  waiters_.deliver(summary_, !facts_.is_running() && !facts_.is_parked());
  if (has_changed) {
    want_lease(summary_.wants_lease);
    send(find<RegistryActor>(), msg::Changed{summary_, self()});
    if (pane_)
      pane_.show(listing().record);
  }
  guard_queue();
  show_scene();
}

void Session::update() {
  if (!is_in<Loading>())
    settle();
}

void Session::settle() {
  if (is_in<Deleting>() || is_in<Deleted>())
    return;
  publish();
  follow_conversation();
  changes_.follow();
  if (facts_.ending() != nullptr)
    probe_.stop();
  if (const auto check = work_->check)
    check();
  const bool is_news =
      !facts_.meta().end_seen && summary_.record.effective_status != Status::unknown;
  if (facts_.is_running())
    fire(lifecycle::event::ProgramRuns{});
  else
    fire(
        lifecycle::event::ProgramGone{summary_.record.effective_status == Status::parked, is_news});
  park_when_due();
}

void Session::recheck(Task then) {
  pane_.recheck([this, then = std::move(then)] {
    if (probe_.get())
      request(probe_.get(), msg::Examine{}, examination_time, [then](const Result<>&) { then(); });
    else
      then();
  });
}

protocol::Listing Session::listing() const {
  auto listing = protocol::Listing::of(summary_);
  listing.record.set_power(circumstances_.power);
  return listing;
}

void Session::want_lease(bool is_wanted) {
  // Most sessions in the store never need a lease, so its actor starts with the first.
  if (std::exchange(wants_lease_, is_wanted) != is_wanted)
    send(lease_.started(), msg::WantLease{is_wanted});
}

} // namespace detach
