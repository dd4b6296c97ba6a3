// The reactor, with real descriptors, files, processes and time.
#include "actors/runtime/reactor.hpp"
#include "core/platform/socket.hpp"
#include "tests/platform/restricted.hpp"
#include "tests/support/sandbox.hpp"

#include <thread>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace detach::test {
namespace {

/// Counts how often its task has run.
class Calls {
public:
  explicit Calls(Reactor& reactor) : reactor_(reactor) {}

  Task task() {
    return [this] { ++count_; };
  }
  int count() const { return count_; }
  /// Whether the task has run since the last time that this was asked.
  bool came() {
    const auto deadline = after(patience);
    while (count_ == seen_ && !is_due(deadline))
      reactor_.turn(deadline);
    return std::exchange(seen_, count_) != count_ && !is_due(deadline);
  }

private:
  Reactor& reactor_;
  int count_ = 0;
  int seen_ = 0;
};

/// Returns once the tasks of all earlier events have run.
void settle(Reactor& reactor) {
  const auto pipe = must(os::make_pipe());
  Calls writable{reactor};
  const auto wait = reactor.when_ready(pipe.writer.get(), POLLOUT, writable.task());
  REQUIRE(writable.came());
}

TEST_CASE("a wait for a descriptor fires once, and replaces the one before it") {
  auto reactor = must(Reactor::open());
  const auto pipe = must(os::make_pipe());
  Calls first{reactor};
  Calls second{reactor};
  auto wait = reactor.when_ready(pipe.reader.get(), POLLIN, first.task());
  wait = reactor.when_ready(pipe.reader.get(), POLLIN, second.task());
  must(os::write_all(pipe.writer.get(), "x"));
  CHECK(second.came());
  settle(reactor);
  CHECK(first.count() == 0);
  CHECK(second.count() == 1);
}

TEST_CASE("a lasting wait fires for as long as there is input, also behind a reset") {
  auto reactor = must(Reactor::open());
  auto [ours, theirs] = must(os::socket_pair());
  Calls ready{reactor};
  auto wait = reactor.while_ready(ours.get(), POLLIN, ready.task());
  must(os::write_all(theirs.get(), "x"));
  CHECK(ready.came());
  CHECK(ready.came());
  char byte = 0;
  REQUIRE(read(ours.get(), &byte, 1) == 1);
  settle(reactor);
  CHECK(ready.count() == 2);

  // To close a socket with unread input is to reset it.
  must(os::write_all(ours.get(), "unread"));
  must(os::write_all(theirs.get(), "last words"));
  theirs = {};
  CHECK(ready.came());
  CHECK(ready.came());
  wait.reset();
  settle(reactor);
  CHECK(ready.count() == 4);
}

TEST_CASE("a wait for no event is one for a hang-up, not for input or its end") {
  auto reactor = must(Reactor::open());
  auto [ours, theirs] = must(os::socket_pair());
  const auto copy = os::duplicate(ours.get());
  Calls hung_up{reactor};
  Calls input_ended{reactor};
  const auto first = reactor.when_ready(ours.get(), 0, hung_up.task());
  const auto second = reactor.when_ready(copy.get(), os::peer_stopped_sending, input_ended.task());
  must(os::write_all(theirs.get(), "x"));
  settle(reactor);
  CHECK(input_ended.count() == 0);
  shutdown(theirs.get(), SHUT_WR);
  CHECK(input_ended.came());
  CHECK(hung_up.count() == 0);
  theirs = {};
  CHECK(hung_up.came());
}

TEST_CASE("a wait may be dropped, its descriptor closed at once, and the number used again") {
  auto reactor = must(Reactor::open());
  Calls cancelled{reactor};
  for (int round = 0; round < 500; ++round) {
    auto idle = must(os::make_pipe());
    // The copy keeps the pipe open, as when a connection is handed to a holder.
    const auto copy = os::duplicate(idle.reader.get());
    auto wait = reactor.when_ready(idle.reader.get(), POLLIN, cancelled.task());
    if (round % 2 == 0)
      settle(reactor);
    wait.reset();
    idle.reader = {};
    must(os::write_all(idle.writer.get(), "x"));

    const auto busy = must(os::make_pipe());
    Calls fired{reactor};
    wait = reactor.when_ready(busy.reader.get(), POLLIN, fired.task());
    settle(reactor);
    REQUIRE(fired.count() == 0);
    must(os::write_all(busy.writer.get(), "x"));
    REQUIRE(fired.came());
  }
  CHECK(cancelled.count() == 0);
}

TEST_CASE("a timer is never early, and one that is dropped never rings") {
  auto reactor = must(Reactor::open());
  Calls dropped{reactor};
  for (const auto delay : {0ms, 1ms, 2ms, 3ms, 10ms}) {
    Calls rang{reactor};
    const auto start = Clock::now();
    reactor.after(delay, dropped.task()).reset();
    const auto timer = reactor.after(delay, rang.task());
    // Turns that do not wait give it every chance to ring too soon.
    while (rang.count() == 0 && Clock::now() < start + delay)
      reactor.turn(Clock::now());
    CHECK(rang.came());
    CHECK(Clock::now() >= start + delay);
  }
  CHECK(dropped.count() == 0);
}

TEST_CASE("a turn that runs a timer does not go on to sleep") {
  auto reactor = must(Reactor::open());
  settle(reactor);
  Calls rang{reactor};
  const auto timer = reactor.after(0ms, rang.task());
  CHECK(rang.came());
}

TEST_CASE("another thread may end a turn") {
  auto reactor = must(Reactor::open());
  settle(reactor);
  const auto deadline = after(patience);
  const std::jthread waker{[&] { reactor.wake(); }};
  reactor.turn(deadline);
  CHECK_FALSE(is_due(deadline));
}

TEST_CASE("a file is followed from before its folder exists until that is moved away, and back") {
  const Sandbox box;
  auto reactor = must(Reactor::open());
  const auto file = box.root / "a/b/file";
  Calls changes{reactor};
  const auto watch = reactor.when_changed(file, changes.task());
  write_file(box.root / "other", "x");
  settle(reactor);
  CHECK(changes.count() == 0);
  must(os::make_folders(file.parent_path()));
  CHECK(changes.came());

  Calls any{reactor};
  const auto folder = reactor.when_changed(box.root / "a/b/", any.task());
  const int before = changes.count();
  write_file(box.root / "a/b/other", "x");
  CHECK(any.came());
  settle(reactor);
  CHECK(changes.count() == before);
  for (const auto* change :
       {"echo >a/b/file", "echo >>a/b/file", "rm a/b/file", "mv a/b a/c", "mv a/c a/b",
        "echo >a/b/file", "rm -r a", "mkdir -p a/b", "echo >a/b/file"}) {
    INFO(change);
    const int earlier = changes.count();
    box.run({"env", "-C", box.root, "sh", "-c", change});
    settle(reactor);
    CHECK(changes.count() > earlier);
  }
}

TEST_CASE("a change is not lost among more than the kernel queues") {
  const Sandbox box;
  auto reactor = must(Reactor::open());
  Calls changes{reactor};
  const auto watch = reactor.when_changed(box.root / "file", changes.task());
  const auto queued = parse_number<int>(trim(contents("/proc/sys/fs/inotify/max_queued_events")));
  CHECK(queued.has_value());
  // Two files in turn, since the kernel merges an event with an equal one before it.
  const std::array noise{must(os::open_file(box.root / "one", O_WRONLY | O_CREAT)),
                         must(os::open_file(box.root / "two", O_WRONLY | O_CREAT))};
  for (int count = 0; count <= queued; ++count)
    must(os::write_all(noise.at(count % 2).get(), "x"));
  write_file(box.root / "file", "x");
  CHECK(changes.came());
}

TEST_CASE("a process's end is reported when it comes, and at once if it is past") {
  with_and_without_pidfds([] {
    auto reactor = must(Reactor::open());
    Sleeper child;
    Calls ended{reactor};
    auto wait = reactor.when_ended(child.id, ended.task());
    settle(reactor);
    CHECK(ended.count() == 0);
    child.end();
    CHECK(ended.came());
    wait = reactor.when_ended(child.id, ended.task());
    CHECK(ended.came());
    CHECK(ended.count() == 2);
  });
}

TEST_CASE("running out of descriptors neither ends a process nor hides its end") {
  auto reactor = must(Reactor::open());
  const auto pipe = must(os::make_pipe());
  Sleeper child;
  Calls ended{reactor};
  Calls writable{reactor};
  const NoDescriptors none;
  const auto wait = reactor.when_ended(child.id, ended.task());
  const auto later = reactor.when_ready(pipe.writer.get(), POLLOUT, writable.task());
  REQUIRE(writable.came());
  CHECK(ended.count() == 0);
  child.end();
  CHECK(ended.came());
}

} // namespace
} // namespace detach::test
