#include "tests/soak/overlap/staffing.hpp"

#include "tests/soak/overlap/recovery.hpp"
#include "tests/soak/overlap/steps.hpp"
#include "tests/soak/overlap/verdict.hpp"

namespace detach::test {
namespace {

void hire_one(Day& day, const Path& program, bool has_worktree) {
  auto& worker = day.workers.emplace_back(day.unique("w"), day.any_of(both_agents));
  day.note("hire " + worker.identifier());
  const auto first = worker.prompts.emplace_back(day.unique("p"), false, true).text;
  Words start{program, worker.agent, "-d", "-n", worker.name};
  start.push_back(has_worktree ? "--worktree=" + worker.name : "--shared");
  // The account may still be at a limit, or owe an error.
  for (const auto* key : {"reset", "failures"})
    write_file(day.home / fmt::format("mock-{}-{}", worker.agent, key), "");
  for (const auto& words : {start, Words{program, "ask", worker.name, first, "--timeout", "60s"}}) {
    const auto outcome = day.run(words);
    REQUIRE_MESSAGE(outcome.status == 0, join(words, " "), ": ", outcome.err);
  }
  if (has_worktree)
    worker.worktree = day.record(worker.name).text("project_dir");
  REQUIRE(day.reaches(worker.name, "checkpoint_fresh", "true"));
  judge_moment(day);
  begin_round(day, worker);
}

} // namespace

void hire(Day& day, std::size_t count) {
  while (day.workers.size() < count)
    hire_one(day, built("detach"), !day.one_in(5));
  if (day.counter_program.pid == 0) {
    day.ok(Day::counter(counter_name));
    day.counter_program = day.run_of("shell", counter_name).program;
  }
}

void hire_under_release(Day& day, std::size_t count, const Path& release) {
  const auto installed = day.root / "installed";
  std::filesystem::copy(release, installed);
  while (day.workers.size() < count)
    hire_one(day, installed / "detach", false);
  for (const auto& program : os::list_folder(installed)) {
    std::filesystem::remove(program);
    std::filesystem::create_symlink(built(program.filename().native()), program);
  }
  // The release's supervisor has faults of its own, which are not to be judged here.
  const int supervisor = day.daemon_pid();
  if (day.one_in(2)) {
    day.note("kill the release's supervisor");
    kill_process(supervisor);
  } else {
    day.ok({"daemon", "stop"});
  }
}

void see_off(Day& day, Worker& worker) {
  INFO(worker.identifier());
  day.note("see off " + worker.name);
  day.expect_stop(worker);
  // A merge is refused while the agent has work to do.
  if (worker.fate == Fate::merged && os::exists(worker.worktree))
    bring_to_rest(day, worker);
  stop_surely(day, worker.name);
  judge_moment(day);
  judge_prompts(day, worker, prompts_in_queue(day, worker));
  day.ok({"queue", worker.name, "--clear"});
  // It has no worktree any more if the storm's command got to its end.
  if (!worker.worktree.empty() && !day.record(worker.name)["base"].is_null())
    day.ok(farewell(worker));
  REQUIRE_FALSE((os::exists(worker.worktree) || day.repository.has_branch(worker.name)));
  for (const auto& file : std::exchange(worker.written, {}))
    (worker.fate == Fate::merged ? day.merged_files : day.discarded_files)
        .push_back(file.filename());
  day.ok({"delete", "--force", worker.name});
}

} // namespace detach::test
