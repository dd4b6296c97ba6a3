// The restart policy, on CAF's test coordinator: no message or timer runs until the test says so.
#include "actors/messages.hpp"
#include "actors/runtime/supervised.hpp"
#include "tests/support/values.hpp"

#include <caf/actor_system_config.hpp>
#include <caf/scheduler/test_coordinator.hpp>

#include <list>

namespace detach::test {
namespace {

using PlainActor = Interface<>::Handle;

/// Does nothing but run the tasks that it is sent.
struct Plain : Actor<Interface<>> {
  static constexpr std::string_view kind = "plain";
  using Actor::Actor;
};

/// What a parent has done about one child.
struct Ledger {
  PlainActor child;
  int starts = 0;
  int give_ups = 0;
  Supervised<PlainActor>* supervised = nullptr;
};

class Parent : public Plain {
public:
  Parent(Origin origin, std::array<Ledger, 2>* ledgers) : Plain(origin) {
    for (auto& ledger : *ledgers) {
      const auto spawn = [this, &ledger] {
        ++ledger.starts;
        return ledger.child = spawn_actor<Plain>(runtime_);
      };
      const auto on_failure = [&ledger](bool is_last) { ledger.give_ups += is_last ? 1 : 0; };
      ledger.supervised = &children_.emplace_back(
          *this, Supervised<PlainActor>::Plan{"a child", spawn, on_failure});
      ledger.supervised->start();
    }
  }

private:
  std::list<Supervised<PlainActor>> children_;
};

/// Keeps each request unanswered.
struct Silent : Actor<msg::Probe> {
  static constexpr std::string_view kind = "silent";
  using Actor::Actor;

  Result<> handle(msg::Examine, const Reply<>& reply) {
    kept.push_back(reply);
    return {};
  }

  std::vector<Reply<>> kept;
};

struct Asker : Plain {
  Asker(Origin origin, const ProbeActor& other, std::vector<Result<>>* outcomes) : Plain(origin) {
    request(other, msg::Examine{}, 1min,
            [outcomes](const Result<>& outcome) { outcomes->push_back(outcome); });
  }
};

struct TestConfig : caf::actor_system_config {
  TestConfig() { set("scheduler.policy", caf::atom("testing")); }
};

struct Tree {
  Tree() {
    pass(1h);
    parent = spawn_actor<Parent>(runtime, &ledgers);
    scheduler.run();
  }

  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;

  ~Tree() {
    caf::anon_send_exit(parent, caf::exit_reason::user_shutdown);
    pass(1h);
  }

  void pass(Duration time) {
    scheduler.advance_time(time);
    for (auto& [due, task] : timers)
      if (task && due <= scheduler.clock().now())
        std::exchange(task, {})();
    scheduler.run();
  }

  void run_in(const PlainActor& actor, Task task) {
    caf::anon_send(actor, msg::RunTask{std::move(task)});
    scheduler.run();
  }

  bool is_alive(const PlainActor& actor) {
    bool ran = false;
    run_in(actor, [&] { ran = true; });
    return ran;
  }

  void crash() {
    run_in(faulty.child, [] { throw std::runtime_error{"a bug"}; });
  }

  /// Crashes the child, and gives how long it then stays down, up to a second.
  std::int64_t downtime() {
    crash();
    std::int64_t milliseconds = 0;
    for (const int before = faulty.starts; faulty.starts == before && milliseconds < 1000;
         ++milliseconds)
      pass(1ms);
    return milliseconds;
  }

  Reactor reactor = must(Reactor::open());
  std::list<std::pair<Clock::time_point, Task>> timers;
  const std::function<Subscription(Duration, Task)> start_timer = [this](Duration delay,
                                                                         Task task) {
    const auto timer =
        timers.emplace(timers.end(), scheduler.clock().now() + delay, std::move(task));
    return on_drop([this, timer] { timers.erase(timer); });
  };
  TestConfig config;
  caf::actor_system system{config};
  caf::scheduler::test_coordinator& scheduler =
      dynamic_cast<caf::scheduler::test_coordinator&>(system.scheduler());
  Workers workers;
  AddressBook addresses;
  Paths paths;
  Runtime runtime{system, reactor, start_timer, workers, addresses, paths};
  std::array<Ledger, 2> ledgers;
  Ledger& faulty = ledgers[0];
  Ledger& sibling = ledgers[1];
  PlainActor parent;
};

TEST_CASE_FIXTURE(Tree, "only the child that failed restarts, ever later, until it is given up") {
  for (const int pause : {50, 100, 200, 400, 800}) {
    CHECK(downtime() == pause);
    CHECK(is_alive(faulty.child));
  }
  CHECK(faulty.give_ups == 0);
  crash();
  CHECK(faulty.give_ups == 1);
  CHECK_FALSE(scheduler.has_pending_timeout());
  CHECK(timers.empty());
  CHECK_FALSE(is_alive(faulty.child));
  CHECK(sibling.starts == 1);
  CHECK(is_alive(sibling.child));

  run_in(parent, [&] { faulty.supervised->start(); });
  CHECK(is_alive(faulty.child));
}

TEST_CASE_FIXTURE(Tree, "a minute without a failure forgives the earlier ones") {
  CHECK(downtime() == 50);
  pass(59s);
  CHECK(downtime() == 100);
  pass(61s);
  CHECK(downtime() == 50);
}

TEST_CASE_FIXTURE(Tree, "a child that was stopped stays stopped, even if it was due to restart") {
  crash();
  run_in(parent, [&] {
    faulty.supervised->stop();
    sibling.supervised->stop();
  });
  pass(1h);
  CHECK(faulty.starts + sibling.starts == 2);
  CHECK_FALSE(is_alive(sibling.child));
}

TEST_CASE_FIXTURE(Tree, "children end with their parent") {
  run_in(parent, [] { throw std::runtime_error{"a bug"}; });
  CHECK_FALSE(is_alive(faulty.child));
  CHECK_FALSE(is_alive(sibling.child));
}

TEST_CASE_FIXTURE(Tree, "a request that will never be answered fails, once") {
  std::vector<Result<>> outcomes;
  const auto silent = spawn_actor<Silent>(runtime);
  const auto asker = spawn_actor<Asker>(runtime, silent, &outcomes);
  pass(0ms);
  REQUIRE(outcomes.empty());
  auto expected = Code::disconnected;
  SUBCASE("at once if its receiver fails") {
    run_in(caf::actor_cast<PlainActor>(silent), [] { throw std::runtime_error{"a bug"}; });
  }
  SUBCASE("else at its timeout") {
    pass(61s);
    expected = Code::timed_out;
  }
  REQUIRE(outcomes.size() == 1);
  CHECK(outcomes.front().error().code == expected);
  caf::anon_send_exit(silent, caf::exit_reason::user_shutdown);
  pass(1h);
  CHECK(outcomes.size() == 1);
  caf::anon_send_exit(asker, caf::exit_reason::user_shutdown);
  pass(0ms);
}

} // namespace
} // namespace detach::test
