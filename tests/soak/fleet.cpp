#include "tests/soak/fleet.hpp"

#include <algorithm>
#include <set>

namespace detach::test {

Fleet::Fleet(int size) {
  for (int number = 0; number < size; ++number)
    enlist(members.emplace_back(fmt::format("s{}", number),
                                number % 3 == 0 ? both_agents[number % 2] : ""));
  daemon_descriptors_ = footprint_of(daemon_pid()).descriptors;
  for (const auto& member : members) {
    const auto own = footprint_of(member.holder);
    holder_.descriptors = std::max(holder_.descriptors, own.descriptors);
    holder_.resident_kib = std::max(holder_.resident_kib, own.resident_kib);
  }
}

void Fleet::enlist(Member& member) {
  member.kept_turns.clear();
  if (member.agent.empty())
    ok(counter(member.name));
  else
    start_agent(member.agent, member.name, {"--shared"});
  welcome_back(member);
  take_turn(member);
}

void Fleet::welcome_back(Member& member) {
  REQUIRE(reaches(member.name, "effective_status", "running"));
  member.holder = holder_pid(member.name);
  member.program = program_pid(member.name);
  member.crashes = 0;
  if (member.kept_turns.empty())
    return;
  await_state(member.name, "idle");
  const auto launches = logged("launch");
  const auto own = std::ranges::find(launches, member.program,
                                     [](const Json& launch) { return launch.number("pid"); });
  REQUIRE((own != launches.end()));
  REQUIRE(strings_in((*own)["earlier_prompts"]) == member.kept_turns);
}

void Fleet::take_turn(Member& member) {
  if (member.agent.empty())
    return;
  const auto prompt = fmt::format("turn {}", member.kept_turns.size());
  REQUIRE(ok({"ask", member.name, prompt, "--timeout", "60s"}) == "ACK " + prompt + '\n');
  REQUIRE(reaches(member.name, "checkpoint_fresh", "true"));
  member.kept_turns.push_back(prompt);
}

void Fleet::lose_transcript(const Member& member) const {
  const auto id = conversation(member.name);
  // An agent's death must not change where its conversation is thought to be.
  const auto folder =
      paths().state_root / member.agent / "sessions" / record(member.name).text("session_name");
  REQUIRE(Json{contents(folder / "meta.json")}["conversation"]["home"].text() ==
          (home / ("." + member.agent)).native());
  std::vector<Path> transcripts;
  for (const auto& file :
       std::filesystem::recursive_directory_iterator{home / ("." + member.agent)})
    if (file.path().filename().native().ends_with(id + ".jsonl"))
      transcripts.push_back(file);
  REQUIRE(transcripts.size() == 1);
  std::filesystem::remove(transcripts.front());
}

void Fleet::check_alive() const {
  for (const auto& member : members)
    REQUIRE_MESSAGE((is_running(member.program) && is_running(member.holder)), member.name);
  // Each member has a conversation of its own, so one agent too many is a second writer.
  std::set<int> writers;
  for (const auto& launch : logged("launch"))
    if (const auto pid = static_cast<int>(launch.number("pid"));
        is_running(pid) && join(os::arguments_of(pid), " ").contains("mock_agent"))
      writers.insert(pid);
  REQUIRE(std::ssize(writers) == std::ranges::count_if(members, [](const Member& member) {
            return !member.agent.empty();
          }));
  check_bystander();
}

void Fleet::check_whole(const Footprint& supervisor) const {
  for (const auto& member : members) {
    INFO(member.name);
    CHECK(reaches(member.name, "health_reason", "healthy"));
    check_no_growth(member.holder, holder_);
    if (member.agent.empty())
      check_no_line_missing(member.name);
  }
  REQUIRE(daemon_pid() == supervisor.pid);
  check_no_growth(supervisor.pid, {0, daemon_descriptors_, supervisor.resident_kib});
  const auto last = footprint_of(supervisor.pid);
  MESSAGE(fmt::format("detachd went from {} to {} KiB, and from {} to {} descriptors",
                      supervisor.resident_kib, last.resident_kib, daemon_descriptors_,
                      last.descriptors));
}

} // namespace detach::test
