#include "actors/checkpoints/checkpoint_loop.hpp"
#include "tests/support/values.hpp"

namespace detach::test {
namespace {

TEST_CASE("a checkpoint that fails is tried again after a pause, not at once") {
  std::deque<Task> mailbox;
  std::vector<Duration> timers;
  const auto post = [&](Task task) { mailbox.push_back(std::move(task)); };
  auto reactor = must(Reactor::open());
  Scope scope{reactor,
              {post,
               [&](Duration delay, const Task&) {
                 timers.push_back(delay);
                 return Subscription{};
               },
               [&](const WorkOrder&, Task task) { post(std::move(task)); }}};
  int failures = 0;
  CheckpointLoop loop{scope, {}, "/nonexistent", {}, [&](const CheckpointReport& report) {
                        failures += report.error ? 1 : 0;
                      }};

  loop.follow({});
  for (; !mailbox.empty() && failures < 3; mailbox.pop_front())
    mailbox.front()();
  CHECK(failures == 1);
  REQUIRE(timers.size() == 1);
  CHECK(timers.front() > 1s);
}

} // namespace
} // namespace detach::test
