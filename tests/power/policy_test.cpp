// The decisions, with a fake clock and a made-up sysfs.
#include "actors/power/lease.hpp"
#include "power/linux/login.hpp"
#include "power/policy.hpp"
#include "tests/power/machine.hpp"

namespace detach::test {
namespace {

using namespace power;

/// A lease whose timers ring and whose checkpoints finish when the test says so.
struct LeaseBench {
  void pass(Duration time) {
    now += time;
    while (!timers.empty() && timers.begin()->first <= now)
      timers.extract(timers.begin()).mapped()();
  }

  Duration now{};
  std::multimap<Duration, Task> timers;
  std::vector<Task> checkpoints;
  int acquired = 0;
  int held = 0;
  Reactor reactor = must(Reactor::open());
  Scope scope{reactor, {.post_after = [this](Duration delay, Task task) {
                timers.emplace(now + delay, std::move(task));
                return Subscription{};
              }}};
  Lease lease{scope,
              {.acquire =
                   [this] {
                     ++acquired, ++held;
                     return on_drop([this] { --held; });
                   },
               .checkpoint = [this](Task then) { checkpoints.push_back(std::move(then)); }}};
};

TEST_CASE("who gets a lease") {
  struct Row {
    State state;
    const char* source;
    bool agent, program, kept_awake;
    Status status = Status::running;
  };
  using enum State;
  for (const auto& row : std::initializer_list<Row>{
           {working, "osc7501", true, true, true},
           {working, "report", true, true, true},
           {working, "output", true, false, true},
           {working, "screen", true, false, true},
           {unknown, "none", true, false, true},
           {idle, "none", false, false, true},
           {idle, "report", false, false, false},
           {blocked, "osc7501", false, false, false},
           {done, "exit", false, false, false, Status::completed},
           {idle, "none", false, false, false, Status::parked},
           {idle, "osc7501", true, false, true, Status::recovering},
           {idle, "none", true, false, true, Status::starting},
       }) {
    INFO(name_of(row.state), " by ", std::string{row.source}, ", ", name_of(row.status));
    const Record record{
        .effective_status = row.status, .state = row.state, .state_source = row.source};
    CHECK(wants_lease(record, true, false) == row.agent);
    CHECK(wants_lease(record, false, false) == row.program);
    CHECK(wants_lease(record, false, true) == row.kept_awake);
  }
}

TEST_CASE("what the governor holds and says") {
  struct Row {
    Situation situation;
    bool locks;
    std::string_view phrase;
  };
  using enum PowerMode;
  const Grant all{true, true, true};
  const Grant none{true};
  for (const auto& [situation, locks, phrase] : std::initializer_list<Row>{
           {{automatic, 0, {}, false, none}, false, "can sleep"},
           {{automatic, 2, {}, false, all}, true, "stays awake"},
           {{required, 1, {}, false, all}, true, "stays awake"},
           {{automatic, 1, {}, false, none}, true, "changing"},
           {{automatic, 1, {true, 11}, false, all}, true, "stays awake"},
           {{automatic, 1, {true, 10}, false, none}, false, "low battery"},
           {{automatic, 0, {true, 0}, false, none}, false, "low battery"},
           {{automatic, 1, {false, 3}, false, all}, true, "stays awake"},
           {{automatic, 1, {true, {}}, false, all}, true, "stays awake"},
           {{required, 1, {}, true, none}, false, "too hot"},
           {{automatic, 1, {true, 5}, true, none}, false, "low battery"},
           {{automatic, 0, {}, false, {}}, false, "unavailable (no logind)"},
           {{required, 1, {true, 5}, true, {}}, false, "unavailable (no logind)"},
           {{required, 1, {}, false, {true, true, false, "KDE"}}, true, "unavailable (KDE)"},
           {{off, 3, {}, false, {}}, false, "can sleep (turned off in the config)"},
       }) {
    INFO(phrase);
    const auto status = judge_power(situation);
    CHECK(wants_locks(situation) == locks);
    CHECK(power_phrase(status) == phrase);
    CHECK(check_protection(status).has_value() ==
          (situation.mode != required || phrase == "stays awake"));
  }
}

TEST_CASE("a hot spell ends only after thirty seconds of known cool, and warns once") {
  struct Step {
    Duration later;
    Thermal reading;
    bool is_hot;
    bool warns = false;
  };
  using enum Thermal;
  HeatLatch latch;
  Clock::time_point clock;
  for (const auto& step : std::initializer_list<Step>{
           {1s, fair, false},
           {1s, unknown, false},
           {1s, serious, true, true},
           {1s, critical, true},
           {1s, nominal, true},
           {29s, fair, true},
           {1s, serious, true},
           {1s, nominal, true},
           {20s, unknown, true},
           {20s, nominal, true},
           {29s, nominal, true},
           {1s, fair, false},
           {1s, critical, true, true},
           {1h, unknown, true},
           {1h, serious, true},
           {1h, nominal, false},
       }) {
    latch.take(step.reading, clock += step.later);
    INFO("at second ", clock.time_since_epoch() / 1s);
    CHECK(latch.is_hot() == step.is_hot);
    CHECK(latch.owes_warning() == step.warns);
  }
}

TEST_CASE_FIXTURE(LeaseBench, "a lease outlasts its turn by the grace and the checkpoint") {
  lease.want(true);
  lease.want(false);
  pass(Lease::grace - 1ms);
  CHECK(checkpoints.empty());

  SUBCASE("the next turn comes in time") {
    lease.want(true);
    pass(1h);
    CHECK(checkpoints.empty());
    CHECK(held == 1);
  }
  SUBCASE("the checkpoint comes") {
    pass(1ms);
    CHECK(held == 1);
    checkpoints.at(0)();
    CHECK(held == 0);
  }
  SUBCASE("the checkpoint is of the turn before") {
    pass(1ms);
    lease.want(true);
    lease.want(false);
    pass(Lease::grace);
    checkpoints.at(0)();
    CHECK(held == 1);
    checkpoints.at(1)();
    CHECK(held == 0);
  }
  SUBCASE("the checkpoint hangs") {
    pass(1ms);
    pass(Lease::checkpoint_patience - 1ms);
    CHECK(held == 1);
    pass(1ms);
    CHECK(held == 0);
  }
  CHECK(acquired == 1);
}

TEST_CASE("power supplies") {
  struct Row {
    Words supplies;
    bool on_battery;
    std::optional<int> percent;
  };
  const std::string draining = "type=Battery status=Discharging ";
  const auto low = draining + "capacity=5";
  const std::string usb = "type=USB online=1 device/typec/port0/power_role=";
  const Sandbox box;
  for (const auto& row : std::initializer_list<Row>{
           {{}, false, {}},
           {{low, "type=Mains online=0"}, true, 5},
           {{low, "type=Mains online=1"}, false, 5},
           {{low, "type=USB online=2"}, false, 5},
           {{low, usb + "[sink]"}, false, 5},
           {{low, usb + "[source]"}, true, 5},
           {{low, "type=USB online=1 scope=Device"}, true, 5},
           {{"type=Battery status=Full capacity=100"}, false, 100},
           {{"type=Battery capacity=7"}, true, 7},
           {{low + " scope=Device"}, false, {}},
           {{low, "type=Battery present=0 capacity=90"}, true, 5},
           {{draining + "capacity=junk"}, true, {}},
           {{draining + "capacity=-1"}, true, {}},
           {{draining + "energy_now=9 energy_full=100"}, true, 9},
           {{draining + "energy_now=9 energy_full=0"}, true, {}},
           {{draining + "energy_now=120 energy_full=100"}, true, 100},
           {{low, "type=Battery status=Unknown capacity=80"}, true, 80},
           {{low, "type=Battery status=Unknown"}, true, {}},
           // 2 Wh of 80 and 6 Wh of 20, which is not the mean of 2% and 30%.
           {{draining + "capacity=2 energy_now=2000000 energy_full=80000000",
             "type=Battery capacity=30 charge_now=600000 charge_full=2000000 "
             "voltage_min_design=10000000"},
            true,
            8},
       }) {
    INFO(join(row.supplies, " | "));
    must(os::remove_tree(box.root / "sys"));
    for (int index = 0; const auto& supply : row.supplies)
      describe_device(box.root / "sys/class/power_supply" / std::to_string(++index), supply);
    CHECK(read_sensors(box.root / "sys") == Readings{row.on_battery, row.percent});
  }
}

TEST_CASE("trip points become levels") {
  const auto levels = [](const std::vector<Trip>& trips, std::initializer_list<int> degrees) {
    Words found;
    for (const int degree : degrees)
      found.emplace_back(name_of(judge_zone(degree * 1000L, trips)));
    return join(found, " ");
  };
  const std::string_view steps = "nominal fair fair serious serious critical";
  CHECK(levels({{"critical", 100'000}}, {81, 82, 91, 92, 96, 97}) == steps);
  CHECK(levels({{"hot", 90'000}, {"critical", 120'000}}, {74, 75, 84, 85, 89, 90}) == steps);
  CHECK(
      levels({{"active", 45'000}, {"passive", 60'000}, {"passive", 80'000}, {"critical", 105'000}},
             {69, 70, 79, 80, 101, 102}) == steps);
  CHECK(levels({{"passive", 80'000}}, {120, -274, 255}) == "serious unknown unknown");
  CHECK(levels({{"passive", 0}, {"hot", -274'000}, {"critical", 65'535'000}, {"active", 50'000}},
               {99}) == "unknown");
}

TEST_CASE("the worst readable zone counts") {
  const Sandbox box;
  const auto add = [&](const std::string& zone, const std::string& attributes) {
    describe_device(box.root / "class/thermal" / zone,
                    "trip_point_0_type=active trip_point_1_type=passive trip_point_1_temp=80000 " +
                        attributes);
    return name_of(read_sensors(box.root).thermal);
  };
  CHECK(add("thermal_zone0", "temp=") == "unknown");
  CHECK(add("thermal_zone1", "temp=40000") == "nominal");
  CHECK(add("thermal_zone2", "temp=99000 mode=disabled") == "nominal");
  CHECK(add("thermal_zone3", "temp=81000 mode=enabled") == "serious");
  CHECK(add("thermal_zone4", "temp=75000") == "serious");
}

TEST_CASE("the thresholds that thermald moves in x86_pkg_temp are no limits") {
  const Sandbox box;
  const auto level = [&](const std::string& attributes) {
    describe_device(box.root / "class/thermal/thermal_zone0", attributes);
    return name_of(read_sensors(box.root).thermal);
  };
  CHECK(level("type=acpitz temp=62000 trip_point_0_type=passive trip_point_0_temp=55000") ==
        "serious");
  CHECK(level("type=x86_pkg_temp") == "unknown");
  CHECK(level("trip_point_1_type=critical trip_point_1_temp=100000") == "nominal");
  CHECK(level("temp=98000") == "critical");
}

TEST_CASE("where a session goes, and whether logout ends it there") {
  struct Row {
    Login login;
    bool moves;
    std::string remedy;
  };
  using enum CgroupOwner;
  for (const auto& row : std::initializer_list<Row>{
           {{nobody, false, true}, false, ""},
           {{nobody, true, false}, true, ""},
           {{login, false, false}, false, ""},
           {{login, false, true}, false, "enable-linger"},
           {{login, true, false}, true, ""},
           {{login, true, true}, true, "systemctl --user"},
           {{user_manager, false, false}, true, "enable-linger"},
           {{user_manager, true, true}, true, ""},
       }) {
    CHECK(wants_own_scope(row.login) == row.moves);
    const auto warning = logout_warning(row.login);
    CHECK(warning.has_value() == !row.remedy.empty());
    CHECK(warning.value_or("") == Containing{row.remedy});
  }
  CHECK(logout_kills("ann", true, {}, {}));
  CHECK(logout_kills("ann", false, {"ann"}, {}));
  CHECK(logout_kills("root", true, {}, {"ann"}));
  CHECK_FALSE(logout_kills("ann", false, {}, {}));
  CHECK_FALSE(logout_kills("ann", true, {"bob"}, {}));
  CHECK_FALSE(logout_kills("ann", true, {"ann"}, {"ann"}));
  CHECK_FALSE(logout_kills("root", true, {}, {}));
}

} // namespace
} // namespace detach::test
