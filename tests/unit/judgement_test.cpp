// Health, activity and events: evidence in, verdict out.
#include "actors/notifier/notices.hpp"
#include "actors/session/facts.hpp"
#include "tests/unit/scratch.hpp"

namespace detach::test {
namespace {

using enum State;

std::string verdict(const HealthEvidence& evidence) {
  const auto health = judge_health(evidence);
  auto text = fmt::format("{} {}:", name_of(health.status), health.reason);
  for (const auto action : health.actions)
    text += fmt::format(" {}", name_of(action));
  if (health.repair != Repair::none)
    text += fmt::format(", {}", name_of(health.repair));
  return text + (health.ownership_proven ? ", ours" : "") +
         (health.cleanup_eligible ? ", cleanup" : "");
}

std::string verdict(const ActivityEvidence& evidence) {
  const auto activity = judge_activity(evidence, noon);
  auto text = fmt::format("{} by {}", name_of(activity.state), activity.source);
  if (!activity.blocked_on.empty())
    text += " on " + activity.blocked_on;
  return activity.expires_at ? text + " for " + format_duration(*activity.expires_at - noon) : text;
}

Signal said(State state, Duration ago = 0s, const char* kind = "") {
  return {state, noon - ago, kind};
}

TEST_CASE("health") {
  using enum HolderEvidence;
  const std::vector<std::pair<HealthEvidence, std::string>> table{
      {{.holder = ours, .program_alive = true}, "running healthy: attach stop, ours"},
      {{.holder = ours, .program_alive = true, .heartbeat_fresh = false},
       "running heartbeat_stale: attach stop, ours"},
      {{.holder = ours, .program_alive = true, .checkpoint_fresh = false},
       "running checkpoint_stale: attach stop, ours"},
      {{.degraded = true, .holder = ours, .program_alive = true},
       "running degraded: attach stop, ours"},
      {{.holder = ours, .heartbeat_fresh = false}, "hung provider_process_lost: attach stop, ours"},
      {{.holder = wrong_token, .program_alive = true}, "corrupt run_token_mismatch: attach stop"},
      {{.metadata_usable = false, .holder = foreign}, "collision foreign_holder:"},
      {{.metadata_usable = false, .holder = ours}, "corrupt malformed_metadata: attach stop, ours"},
      {{.metadata_usable = false}, "corrupt malformed_metadata: delete"},
      {{.metadata_usable = false, .program_alive = true}, "hung runtime_process_without_holder:"},
      {{.program_alive = true, .checkpoint_valid = true}, "hung runtime_process_without_holder:"},
      {{.checkpoint_valid = true},
       "recoverable recoverable_checkpoint: recover delete, mark_recoverable"},
      {{.stored = Status::recoverable, .checkpoint_valid = true},
       "recoverable recoverable_checkpoint: recover delete"},
      {{}, "orphaned no_recovery_checkpoint: delete, mark_orphaned, cleanup"},
      {{.stored = Status::recoverable},
       "orphaned no_recovery_checkpoint: delete, mark_orphaned, cleanup"},
      {{.stored = Status::orphaned}, "orphaned no_recovery_checkpoint: delete, cleanup"},
      {{.stored = Status::completed, .has_conversation = true},
       "completed finished: resume delete"},
      {{.stored = Status::failed}, "failed finished: delete"},
      {{.stored = Status::stopped}, "stopped finished: delete, cleanup"},
      {{.stored = Status::parked}, "parked parked: attach stop resume"},
      {{.stored = Status::starting}, "starting launching:"},
      {{.on_other_host = true}, "unknown other_host:"},
      {{.holder = ours, .pane = PaneEvidence::foreign}, "collision foreign_tmux:"},
      {{.holder = ours, .pane = PaneEvidence::gone}, "hung runtime_process_without_tmux:"},
      {{.stored = Status::failed, .pane = PaneEvidence::ours},
       "failed pane_exited: delete, remove_dead_tmux"},
      {{.pane = PaneEvidence::ours},
       "orphaned no_recovery_checkpoint: delete, remove_dead_tmux_and_mark_orphaned, cleanup"}};
  for (const auto& [evidence, expected] : table)
    CHECK(verdict(evidence) == expected);
}

TEST_CASE("the status that an end leaves") {
  const std::vector<std::pair<Ending, std::string>> table{
      {{.status = 0}, "completed"},
      {{.status = 127}, "failed"},
      {{.status = 128}, "interrupted"},
      {{.status = 0, .hung_up = true}, "interrupted"},
      {{.status = 143, .stopped = true}, "stopped"}};
  for (const auto& [ending, expected] : table)
    CHECK(name_of(status_after(ending)) == expected);
}

TEST_CASE("activity is the word of the first witness that has one") {
  const std::vector<std::pair<ActivityEvidence, std::string>> table{
      {{.ended = true, .program = said(working)}, "done by exit"},
      {{.ended = true, .parked = true}, "idle by parked"},
      {{.program = said(idle), .report = said(done, 1s)}, "done by report"},
      {{.program = said(working), .report = said(done, 1s)}, "working by osc7501"},
      {{.report = said(done, 9s), .transcript = said(idle)}, "done by report"},
      {{.program = said(idle, 1s), .status_file = said(blocked, 0s, "dialog")},
       "blocked by status_file on dialog"},
      {{.program = said(idle), .status_file = said(blocked, 1s, "dialog")}, "idle by osc7501"},
      {{.program = said(working, 9h), .status_file = said(idle), .screen = said(blocked)},
       "working by osc7501"},
      {{.program = said(blocked, 0s, "question")}, "blocked by osc7501 on question"},
      {{.status_file = said(idle), .screen = said(blocked)}, "idle by status_file"},
      {{.title = said(idle), .transcript = said(working)}, "idle by title"},
      {{.title = said(working), .screen = said(blocked)}, "working by title"},
      {{.title = said(idle), .screen = said(blocked, 0s, "dialog")}, "blocked by screen on dialog"},
      {{.title = said(blocked), .screen = said(blocked, 0s, "trust")}, "blocked by title on trust"},
      {{.title = said(blocked), .screen = said(idle)}, "blocked by title on input"},
      {{.screen = said(blocked, 9h, "trust"), .report = said(idle)}, "blocked by screen on trust"},
      {{.report = said(blocked), .transcript = said(idle, 1s)}, "blocked by report on input"},
      {{.report = said(blocked, 1s), .transcript = said(idle)}, "idle by transcript"},
      {{.report = said(working, 9h)}, "working by report"},
      {{.screen = said(idle, 9h), .output_at = noon}, "idle by screen"},
      {{.output_at = noon - 2s}, "working by output for 3s"},
      {{.output_at = noon - 5s}, "idle by none"},
      {{.is_agent = true, .output_at = noon - 5s}, "unknown by none"},
      {{.program = said(idle, 60s), .background = 1}, "working by background"},
      {{.program = said(blocked), .background = 1}, "blocked by osc7501 on input"}};
  for (const auto& [evidence, expected] : table)
    CHECK(verdict(evidence) == expected);
}

TEST_CASE("stale evidence gives way") {
  const std::vector<std::pair<ActivityEvidence, std::string>> table{
      {{.screen = said(working), .output_at = noon - 29s}, "working by screen for 1s"},
      {{.is_agent = true, .screen = said(working), .output_at = noon - 30s}, "unknown by none"},
      {{.screen = said(idle, 4s), .report = said(working, 1h)}, "working by report for 6s"},
      {{.screen = said(idle, 1h), .report = said(working, 3s)}, "working by report for 7s"},
      {{.screen = said(idle, 10s), .transcript = said(working, 1h)}, "idle by screen"},
      // A long quiet turn, with or without a marker.
      {{.screen = said(working, 9h), .transcript = said(working, 9h)}, "working by transcript"},
      {{.program = said(working, 9h), .screen = said(idle, 9h)}, "working by osc7501"},
      {{.program = said(working, 1h), .screen = said(idle, 1h), .transcript = said(idle, 2h)},
       "working by osc7501"},
      // An agent that never reported the end of its turn.
      {{.program = said(working, 1h), .screen = said(idle, 9s), .transcript = said(idle, 8s)},
       "working by osc7501 for 2s"},
      {{.program = said(working, 1h), .status_file = said(idle, 10s), .screen = said(idle, 10s)},
       "idle by status_file"}};
  for (const auto& [evidence, expected] : table)
    CHECK(verdict(evidence) == expected);
}

TEST_CASE("the explanation marks the witness that decided") {
  const auto lines = explain_activity(
      {.screen = Signal{idle, noon - 1h, "", "rule mine"}, .report = said(working, 3s)}, noon);
  CHECK(join(lines, "\n") == "  osc7501     nothing\n"
                             "  status_file nothing\n"
                             "  screen      idle, 1h ago: rule mine\n"
                             "* report      working, 3s ago\n"
                             "  transcript  nothing\n"
                             "  output      nothing");
}

TEST_CASE("OSC 7501 reports") {
  const auto read = [](std::string_view payload) -> std::string {
    const auto status = parse_program_status(payload, noon);
    if (!status)
      return "nothing";
    return fmt::format("{}|{}|{}{}{}", name_of(status->signal.state), status->signal.kind,
                       status->signal.detail, status->ends_turn ? "|ends" : "",
                       status->failed ? "|failed" : "");
  };
  CHECK(read("state=working:app=codex:progress=40") == "working||");
  CHECK(read("app=x:msg=aGk=:kind=permission:state=blocked") == "blocked|permission|hi");
  CHECK(read("state=blocked:kind=auth") == "blocked|login|");
  CHECK(read("state=done") == "idle|||ends");
  CHECK(read("state=error:msg=G1ttYQpi") == "idle||\uFFFD[ma b|ends|failed");
  CHECK(read("state=idle:msg=!!:=:novel") == "idle||");
  for (const auto* payload : {"", "?", "state", "state=clear", "state=sleepy", "state=unknown"})
    CHECK(read(payload) == "nothing");
}

/// A running session, whose record is made anew after each change as the supervisor does it.
struct Running {
  Record record() {
    const auto activity = judge_activity(activity_evidence(facts), noon + 1h);
    facts.memo = remember(facts, activity, noon + 1h);
    return summarize(facts, activity).record;
  }

  Record after_status(const std::string& state, Duration at) {
    facts.observed.status = "state=" + state;
    facts.observed.status_at = noon + at;
    return record();
  }

  Record after_turn(Duration from, Duration to) {
    facts.stored.meta.conversation.emplace();
    auto& turn = facts.agent.transcript.begin_turn("id", noon + from);
    turn.state = TurnState::waiting;
    turn.changed_at = noon + to;
    return record();
  }

  SessionFacts facts{.stored = {.run = Run{.started_at = noon}},
                     .findings = {.holder = HolderEvidence::ours, .program_alive = true}};
};

TEST_CASE_FIXTURE(Running, "a turn that was killed does not look open after a resume") {
  facts.screen = said(idle);
  facts.agent.transcript.begin_turn("killed", noon - 1s);
  CHECK(record().state == idle);
  CHECK(record().agent_turn_state == TurnState::interrupted);
  CHECK_FALSE(record().answer_ready);
}

TEST_CASE_FIXTURE(Running, "an answer is ready once, also when the transcript is read first") {
  after_status("idle", 1s);
  CHECK_FALSE(after_turn(2s, 3s).answer_ready);
  after_status("working", 4s);
  SUBCASE("nobody has taken it") {
    CHECK(after_status("done", 5s).answer_ready);
  }
  SUBCASE("ask has taken it") {
    facts.memo.taken_at = noon + 4s;
    CHECK_FALSE(after_status("done", 5s).answer_ready);
    after_status("done", 8s);
    CHECK(after_turn(6s, 7s).answer_ready);
  }
}

TEST_CASE_FIXTURE(Running, "an interrupted turn does not bring the answer before it back") {
  REQUIRE(after_turn(1s, 2s).answer_ready);
  facts.agent.transcript.begin_turn("next", noon + 3s).state = TurnState::interrupted;
  CHECK_FALSE(record().answer_ready);
}

TEST_CASE_FIXTURE(Running, "a report of done does not come back after the next turn") {
  facts.memo.report = Signal{done, noon + 2s};
  SUBCASE("by the transcript") {
    CHECK(after_turn(1s, 3s).state == done);
    CHECK(after_turn(4s, 5s).state == idle);
  }
  SUBCASE("by OSC 7501") {
    CHECK(after_status("idle", 3s).state == done);
    CHECK(after_status("working", 4s).state == working);
    CHECK(after_status("done", 5s).state == idle);
  }
}

Summary live(State state, bool answer_ready = false) {
  return {.record = {.effective_status = Status::running,
                     .health_actions = {Action::attach, Action::stop},
                     .state = state,
                     .answer_ready = answer_ready}};
}

Summary ended(Status status) {
  return {
      .record = {.effective_status = status, .health_actions = {Action::remove}, .state = done}};
}

TEST_CASE("a change gets its most telling name") {
  auto retitled = live(idle);
  retitled.record.title = "new";
  auto probed = live(idle);
  probed.record.worker_heartbeat_at = "now";
  const std::vector<std::tuple<Summary, Summary, std::string>> table{
      {{.record = {.effective_status = Status::starting}}, live(unknown), "started"},
      {ended(Status::recoverable), live(idle), "started"},
      {live(working), live(blocked), "blocked"},
      {live(working), live(idle, true), "answer_ready"},
      {live(idle, true), live(working), "state"},
      {live(idle, true), live(idle, true), "nothing"},
      {live(idle), retitled, "changed"},
      {live(idle), probed, "nothing"},
      {live(idle), ended(Status::completed), "finished"},
      {live(idle), ended(Status::interrupted), "failed"},
      {live(idle), ended(Status::recoverable), "recoverable"},
      {ended(Status::failed), ended(Status::stopped), "changed"}};
  for (const auto& [before, after, expected] : table) {
    const auto kind = classify_change(&before, after);
    CHECK((kind ? name_of(*kind) : "nothing") == expected);
  }

  auto loaded = ended(Status::failed);
  CHECK(classify_change(nullptr, loaded) == EventKind::failed);
  loaded.meta.end_seen = true;
  CHECK_FALSE(classify_change(nullptr, loaded));
  auto returning = loaded;
  returning.record.effective_status = Status::recovering;
  CHECK(classify_change(&returning, loaded) == EventKind::changed);
  CHECK_FALSE(classify_change(nullptr, live(blocked)));
}

TEST_CASE("a notice is for news that its user has not caused or seen") {
  auto session = live(blocked);
  session.typed_at = noon - 11s;
  CHECK(deserves_notice(EventKind::blocked, session, noon));
  CHECK_FALSE(deserves_notice(EventKind::state, session, noon));
  session.typed_at = noon - 9s;
  CHECK_FALSE(deserves_notice(EventKind::blocked, session, noon));
  CHECK_FALSE(deserves_notice(EventKind::finished, ended(Status::stopped), noon));

  const auto text = describe(
      {EventKind::failed, noon, {.name = "a\x1b]0;b", .exit_status = 3, .last_error = "<a href>"}});
  CHECK(text.summary == "a\uFFFD]0;b failed with status 3");
  CHECK(text.body == "<a href>");
}

} // namespace
} // namespace detach::test
