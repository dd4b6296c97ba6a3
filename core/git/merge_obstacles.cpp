#include "core/git/merge_obstacles.hpp"

#include "core/session/work.hpp"

#include <algorithm>

namespace detach {
namespace {

constexpr int git_usage_status = 129;

/// Sorted.
Result<Words> differing_paths(const Git& git, const std::string& from, const std::string& to,
                              const Words& filters = {}) {
  Words arguments{"diff-tree", "-r", "-z", "--name-only", "--ignore-submodules"};
  arguments.insert(arguments.end(), filters.begin(), filters.end());
  arguments.insert(arguments.end(), {from, to});
  auto paths = TRY(list_paths(git, arguments));
  std::ranges::sort(paths);
  return paths;
}

} // namespace

Result<> check_mergeable(const TaskCheckout& task) {
  if (!task.has_folder)
    return {};
  for (const auto* sign :
       {"rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG"})
    if (os::exists(TRY(task.git.own_file(sign))))
      return fail(Code::refused, "git is in the middle of something in {}; see 'git status' there",
                  task.folder.native());
  if (const auto nested = TRY(find_nested_work(task)).uncommitted; !nested.empty())
    return fail(Code::refused,
                "a merge cannot take the work in the repository inside its worktree ({}); commit "
                "that work, or move it away",
                some_of(nested));
  return {};
}

Result<std::optional<Obstacle>> find_unresolved(const TaskCheckout& task, const Snapshot& work) {
  const auto merging = task.merge_head();
  if (!merging && (!task.has_folder || TRY(task.git.run({"ls-files", "--unmerged"})).empty()))
    return std::nullopt;
  // A marker that either side has too is part of the file.
  const Words marked{"-G^(<<<<<<<|>>>>>>>)+ "};
  const auto ours = TRY(differing_paths(task.git, work.head, work.tree, marked));
  const auto theirs =
      TRY(differing_paths(task.git, merging.value_or(work.head), work.tree, marked));
  Obstacle unresolved;
  std::ranges::set_intersection(ours, theirs, std::back_inserter(unresolved.files));
  return unresolved.files.empty() ? std::nullopt : std::optional{unresolved};
}

Result<MergedTrees> merge_trees(const Git& git, const std::string& ours,
                                const std::string& theirs) {
  const auto merge = TRY(git.attempt(
      {"merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs}));
  const auto parts = split(merge.output, '\0');
  if (merge.status == git_usage_status)
    return fail(Code::incompatible, "merging needs git 2.38 or later");
  if (merge.status > 1 || parts.empty())
    return fail(Code::failed, "git: {}", git_complaint(merge));
  MergedTrees merged{std::string{parts.front()}};
  if (merge.status == 1)
    merged.conflicts.emplace(parts.begin() + 1, parts.end());
  return merged;
}

Result<Words> files_in_the_way(const Git& checkout, const std::string& tip,
                               const std::string& tree) {
  const auto incoming = TRY(differing_paths(checkout, tip, tree));
  std::set<std::string> found;
  const auto edits = TRY(list_paths(checkout, {"--no-optional-locks", "status", "--porcelain", "-z",
                                               "--no-renames", "--untracked-files=no"}));
  auto unlike =
      TRY(list_paths(checkout, {"diff-index", "--cached", "-z", "--name-only", tree, "--"}));
  std::ranges::sort(unlike);
  // A fast-forward that was killed leaves its files staged. git takes those as they are.
  std::set<std::string> arrived;
  for (const auto& entry : edits) {
    constexpr std::size_t status_bytes = 3;
    if (entry.size() <= status_bytes)
      return fail(Code::failed, "git status has printed '{}', which names no file",
                  printable(entry));
    auto path = entry.substr(status_bytes);
    if (entry[1] == ' ' && !std::ranges::binary_search(unlike, path))
      arrived.insert(std::move(path));
    else if (std::ranges::binary_search(incoming, path))
      found.insert(std::move(path));
  }
  // A folder that gives way to a file is left to git, which knows whether it is tracked.
  for (auto& path : TRY(differing_paths(checkout, tip, tree, {"--diff-filter=A"})))
    if (const auto place = checkout.folder() / path;
        os::exists(place) && !os::is_folder(place) && !arrived.contains(path))
      found.insert(std::move(path));
  return Words{found.begin(), found.end()};
}

} // namespace detach
