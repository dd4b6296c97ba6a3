// The restart policy, on CAF's test coordinator: no message or timer runs until the test says so.
#include "actors/runtime/actor.hpp"
#include "actors/supervisor/registry.hpp"
#include "tests/support/values.hpp"

#include <caf/actor_system_config.hpp>
#include <caf/scheduler/test_coordinator.hpp>

#include <list>

namespace detach::test {
namespace {

using PlainActor = ActorFor<>;

/// Does nothing but run the tasks that it is sent.
struct Child {
  Child(Runtime runtime, PlainActor::pointer self) : scope(make_scope(runtime, self)) {}
  static PlainActor::behavior_type behavior() { return {resume}; }

  Scope scope;
};

/// What a parent has done about one child.
struct Ledger {
  PlainActor child;
  int starts = 0;
  int give_ups = 0;
  Supervised* supervised = nullptr;
};

class Parent {
public:
  Parent(Runtime runtime, PlainActor::pointer self, std::array<Ledger, 2>* ledgers)
      : scope_(make_scope(runtime, self)) {
    for (auto& ledger : *ledgers) {
      const auto spawn = [&ledger, runtime] {
        ++ledger.starts;
        return untyped(ledger.child = spawn_actor<PlainActor, Child>(runtime));
      };
      ledger.supervised = &children_.emplace_back(
          self, scope_, Supervised::Ports{"a child", spawn, [&ledger] { ++ledger.give_ups; }});
      ledger.supervised->start();
    }
    self->set_down_handler([this](const caf::down_msg& down) {
      for (auto& child : children_)
        child.handle(down);
    });
  }

  static PlainActor::behavior_type behavior() { return {resume}; }

private:
  Scope scope_;
  std::list<Supervised> children_;
};

struct TestConfig : caf::actor_system_config {
  TestConfig() { set("scheduler.policy", caf::atom("testing")); }
};

struct Tree {
  Tree() {
    pass(1h);
    parent = spawn_actor<PlainActor, Parent>({system, *reactor}, &ledgers);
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
    scheduler.run();
  }

  void run_in(const PlainActor& actor, Task task) {
    caf::anon_send(actor, msg::Resume{std::move(task)});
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

  std::unique_ptr<Reactor> reactor = must(Reactor::start());
  TestConfig config;
  caf::actor_system system{config};
  caf::scheduler::test_coordinator& scheduler =
      dynamic_cast<caf::scheduler::test_coordinator&>(system.scheduler());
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

TEST_CASE("a session that is given up is announced as degraded, and no other") {
  const auto reactor = must(Reactor::start());
  const auto at_once = [](const Task& task) { task(); };
  Scope scope{*reactor, {at_once, [](Duration, const Task& task) { task(); }, at_once}};
  Registry registry{scope,
                    {"/nonexistent", "/nonexistent"},
                    {.freshen = [](const auto&) {},
                     .reconfigure = [](const auto&) {},
                     .govern = [](const auto&) {}}};
  registry.begin();
  for (const auto* name : {"faulty", "sibling"})
    registry.update({{.session_name = name},
                     {.session_name = name, .health_reason = "healthy", .state = State::idle}});

  Words events;
  const auto take = [&](const std::string& line, bool) { events.push_back(line); };
  registry.handle({"events", "{}", {.write = take, .is_abandoned = [] { return false; }}});
  events.clear();
  registry.degrade("faulty");
  REQUIRE(events.size() == 1);
  const Json event{events.front()};
  CHECK(event["item"]["session_name"].text() == "faulty");
  CHECK(event["item"]["health_reason"].text() == "degraded");
  CHECK(event["item"]["state"].text() == "unknown");
  registry.close();
}

} // namespace
} // namespace detach::test
