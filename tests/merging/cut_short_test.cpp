// A merge or discard that is killed at any step loses no work, and the next one finishes it.
#include "tests/merging/task_project.hpp"
#include "tests/support/pause.hpp"
#include "tests/support/terminal.hpp"

namespace detach::test {
namespace {

void kill_at(const Sandbox& box, const std::string& step, const Words& arguments) {
  const Pause pause{box, step};
  auto job = box.start(arguments);
  REQUIRE(pause.is_reached());
  send_signal(job.pid(), SIGKILL);
  job.wait();
}

TEST_CASE_FIXTURE(TaskSandbox, "a merge that is killed is finished by the next") {
  for (const std::string step : {"merge-check", "merge-committed", "merge-ready", "merge-landed",
                                 "task-stopped", "worktree-moved", "branch-removed"}) {
    CAPTURE(step);
    const auto folder = project.start(step);
    write_file(folder / step, "work\n");
    project.commit_on_main("prices.txt", step);
    kill_at(box, step, {"merge", step, "--check", "true"});
    CHECK((contents(folder / step) == "work\n" || contents(box.project / step) == "work\n"));
    CHECK(project.git({"status", "--porcelain"}) == "");

    box.ok({"merge", step});
    CHECK(project.git({"show", "main:" + step}) == "work");
    CHECK(project.git({"ls-files"}) == Containing{"menu.txt"});
    CHECK(project.worktrees() == 1);
    CHECK(!project.has_branch(step));
    for (const auto& entry : os::list_folder(box.home))
      CHECK(!entry.filename().native().starts_with("detach-"));
  }
}

TEST_CASE_FIXTURE(
    TaskSandbox,
    "a merge whose git is killed after the files and before the branch is finished by the next") {
  const auto folder = project.start("fix");
  write_file(folder / "new.txt", "new\n");
  write_file(folder / "menu.txt", "tofu\n");
  project.hook("reference-transaction", "! grep -q ' refs/heads/main$' || kill -KILL $PPID");
  box.refused({"merge", "fix"});
  REQUIRE(project.git({"status", "--porcelain"}) == "M  menu.txt\nA  new.txt");
  project.hook("reference-transaction", "");
  box.run({"find", ".git", "-name", "*.lock", "-delete"});

  write_file(box.project / "new.txt", "mine\n");
  CHECK(box.refused({"merge", "fix"}) == Containing{"new.txt"});
  write_file(box.project / "new.txt", "new\n");
  box.ok({"merge", "fix"});
  CHECK(project.git({"show", "main:new.txt"}) == "new");
  CHECK(project.git({"status", "--porcelain"}) == "");
}

TEST_CASE_FIXTURE(TaskSandbox, "a discard that is killed is finished by the next") {
  for (const std::string step :
       {"task-stopped", "discard-saved", "worktree-moved", "branch-removed"}) {
    CAPTURE(step);
    write_file(project.start(step) / "new.txt", step);
    kill_at(box, step, {"discard", "-f", step});
    const auto ref = Json{box.ok({"discard", "-f", "--json", step})}.text("ref");
    CHECK(project.git({"show", ref + ":new.txt"}) == step);
    CHECK(project.worktrees() == 1);
    CHECK(!project.has_branch(step));
  }
}

TEST_CASE_FIXTURE(
    TaskSandbox,
    "the conversation goes on in the checkout even if the supervisor never heard of the merge") {
  write_file(project.start("fix") / "new.txt", "new\n");
  project.end_a_turn("fix");
  kill_at(box, "branch-removed", {"merge", "fix"});
  box.folder = box.root;
  box.ok({"resume", "-d", "fix"});
  CHECK(box.launch(2).text("cwd") == box.project.native());
  CHECK(box.record("fix")["base"].is_null());
}

TEST_CASE_FIXTURE(TaskSandbox, "what the user commits or edits during a merge is kept") {
  write_file(project.start("fix") / "menu.txt", "tofu\n");
  for (const bool commits : {true, false}) {
    Pause pause{box, "merge-ready"};
    auto merge = box.start({"merge", "fix"});
    REQUIRE(pause.is_reached());
    const auto file = box.project / (commits ? "prices.txt" : "menu.txt");
    commits ? project.commit_on_main("prices.txt", "mine\n") : write_file(file, "mine\n");
    pause.release();
    CHECK(merge.wait().err == Containing{commits ? "main has changed meanwhile" : "menu.txt"});
    CHECK(contents(file) == "mine\n");
    CHECK(project.git({"show", "fix:menu.txt"}) == "tofu");
  }
}

TEST_CASE_FIXTURE(TaskSandbox, "Ctrl-C ends the check, and merges nothing") {
  write_file(project.start("fix") / "new.txt", "new\n");
  const auto begun = box.root / "begun";
  Terminal terminal{
      box, {"detach", "merge", "fix", "--check", "touch " + begun.native() + "; exec sleep 600"}};
  REQUIRE(eventually([&] { return os::exists(begun); }));
  terminal.type("\x03");
  CHECK(terminal.wait() == 128 + SIGINT);
  CHECK(project.worktrees() == 2);
  CHECK(!os::exists(box.project / "new.txt"));
}

} // namespace
} // namespace detach::test
