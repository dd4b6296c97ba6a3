// A seeded storm of faults. CI runs a short one; scripts/soak sets the variables for a long one.
#include "tests/soak/fleet.hpp"
#include "tests/support/terminal.hpp"

#include <algorithm>
#include <random>

namespace detach::test {
namespace {

int supervisor(const Fleet& fleet) {
  fleet.ok({"daemon", "start"});
  int pid = 0;
  REQUIRE(eventually([&] { return (pid = fleet.daemon_pid()) != 0; }));
  return pid;
}

/// Freezes a process across the start of a command, which must succeed once it thaws.
void freeze(const Fleet& fleet, int pid, const Member& member) {
  send_signal(pid, SIGSTOP);
  auto reader = fleet.start({"read", member.name});
  fleet.ok({"--version"});
  send_signal(pid, SIGCONT);
  REQUIRE(reader.wait().status == 0);
}

void bring_back(Fleet& fleet, Member& member) {
  REQUIRE(ends(member.program));
  fleet.await_state(member.name, "done");
  if (member.agent.empty()) {
    REQUIRE(
        eventually([&] { return fleet.detach({"delete", "--force", member.name}).status == 0; }));
    fleet.enlist(member);
    return;
  }
  fleet.lose_transcript(member);
  auto rival = fleet.start({"restore"});
  fleet.ok({"recover", "-d", member.name});
  REQUIRE(rival.wait().status == 0);
  fleet.welcome_back(member);
}

void crash_holder(Fleet& fleet, Member& member) {
  // An upgrade starts the count of crashes again.
  if (member.crashes == 3) {
    fleet.ok({"restart", member.name, "--force"});
    member.crashes = 0;
  }
  send_signal(member.holder, SIGSEGV);
  const auto count = std::to_string(++member.crashes);
  REQUIRE(eventually([&] {
    const auto arguments = os::arguments_of(member.holder);
    return arguments.size() == 5 && arguments[3] == count;
  }));
  REQUIRE(eventually([&] { return fleet.detach({"read", member.name}).status == 0; }));
}

void abuse_client(Fleet& fleet, Member& member) {
  Terminal terminal{fleet, {"detach", "attach", "--read-only", member.name}};
  REQUIRE(eventually([&] { return !terminal.received().empty(); }));
  send_signal(terminal.pid(), SIGSTOP);
  fleet.take_turn(member);
  kill_process(terminal.pid());
}

void fill_disk(Fleet& fleet, Member& member) {
  fleet.fill_disk();
  CHECK(fleet.refused({"spawn", "no-room"}) == Containing{"No space left"});
  if (!member.agent.empty()) {
    fleet.ok({"ask", member.name, "on a full disk", "--timeout", "60s"});
    member.kept_turns.emplace_back("on a full disk");
  }
  fleet.free_disk();
  fleet.take_turn(member);
}

void delete_sockets(Fleet& fleet, Member&) {
  fleet.delete_sockets();
  for (const auto& member : fleet.members)
    REQUIRE(eventually([&] {
      return fleet.detach({"read", member.name}).status == 0 &&
             fleet.record(member.name).text("health_reason") == "healthy";
    }));
}

void race(Fleet& fleet, Member& member) {
  std::vector<Job> racers;
  for (int round = 0; round < 2; ++round)
    for (const auto& command : {Words{"stop"}, {"recover", "-d"}, {"delete", "--force"}}) {
      auto words = command;
      words.push_back(member.name);
      racers.push_back(fleet.start(words));
    }
  for (auto& racer : racers)
    REQUIRE(racer.wait().status <= 1);
  REQUIRE(ends(member.program));
  // Whoever won, it is either whole or gone.
  if (member.agent.empty() && fleet.detach({"stop", member.name}).status == 0)
    fleet.ok({"delete", "--force", member.name});
  if (fleet.detach({"status", member.name}).status != 0) {
    fleet.enlist(member);
    return;
  }
  fleet.ok({"resume", "-d", member.name});
  fleet.welcome_back(member);
}

struct Fault {
  std::string_view name;
  void (*strike)(Fleet&, Member&);
  bool ends_supervisor = false;
};

constexpr std::array faults{
    Fault{"kill the supervisor", [](Fleet& fleet, Member&) { kill_process(supervisor(fleet)); },
          true},
    Fault{"freeze the supervisor",
          [](Fleet& fleet, Member& member) { freeze(fleet, supervisor(fleet), member); }},
    Fault{"freeze a holder",
          [](Fleet& fleet, Member& member) { freeze(fleet, member.holder, member); }},
    Fault{"freeze a program",
          [](Fleet& fleet, Member& member) { freeze(fleet, member.program, member); }},
    Fault{"kill a holder",
          [](Fleet& fleet, Member& member) {
            kill_process(member.holder);
            bring_back(fleet, member);
          }},
    Fault{"kill a program",
          [](Fleet& fleet, Member& member) {
            kill_process(member.program);
            bring_back(fleet, member);
          }},
    Fault{"restart a holder",
          [](Fleet& fleet, Member& member) {
            fleet.ok({"restart", member.name, "--force"});
            member.crashes = 0;
          }},
    Fault{"crash a holder", crash_holder},
    Fault{"freeze and kill a client", abuse_client},
    Fault{"fill the disk", fill_disk},
    Fault{"delete the sockets", delete_sockets, true},
    Fault{"race stop, recover and delete", race},
};

TEST_CASE("no fault of one process costs another session anything") {
  const int seed = setting("DETACH_SOAK_SEED", 1);
  std::mt19937 random(seed);
  Fleet fleet{setting("DETACH_SOAK_SESSIONS", 4)};
  int number = 0;
  const auto storm = [&](std::vector<Fault> order, int count) {
    for (int turn = 0; turn < count; ++turn, ++number) {
      if (turn % order.size() == 0)
        std::ranges::shuffle(order, random);
      const auto& fault = order[turn % order.size()];
      auto& member = fleet.members[random() % fleet.members.size()];
      INFO(fmt::format("seed {}, fault {}: {} ({} {})", seed, number, fault.name, member.agent,
                       member.name));
      fault.strike(fleet, member);
      fleet.check_alive();
      fleet.take_turn(member);
    }
  };
  const int total = setting("DETACH_SOAK_FAULTS", 24);
  std::vector order(faults.begin(), faults.end());
  storm(order, total * 6 / 10);
  // A leak in the supervisor shows only if one supervisor sees many faults.
  std::erase_if(order, std::mem_fn(&Fault::ends_supervisor));
  storm(order, total / 10);
  const auto warm = footprint_of(supervisor(fleet));
  storm(order, total - number);
  fleet.check_whole(warm);
}

} // namespace
} // namespace detach::test
