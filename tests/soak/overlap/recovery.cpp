#include "tests/soak/overlap/recovery.hpp"

#include "tests/soak/overlap/conversation.hpp"
#include "tests/soak/overlap/staffing.hpp"
#include "tests/soak/overlap/verdict.hpp"

#include <thread>

#include <sys/wait.h>

namespace detach::test {
namespace {

void remedy(Day& day, const Words& arguments) {
  const auto outcome = day.detach(arguments);
  day.note(fmt::format("remedy: detach {}: status {} {}", join(arguments, " "), outcome.status,
                       printable(outcome.err)));
}

/// detach does not end a program whose pane it cannot find, and tells its user to.
bool end_if_tmux_is_gone(Day& day, const Json& record) {
  if (record.text("health_reason") != "runtime_process_without_tmux")
    return false;
  day.note(fmt::format("remedy: end {}, whose tmux is gone", record.text("name")));
  os::signal_process(day.run_of(record.text("provider"), record.text("name")).program, SIGKILL);
  return true;
}

bool has_had(const Day& day, const Worker& worker, std::string_view prompt) {
  return std::ranges::count(turns_of(day, worker), prompt, &RecordedTurn::prompt) > 0;
}

void answer_pause(Day& day, Worker& worker, const Json& queue) {
  const auto reason = queue.text("paused");
  day.note(fmt::format("the queue of {} has paused: {}", worker.name, reason));
  const bool is_explained = (reason.contains("interrupted") && worker.round.was_stopped) ||
                            (reason.contains("is not known") && worker.round.had_old_holder) ||
                            (reason.contains("exited at once") && worker.round.was_killed) ||
                            reason.contains("continued 4 times") ||
                            // An `ask` that failed, or that came between.
                            reason.contains("turn failed");
  REQUIRE_MESSAGE(is_explained, "its queue has paused: ", reason);
  worker.has_excused_turn = true;
  remedy(day, {"queue", worker.name, "--resume"});
}

/// Takes at most one step towards that. `seen` gets what it went by.
bool is_at_rest(Day& day, Worker& worker, std::string& seen) {
  // In this order, a queue that is empty has had its last turn before the record was made.
  const auto listed = day.ok({"queue", "--json", worker.name});
  seen = day.ok({"status", "--json", worker.name});
  const Json record{seen};
  seen += listed;
  const auto status = record.text("effective_status");
  if (end_if_tmux_is_gone(day, record)) {
    day.expect_end(worker);
    return false;
  }
  if (status != "running" && status != "parked") {
    remedy(day, worker.round.was_stopped ? Words{"resume", "-d", worker.name} : Words{"restore"});
    return false;
  }
  const Json queue{listed};
  const auto awaited = queue.text("waits_for");
  const bool is_empty = queue["prompts"].items().empty() && !queue["follows_turn"].is_true();
  const auto attention = record.text("attention");
  const bool is_unfinished = attention == "cut_off" || attention == "limited";
  if (queue["paused"].string()) {
    answer_pause(day, worker, queue);
  } else if (worker.round.crashes > 0 && (is_empty || awaited.contains("input box"))) {
    // An `ask` whose holder crashed has failed, and may have left its text there.
    worker.round.crashes = 0;
    remedy(day, {"keys", worker.name, "ctrl+u"});
  } else if (awaited.contains("'detach restore'")) {
    remedy(day, {"restore"});
  } else if (awaited.contains("'detach continue'") || (is_empty && is_unfinished)) {
    remedy(day, {"continue", worker.name});
  } else if (is_empty && record.text("state") == "idle" && record.number("queued") == 0) {
    judge_moment(day);
    const auto mode = worker.mode == "default" ? "manual" : worker.mode;
    return status == "parked" ||
           (record["checkpoint_fresh"].is_true() && record.text("health_reason") == "healthy" &&
            record.text("permission_mode").contains(mode));
  }
  return false;
}

/// A git that is killed leaves its locks, and perhaps some files of a fast-forward. The next merge
/// names them, for its user to remove.
void clear_up_after_git(const Day& day) {
  day.run({"find", ".git", "-name", "*.lock", "-delete"});
  day.repository.git({"clean", "--force", "--quiet"});
}

void end_and_delete(Day& day, const std::string& shell) {
  stop_surely(day, shell);
  REQUIRE(eventually([&] { return day.detach({"delete", "--force", shell}).status == 0; }));
}

/// Each is a whole session or none. The servers that they leave are nobody's to stop.
void clear_visitors(Day& day) {
  for (const auto& name : std::exchange(day.visitors, {})) {
    INFO(name);
    if (day.detach({"status", name}).status != 0)
      continue;
    const auto status = day.record(name).text("effective_status");
    REQUIRE(status != "corrupt");
    const int pid = parse_number<int>(trim(contents(day.root / name))).value_or(0);
    if (const auto server = os::find_process(pid);
        server && server->name == "sleep" && status == "completed" && !day.has_lost_power)
      day.servers.emplace_back(server->id);
    end_and_delete(day, name);
  }
}

/// The agents' servers end by themselves in time, so they are kept for one round only.
void thin_out_servers(Day& day) {
  constexpr std::size_t most = 8;
  std::size_t left = day.servers.size();
  std::erase_if(day.servers, [&](const Server& server) {
    const bool goes =
        left-- > most || server.may_have_ended || (!server.owner.empty() && day.one_in(2));
    if (goes && server.process.pid != 0)
      os::signal_process(server.process, SIGKILL);
    return goes;
  });
}

/// In a storm an agent is seldom at rest, and a `park` is refused for that reason alone.
void park_owners_of_servers(Day& day) {
  for (const auto& worker : day.workers)
    for (auto& server : day.servers) {
      const auto process = os::find_process(server.process.pid);
      if (!server.prevents_parking || !process || !os::is_alive(server.process) ||
          std::ranges::count(worker.agents, process->parent, &os::ProcessId::pid) == 0)
        continue;
      server.may_have_ended = false;
      remedy(day, {"park", worker.name});
    }
}

void check_counter(Day& day) {
  if (!day.has_lost_power && !day.has_lost_tmux) {
    REQUIRE(day.reaches(counter_name, "health_reason", "healthy"));
    day.check_no_line_missing(counter_name);
    return;
  }
  day.counter_program = {};
  end_and_delete(day, counter_name);
}

} // namespace

void recover(Day& day) {
  day.note("the storm is over");
  day.undo_all();
  REQUIRE_MESSAGE(eventually(
                      [&] {
                        day.collect_commands();
                        return day.commands().empty();
                      },
                      recovery_patience),
                  "a command hangs: ", join(os::arguments_of(day.commands().front()), " "));
  // The test is the parent of every orphan.
  while (waitpid(-1, nullptr, WNOHANG) > 0) {
  }
  if (day.has_lost_power)
    clear_up_after_git(day);
  remedy(day, {"restore"});
  for (auto& worker : day.workers)
    if (worker.fate == Fate::stays)
      bring_to_rest(day, worker);
  for (auto& worker : day.workers)
    if (worker.fate != Fate::stays)
      see_off(day, worker);
  clear_visitors(day);
  check_counter(day);
  park_owners_of_servers(day);
  judge_moment(day);
  std::erase_if(day.workers, [](const Worker& worker) { return worker.fate != Fate::stays; });
  for (auto& worker : day.workers) {
    judge_prompts(day, worker, {});
    begin_round(day, worker);
  }
  judge_work(day);
  thin_out_servers(day);
  day.has_lost_power = day.has_lost_tmux = false;
}

void bring_to_rest(Day& day, Worker& worker) {
  INFO(worker.identifier());
  std::string seen;
  bool rests = false;
  // Each look costs two commands, so they are further apart than `eventually` has them.
  for (const auto end = after(recovery_patience);
       !(rests = is_at_rest(day, worker, seen)) && !is_due(end);)
    std::this_thread::sleep_for(200ms);
  REQUIRE_MESSAGE(rests, "it does not come to rest in ", worker.mode, ":\n", seen,
                  day.detach({"read", worker.name}).out);
}

void stop_surely(Day& day, const std::string& name) {
  Outcome last;
  const bool has_stopped = eventually([&] {
    return !end_if_tmux_is_gone(day, day.record(name)) &&
           (last = day.detach({"stop", name})).status == 0;
  });
  REQUIRE_MESSAGE(has_stopped, last.err);
}

void begin_round(const Day& day, Worker& worker) {
  const auto run = day.run_of(worker);
  worker.round = {run.holder, run.program, worker.agents.empty()};
  worker.round.had_old_holder = !os::runs_program(run.holder.pid, built("detach-holder"));
  worker.widest_mode = worker.mode;
}

Words prompts_in_queue(const Day& day, const Worker& worker) {
  const Json queue{day.ok({"queue", "--json", worker.name})};
  Words texts;
  for (const auto prompt : queue["prompts"].items())
    if (!prompt["sending"].is_true() || !has_had(day, worker, prompt["text"].text()))
      texts.emplace_back(prompt["text"].text());
  return texts;
}

} // namespace detach::test
