#include "tests/keeping/power_cut.hpp"
#include "tests/soak/overlap/conversation.hpp"
#include "tests/soak/overlap/steps.hpp"

namespace detach::test {
namespace {

bool strike(const os::ProcessId& process, int signal) {
  return process.pid != 0 && os::is_alive(process) && os::signal_process(process, signal);
}

os::ProcessId any_process(Day& day, const std::vector<int>& pids) {
  return pids.empty() ? os::ProcessId{}
                      : os::find_process(day.any_of(pids)).value_or(os::Process{}).id;
}

os::ProcessId supervisor(Day& day) {
  return any_process(day, day.processes("detachd"));
}

bool freeze(Day& day, const os::ProcessId& process) {
  if (!strike(process, SIGSTOP))
    return false;
  day.undo_later([&day, process] {
    if (strike(process, SIGCONT))
      day.note(fmt::format("  thaw {}", process.pid));
  });
  return true;
}

bool kill_part(Day& day, Worker& worker, const os::ProcessId& process) {
  if (!strike(process, SIGKILL))
    return false;
  day.expect_end(worker);
  worker.round.was_killed = true;
  return true;
}

/// A holder that crashes in the middle of its own `execv`, or a fourth time, is gone.
void allow_for_crashes(Day& day, Worker& worker) {
  if (const auto& round = worker.round; round.crashes > 0 && round.crashes + round.restarts > 1)
    day.expect_end(worker);
}

bool crash_holder(Day& day, Worker& worker) {
  const auto holder = day.run_of(worker).holder;
  const auto arguments = os::arguments_of(holder.pid);
  const bool is_spared = worker.round.had_old_holder || worker.round.had_command_typed;
  if (is_spared || (arguments.size() == 5 && arguments[3] == "3") || !strike(holder, SIGSEGV))
    return false;
  ++worker.round.crashes;
  allow_for_crashes(day, worker);
  return true;
}

bool restart(Day& day, Worker& chosen) {
  const bool is_all = day.one_in(2);
  for (auto& worker : day.workers)
    if (is_all || &worker == &chosen) {
      ++worker.round.restarts;
      allow_for_crashes(day, worker);
    }
  day.begin({"restart", "--force", is_all ? "--all" : chosen.name});
  return true;
}

bool kill_tmux(Day& day, Worker&) {
  const bool is_killed = strike(any_process(day, day.processes("tmux: server")), SIGKILL);
  day.has_lost_tmux |= is_killed;
  return is_killed;
}

bool fill_disk(Day& day, Worker&) {
  if (std::exchange(day.is_disk_full, true))
    return false;
  day.fill_disk();
  day.undo_later([&day] {
    day.note("  free the disk");
    day.free_disk();
    day.is_disk_full = false;
  });
  return true;
}

bool pull_plug(Day& day, Worker& unlucky) {
  cut_power();
  day.start_bystander();
  day.has_lost_power = true;
  for (auto& worker : day.workers)
    worker.round.may_have_ended = true;
  day.servers.clear();
  // Its checkpoint is known to cover all that it has said.
  if (!unlucky.round.was_prompted && unlucky.fate == Fate::stays) {
    day.note("  and lose the transcript of " + unlucky.name);
    std::filesystem::remove(transcript_of(day, unlucky));
  }
  day.begin({"restore"});
  return true;
}

constexpr std::array all_faults{
    Step{"kill the supervisor", 6,
         [](Day& day, Worker&) { return strike(supervisor(day), SIGKILL); }},
    Step{"freeze the supervisor", 2,
         [](Day& day, Worker&) { return freeze(day, supervisor(day)); }},
    Step{
        "kill a holder", 2,
        [](Day& day, Worker& worker) { return kill_part(day, worker, day.run_of(worker).holder); }},
    Step{"kill an agent", 2,
         [](Day& day, Worker& worker) {
           return kill_part(day, worker, day.run_of(worker).program);
         }},
    Step{"freeze a holder", 3,
         [](Day& day, Worker& worker) { return freeze(day, day.run_of(worker).holder); }},
    Step{"freeze an agent", 3,
         [](Day& day, Worker& worker) { return freeze(day, day.run_of(worker).program); }},
    Step{"crash a holder", 2, crash_holder},
    Step{"restart or upgrade holders", 2, restart},
    Step{"kill a command", 2,
         [](Day& day, Worker&) { return strike(any_process(day, day.commands()), SIGKILL); }},
    Step{"freeze a command", 2,
         [](Day& day, Worker&) { return freeze(day, any_process(day, day.commands())); }},
    Step{"kill tmux", 1, kill_tmux, 4},
    Step{"fill the disk", 2, fill_disk, 2},
    Step{"delete the sockets", 1,
         [](Day& day, Worker&) {
           day.delete_sockets();
           return true;
         },
         2},
    Step{"pull the plug", 2, pull_plug, 3},
};

} // namespace

std::span<const Step> faults() {
  return all_faults;
}

} // namespace detach::test
