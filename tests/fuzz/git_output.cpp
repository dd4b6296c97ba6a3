// What git prints. The user's `git` may be any release, or a wrapper with words of its own.
#include "core/git/discarded.hpp"
#include "core/git/included_files.hpp"
#include "core/git/merge_obstacles.hpp"
#include "core/git/removal.hpp"
#include "core/git/repository.hpp"
#include "core/git/setup_command.hpp"
#include "core/git/submodules.hpp"
#include "core/git/work_diff.hpp"
#include "tests/fuzz/scratch.hpp"
#include "tests/fuzz/targets.hpp"

namespace detach::fuzz {
namespace {

using OutputReader = void (*)(const TaskCheckout&);

constexpr auto output_readers = std::to_array<OutputReader>({
    [](const TaskCheckout& task) {
      if (const auto repository = read_repository(task.git))
        expect(!repository->worktrees.empty());
    },
    [](const TaskCheckout& task) {
      auto gone = task;
      gone.has_folder = false;
      if (const auto diff = WorkDiff::of(gone))
        best_effort(diff->measure());
      saved_before_crash(gone);
    },
    [](const TaskCheckout& task) { best_effort(merge_trees(task.git, "a", "b")); },
    [](const TaskCheckout& task) { best_effort(files_in_the_way(task.git, "a", "b")); },
    [](const TaskCheckout& task) { best_effort(ignored_files(task)); },
    [](const TaskCheckout& task) { best_effort(find_setup_command(task.git)); },
    [](const TaskCheckout& task) { best_effort(find_nested_work(task)); },
    [](const TaskCheckout& task) { fill_submodules(task.git, task.folder); },
    [](const TaskCheckout& task) { copy_included_files(task.git, task.git); },
});

} // namespace

/// The first byte chooses the reader, and every git command prints the rest.
void git_output(std::string_view input) {
  if (input.empty())
    return;
  const Scratch scratch;
  scratch.write("output", input.substr(1));
  scratch.write(".gitmodules", "");
  scratch.write(".worktreeinclude", "*");
  permissions(scratch.write("git", "#!/bin/sh\nexec /bin/cat \"$PATH/output\"\n"),
              std::filesystem::perms::owner_all);
  const auto git = Git::in(scratch.path, Environment{{"PATH=" + scratch.path.native()}}).value();
  TaskCheckout task{git, git, scratch.path, scratch.path, "task"};
  task.origin.made_folder = true;
  output_readers[static_cast<unsigned char>(input[0]) % output_readers.size()](task);
}

} // namespace detach::fuzz
