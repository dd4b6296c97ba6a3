// Storms of faults that overlap each other, a user's commands and the recovery from earlier faults.
// The seed decides what is tried; what each step meets also depends on the machine's timing.
#include "tests/soak/footprint.hpp"
#include "tests/soak/overlap/recovery.hpp"
#include "tests/soak/overlap/staffing.hpp"
#include "tests/soak/overlap/steps.hpp"
#include "tests/soak/overlap/verdict.hpp"

#include <map>
#include <thread>

namespace detach::test {
namespace {

constexpr int faults_in_round = 40;
constexpr int faults_in_day = 400;

/// This round's steps, each as often as its weight says.
std::vector<const Step*> draw(Day& day, std::span<const Step> steps) {
  std::vector<const Step*> drawn;
  for (const auto& step : steps)
    if (day.one_in(step.rarity))
      drawn.insert(drawn.end(), step.weight, &step);
  return drawn;
}

/// Lets the product get somewhere, on a slow machine too: often just as far as an agent's next
/// move.
void give_time(Day& day) {
  if (day.one_in(4))
    std::ignore = eventually([&] { return file_size(day.log_file()) > day.log_offset; }, 200ms);
  else
    std::this_thread::sleep_for(Duration{day.below(30)});
}

class Soak {
public:
  void run() {
    while (faults_ < total_)
      run_day();
    std::string summary = fmt::format("seed {}: {} faults", seed_, faults_);
    for (const auto& [name, count] : taken_)
      summary += fmt::format("\n{:7} {}", count, name);
    MESSAGE(summary);
  }

private:
  void run_day() {
    Day day{random_};
    // Evaluated when something fails.
    INFO(fmt::format("seed {}, on {}, after {} faults", seed_, Day::transport(), faults_));
    day.ok({"daemon", "start"});
    day.ok({"list"});
    const auto fresh = footprint_of(day.daemon_pid());
    if (const auto release = Environment::current().get("DETACH_RELEASED_BIN")) {
      day.ok({"daemon", "stop"});
      hire_under_release(day, sessions_ / 2, *release);
      ++taken_["upgrade from the release"];
    }
    // The release would refuse this setting.
    day.configure("retry-pause = '20ms'\n");
    for (const int end = std::min(total_, faults_ + faults_in_day); faults_ < end;) {
      hire(day, sessions_);
      storm(day, std::min(end, faults_ + faults_in_round));
      recover(day);
    }
    for (auto& worker : day.workers) {
      worker.fate = worker.worktree.empty() ? Fate::deleted : Fate::merged;
      see_off(day, worker);
    }
    judge_work(day);
    day.ok({"stop", "--all"});
    check_nothing_left_open(day.daemon_pid(), fresh);
  }

  void storm(Day& day, int end) {
    const auto some_chores = draw(day, chores());
    const auto some_faults = draw(day, faults());
    while (faults_ < end) {
      const bool is_fault = day.one_in(2);
      const auto& step = *day.any_of(is_fault ? some_faults : some_chores);
      auto& worker = day.any_of(day.workers);
      if (step.take(day, worker)) {
        ++taken_[step.name];
        if (is_fault)
          day.note(fmt::format("FAULT {}: {} ({})", ++faults_, step.name, worker.name));
        give_time(day);
      }
      day.count_step();
      day.collect_commands();
      judge_moment(day);
    }
  }

  const int seed_ = setting("DETACH_SOAK_SEED", 1);
  const int total_ = setting("DETACH_SOAK_FAULTS", 100);
  const std::size_t sessions_ = setting("DETACH_SOAK_SESSIONS", 4);
  std::mt19937 random_{static_cast<unsigned>(seed_)};
  int faults_ = 0;
  std::map<std::string_view, int> taken_;
};

TEST_CASE("faults that overlap lose no prompt and no work, and widen no agent's rights") {
  Soak{}.run();
}

} // namespace
} // namespace detach::test
