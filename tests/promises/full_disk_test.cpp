// A write that failed for want of room is made once there is some.
#include "core/store/manifest.hpp"
#include "tests/keeping/power_cut.hpp"
#include "tests/merging/task_project.hpp"
#include "tests/support/pause.hpp"

#include <fcntl.h>
#include <sys/mount.h>

namespace detach::test {
namespace {

/// Its state is on a disk of its own.
struct SmallDisk : AgentSandbox {
  SmallDisk() {
    must(os::make_folders(disk));
    REQUIRE(mount("small", disk.c_str(), "tmpfs", 0, "size=8m") == 0);
    environment.set("DETACH_STATE_ROOT", (disk / "state").native());
  }
  SmallDisk(const SmallDisk&) = delete;
  SmallDisk& operator=(const SmallDisk&) = delete;
  ~SmallDisk() { umount2(disk.c_str(), MNT_DETACH); }

  void fill() const {
    const auto file = must(os::open_file(disk / "filler", O_WRONLY | O_CREAT | O_APPEND));
    while (os::write_all(file.get(), std::string(4096, 'x')))
      ;
  }

  void free() const { must(os::remove_tree(disk / "filler")); }

  /// Whether a committed checkpoint of that conversation came to hold `text`.
  static bool saves(const Path& session, const std::string& id, std::string_view text) {
    return eventually([&] {
      const auto kept = checkpoint_folder(session, id);
      const auto manifest = load_manifest(kept).value_or(Manifest{});
      return std::ranges::any_of(manifest.transcripts, [&](const auto& copy) {
        return contents(kept / copy.piece.name).substr(0, copy.piece.length).contains(text);
      });
    });
  }

  const Path disk = root / "disk";
};

TEST_CASE("a task that is merged on a full disk no longer shows a worktree") {
  const SmallDisk box;
  const TaskProject project{box};
  write_file(project.start("job") / "new.txt", "new\n");
  project.end_a_turn("job");
  Pause removal{box, "branch-removed"};
  auto merging = box.start({"merge", "job"});
  REQUIRE(removal.is_reached());
  box.fill();
  removal.release();
  CHECK(merging.wait().err == Containing{"No space left"});
  CHECK(contents(box.project / "new.txt") == "new\n");
  CHECK(box.record("job")["base"].is_null());
}

TEST_CASE("a change of conversation on a full disk is saved once there is room, unasked") {
  for (const auto& agent : both_agents) {
    const SmallDisk box;
    const auto session = box.paths().sessions(ProviderName{agent}) / ("detach-" + agent + "-job");
    box.start_agent(agent, "job");
    take_turn(box, "job", "one");
    const auto first = box.conversation("job");
    box.fill();
    box.ok({"ask", "job", "two @pad=8"});
    const auto second = box.slash("job", "/new");
    box.ok({"ask", "job", "three"});
    CHECK(box.refused({"park", "job"}) == Containing{"No space left"});

    box.free();
    CHECK(SmallDisk::saves(session, first, "ACK two"));
    CHECK(SmallDisk::saves(session, second, "ACK three"));
    CHECK(eventually([&] { return contents(session / "meta.json").contains(second); }));
    cut_power();
    box.ok({"restore"});
    CHECK(strings_in(box.launch(2)["earlier_prompts"]) == Words{"three"});
  }
}

TEST_CASE("a queue types nothing that it cannot write down, and goes on once there is room") {
  const SmallDisk box;
  const auto gate = box.root / "gate";
  const auto first = "one @until=" + gate.native();
  box.start_agent("codex", "job");
  box.ok({"queue", "job", first});
  box.ok({"queue", "job", "two"});
  REQUIRE(box.reaches("job", "queued", "1"));
  box.fill();
  CHECK(box.refused({"queue", "job", "three"}) == Containing{"No space left"});
  write_file(gate, "");
  box.await_state("job", "idle");
  CHECK(eventually([&] { return box.ok({"queue", "job"}).contains("No space left"); }));
  CHECK(box.prompts() == Words{first});
  box.free();
  CHECK(box.reaches("job", "attention", "answer"));
  CHECK(box.prompts() == Words{first, "two"});
}

TEST_CASE(
    "the last checkpoint of a session that was stopped on a full disk is made once there is room") {
  const SmallDisk box;
  box.start_agent("claude", "job");
  take_turn(box, "job", "one");
  const auto id = box.conversation("job");
  box.fill();
  box.ok({"ask", "job", "two @pad=8"});
  box.ok({"stop", "job"});
  SUBCASE("by the same supervisor") {}
  SUBCASE("or by the next") {
    kill_process(box.daemon_pid());
    box.ok({"list"});
  }
  box.free();
  CHECK(SmallDisk::saves(box.paths().sessions(ProviderName{"claude"}) / "detach-claude-job", id,
                         "ACK two"));
}

TEST_CASE("search and show work on a full disk") {
  const SmallDisk box;
  box.start_agent("claude", "job");
  take_turn(box, "job", "the retry bug");
  box.fill();
  const auto found = box.detach({"search", "bug", "retry"});
  CHECK(found.out == Containing{box.conversation("job")});
  CHECK(found.err == Containing{"without an index"});
  CHECK(box.ok({"search", "bug", "missing"}).empty());
  CHECK(box.ok({"show", "job"}) == Containing{"ACK the retry bug"});
}

} // namespace
} // namespace detach::test
