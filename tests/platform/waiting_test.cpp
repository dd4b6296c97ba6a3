// Waiting for descriptors and paths, which the POSIX build does with select and a `PathWatcher`.
#include "core/platform/path_watcher.hpp"
#include "core/platform/poll_set.hpp"
#include "core/platform/restrictions.hpp"
#include "core/platform/socket.hpp"
#include "tests/support/sandbox.hpp"

#include <set>
#include <thread>

#include <fcntl.h>
#include <sys/select.h>

namespace detach::test {
namespace {

std::set<os::PathWatcher::Id> changes_of(os::PathWatcher& watcher) {
  std::set<os::PathWatcher::Id> ids;
  while (os::wait_for(watcher.fd(), POLLIN, after(0ms)))
    for (const auto id : watcher.take())
      ids.insert(id);
  return ids;
}

using Ids = std::set<os::PathWatcher::Id>;

TEST_CASE("a hang-up is seen behind input that nobody reads") {
  auto pair = must(os::socket_pair());
  const int ours = pair.first.get();
  must(os::write_all(pair.second.get(), "unread"));
  CHECK_FALSE(os::wait_for(ours, 0, after(20ms)));
  const std::jthread closer{[&] { pair.second = {}; }};
  os::PollSet poll;
  poll.watch(ours, POLLHUP);
  poll.wake_at(after(patience));
  poll.wait();
  CHECK(poll.hung_up(ours));
}

TEST_CASE("a descriptor past FD_SETSIZE is waited for") {
  os::lift_restrictions();
  const auto pipe = must(os::make_pipe());
  const os::Fd high{fcntl(pipe.reader.get(), F_DUPFD_CLOEXEC, FD_SETSIZE + 70)};
  REQUIRE(high);
  CHECK_FALSE(os::wait_for(high.get(), POLLIN, after(0ms)));
  must(os::write_all(pipe.writer.get(), "x"));
  CHECK(os::wait_for(high.get(), POLLIN, after(patience)));
}

TEST_CASE("a path is followed through a folder that is removed and made again") {
  const Sandbox box;
  auto watcher = must(os::PathWatcher::open());
  const auto file = box.root / "a/b/file";
  watcher.add(1, file);
  watcher.add(2, file);
  watcher.add(3, box.root / "a/b/other");
  for (int round = 0; round < 3; ++round) {
    write_file(file, "x");
    CHECK(changes_of(watcher) == Ids{1, 2, 3});
    must(os::write_all(must(os::open_file(file, O_WRONLY | O_APPEND)).get(), "y"));
    CHECK(changes_of(watcher) == Ids{1, 2});
    must(os::remove_tree(box.root / "a"));
    CHECK(changes_of(watcher) == Ids{1, 2, 3});
  }
  write_file(file, "x");
  changes_of(watcher);
  watcher.remove(1);
  write_file(file, "z");
  CHECK(changes_of(watcher) == Ids{2});
}

TEST_CASE("a watch on a folder sees writes to a file that came after many others") {
  const Sandbox box;
  const auto folder = box.root / "day/";
  for (std::size_t count = 0; count < 2 * os::PathWatcher::most_files; ++count)
    write_file(folder / std::to_string(count), "old");
  const auto oldest = os::change_stamp(folder);
  auto watcher = must(os::PathWatcher::open());
  watcher.add(1, folder);
  REQUIRE(eventually([&] {
    must(os::replace_file(folder / "new", ""));
    return os::change_stamp(folder / "new") > oldest + Duration{20ms} / 1ns;
  }));
  CHECK(changes_of(watcher) == Ids{1});
  must(os::write_all(must(os::open_file(folder / "new", O_WRONLY)).get(), "line"));
  CHECK(changes_of(watcher) == Ids{1});
}

} // namespace
} // namespace detach::test
