// One sandbox's life in the overlapping soak: its agents, and the commands and faults under way.
#pragma once

#include "tests/merging/task_project.hpp"
#include "tests/soak/overlap/worker.hpp"
#include "tests/soak/soak_sandbox.hpp"
#include "tests/support/pause.hpp"

#include <list>
#include <random>

namespace detach::test {

/// Recovery waits for retries and usage limits, perhaps on a machine that runs several soaks.
inline constexpr Duration recovery_patience = 3 * patience;
inline const std::string counter_name = "counter";

class Day : public SoakSandbox {
public:
  explicit Day(std::mt19937& random);
  Day(const Day&) = delete;
  Day& operator=(const Day&) = delete;
  /// After a failure, prints the last steps and copies the sandbox to DETACH_SOAK_KEEP.
  ~Day();

  std::size_t below(std::size_t count) { return random_() % count; }
  bool one_in(std::size_t count) { return below(count) == 0; }
  auto& any_of(auto&& range) { return *std::next(range.begin(), below(range.size())); }
  /// Such as "p17", which no other call gives.
  std::string unique(std::string_view prefix) { return fmt::format("{}{}", prefix, ++names_); }
  void note(std::string_view step);

  using Then = std::function<void(const Outcome&)>;
  /// Starts a command and goes on. `then` gets its outcome, whatever that is.
  void begin(const Words& arguments, Then then = {});
  void collect_commands();
  /// The pids of those that have not been collected.
  std::vector<int> commands() const;

  /// For a fault that lasts: `undo` is called after a few more steps.
  void undo_later(std::function<void()> undo);
  void count_step();
  void undo_all();

  /// It is about to be killed, which ends its servers too.
  void expect_end(Worker& worker);
  void expect_stop(Worker& worker);
  /// What the holder has recorded of the session's latest run, to aim a fault by.
  Run run_of(const std::string& agent, const std::string& name) const;
  Run run_of(const Worker& worker) const { return run_of(worker.agent, worker.name); }

  const TaskProject repository{*this};
  std::list<Worker> workers;
  std::vector<Server> servers;
  /// The shell sessions that were started in this round.
  Words visitors;
  /// The files that must be on the main branch, and those that must be under refs/detach/.
  Words merged_files;
  Words discarded_files;
  /// How much of the mock agents' log has been read.
  std::size_t log_offset = 0;
  /// The program of the session that prints numbered lines.
  os::ProcessId counter_program;
  bool has_lost_power = false;
  bool has_lost_tmux = false;
  bool is_disk_full = false;

private:
  struct Command {
    Words arguments;
    Job job;
    Then then;
  };
  struct Undo {
    std::size_t steps_left = 0;
    std::function<void()> undo;
  };

  std::mt19937& random_;
  int names_ = 0;
  Words steps_;
  std::list<Command> commands_;
  std::list<Undo> undos_;
};

} // namespace detach::test
