#include "tests/soak/overlap/day.hpp"

#include "core/store/document.hpp"

namespace detach::test {

Day::Day(std::mt19937& random) : random_(random) {
  environment.set("MOCK_AGENT_REPAINTS", "1");
}

Day::~Day() {
  if (std::uncaught_exceptions() == 0)
    return;
  constexpr std::size_t shown_steps = 80;
  MESSAGE("the last steps:\n", last_lines(join(steps_, "\n"), shown_steps));
  MESSAGE("the supervisor's log:\n", last_lines(contents(paths().daemon_log()), 20));
  if (const auto folder = Environment::current().get("DETACH_SOAK_KEEP")) {
    free_disk();
    write_file(root / "steps", join(steps_, "\n"));
    run({"cp", "-a", root, *folder});
    MESSAGE("the sandbox is kept in ", (*folder / root.filename()).native());
  }
}

void Day::note(std::string_view step) {
  // The same clock as in the mock agents' log.
  const auto time = std::chrono::steady_clock::now().time_since_epoch();
  steps_.push_back(fmt::format("{} {}", time / 1ms, step));
}

void Day::begin(const Words& arguments, Then then) {
  note(fmt::format("detach {:.100}", join(arguments, " ")));
  commands_.emplace_back(arguments, start(arguments), std::move(then));
}

void Day::collect_commands() {
  commands_.remove_if([&](Command& command) {
    if (is_running(command.job.pid()))
      return false;
    const auto outcome = command.job.wait();
    note(fmt::format("  status {} of {:.60} {}", outcome.status, join(command.arguments, " "),
                     printable(outcome.err)));
    const bool has_crashed = outcome.status > 4 && outcome.status != 128 + SIGKILL;
    REQUIRE_FALSE(has_crashed);
    if (command.then)
      command.then(outcome);
    return true;
  });
}

std::vector<int> Day::commands() const {
  std::vector<int> pids;
  for (const auto& command : commands_)
    pids.push_back(command.job.pid());
  return pids;
}

void Day::undo_later(std::function<void()> undo) {
  constexpr std::size_t longest = 8;
  undos_.emplace_back(1 + below(longest), std::move(undo));
}

void Day::count_step() {
  undos_.remove_if([](Undo& pending) {
    if (pending.steps_left-- > 0)
      return false;
    pending.undo();
    return true;
  });
}

void Day::undo_all() {
  while (!undos_.empty())
    count_step();
}

void Day::expect_stop(Worker& worker) {
  expect_end(worker);
  worker.round.was_stopped = true;
}

void Day::expect_end(Worker& worker) {
  worker.round.may_have_ended = true;
  for (auto& server : servers)
    server.may_have_ended |= server.owner == worker.name;
}

Run Day::run_of(const std::string& agent, const std::string& name) const {
  const auto folder =
      paths().sessions(ProviderName{agent}) / fmt::format("detach-{}-{}", agent, name);
  return load_document<Run>(folder / "run.json").value_or(Run{});
}

} // namespace detach::test
