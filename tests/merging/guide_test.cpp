// docs/guide.md, with its commands read from the page and run by a shell.
#include "tests/merging/task_project.hpp"

#include <algorithm>

namespace detach::test {
namespace {

class Guide : public TaskSandbox {
public:
  /// Runs the next block of commands, and gives all that they print.
  std::string next_block() {
    const auto start = page_.find(opening, read_until_);
    REQUIRE(start != std::string::npos);
    read_until_ = page_.find("```", start + opening.size());
    auto script = page_.substr(start + opening.size(), read_until_ - start - opening.size());
    // The mock agent has to be told to ask.
    if (const auto prompt = script.find(asking); prompt != std::string::npos)
      script.insert(prompt + asking.size(), " @permission");
    const auto outcome = box.run({"sh", "-ec", "exec 2>&1\n" + script});
    REQUIRE_MESSAGE(outcome.status == 0, script, outcome.out);
    return outcome.out;
  }

  bool is_finished() const { return page_.find(opening, read_until_) == std::string::npos; }

  /// The mock agent writes no files.
  void write_work(const std::string& name) const {
    write_file(Path{box.record(name).text("project_dir")} / (name + ".txt"), name + " is done\n");
  }

private:
  static constexpr std::string_view opening = "```sh\n";
  static constexpr std::string_view asking = "Update the dependencies";

  std::string page_ = contents(Path{DETACH_SOURCE_DIR} / "docs/guide.md");
  std::size_t read_until_ = 0;
};

TEST_CASE_FIXTURE(Guide, "the guide's commands lead from three tasks to two merges") {
  box.install("make", "#!/bin/sh\ntest -e login.txt && echo \"$1\" >> \"$HOME/made\"\n");
  CHECK(next_block() == Containing{"search"});
  for (const auto* name : {"login", "search", "deps"})
    write_work(name);

  CHECK(next_block() == Containing{"Power"});
  REQUIRE(eventually([&] { return box.prompts().size() == 6; }));
  const auto prompts = box.prompts();
  CHECK(std::ranges::find(prompts, "Remove what the fix made unused") <
        std::ranges::find(prompts, "Check that search works for a user who is logged out"));
  REQUIRE(box.reaches("deps", "attention", "question"));
  for (const auto* name : {"login", "search"})
    REQUIRE(box.reaches(name, "attention", "answer"));

  const auto morning = next_block();
  CHECK(morning == Containing{"1 waiting, 2 finished"});
  CHECK(morning.ends_with("\nACK Remove what the fix made unused\n"));

  CHECK(next_block() == Containing{"touch file"});
  REQUIRE(box.logged("chose").size() == 1);
  CHECK(box.logged("chose")[0].text("label") == "Yes");

  const auto merged = next_block();
  CHECK(merged == Containing{"+login is done"});
  CHECK(merged == Containing{" worktree add "});
  CHECK(is_finished());
  CHECK(contents(box.home / "made") == "test\ntest\n");
  CHECK(project.git({"ls-files"}) == ".gitignore\ndeps.txt\nlogin.txt\nmenu.txt\nprices.txt");
  CHECK(project.worktrees() == 1);
}

} // namespace
} // namespace detach::test
