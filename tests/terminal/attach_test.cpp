#include "tests/support/terminal.hpp"

namespace detach::test {

TEST_CASE("a session outlives its terminal") {
  Sandbox box;
  Terminal first{box, {"detach", "open", "-n", "job", "--", "sh", "-c", "echo ready; cat"}};
  REQUIRE(first.shows("ready"));
  const int program = box.program_pid("job");
  first.hang_up();
  first.wait();
  CHECK(box.reaches("job", "clients", "0"));
  box.ok({"run", "job", "while away"});

  Terminal second{box, {"detach", "attach", "job"}};
  CHECK(second.shows("ready\nwhile away\nwhile away\n"));
  CHECK(second.mode(25));
  second.type(detach_key);
  CHECK(second.wait() == 0);
  CHECK(second.has_original_settings());
  CHECK(is_running(program));
  CHECK(box.daemon_pid() != 0);
}

} // namespace detach::test
