#include "core/git/discarded.hpp"

#include "core/base/encoding.hpp"

#include <algorithm>

namespace detach {
namespace {

constexpr std::string_view discarded_refs = "refs/detach/discarded/";
constexpr std::size_t short_id_length = 10;

/// The newest first.
std::vector<DiscardedWork> read_discarded(const Git& git, const std::string& pattern) {
  const auto refs = git.run({"for-each-ref", "--sort=-committerdate",
                             "--format=%(refname) %(objectname) %(committerdate:unix)",
                             std::string{discarded_refs} + pattern})
                        .value_or("");
  std::vector<DiscardedWork> all;
  for (const auto line : split(refs, '\n'))
    if (const auto parts = split(line, ' '); parts.size() == 3)
      all.push_back(
          {git.folder(), std::string{parts[0]}, std::string{parts[1]},
           Time{std::chrono::seconds{parse_number<std::uint32_t>(parts[2]).value_or(0)}}});
  return all;
}

} // namespace

Path repository_notes(const Path& state_root) {
  return state_root / "repositories";
}

Result<DiscardedWork> save_discarded(const TaskCheckout& task, const Snapshot& work,
                                     const Path& state_root) {
  const auto& git = task.repository;
  const auto notes = repository_notes(state_root);
  TRY(os::make_folders(notes));
  TRY(os::replace_file(notes / sha256_hex(task.shared_folder.native()).substr(0, 16),
                       git.folder().native()));

  Words parents{work.head};
  // In a rebase, or on another branch, HEAD does not have them.
  if (const auto tip = git.commit_of(branch_ref(task.branch));
      tip && !is_ancestor(git, *tip, work.head))
    parents.push_back(*tip);
  const auto commit =
      TRY(plain_commit(git, work.tree, parents, "Discarded work on " + task.branch));
  const auto ref =
      fmt::format("{}{}/{}", discarded_refs, task.branch, commit.substr(0, short_id_length));
  TRY(git.run({"update-ref", ref, commit}));
  return DiscardedWork{git.folder(), ref, commit, now()};
}

std::optional<DiscardedWork> saved_before_crash(const TaskCheckout& task) {
  if (task.has_folder || !os::exists(task.beside("removed")))
    return std::nullopt;
  const auto all = read_discarded(task.repository, task.branch + "/*");
  const auto head = task.head();
  if (all.empty() || (head && !is_ancestor(task.repository, *head, all.front().commit)))
    return std::nullopt;
  return all.front();
}

std::string restore_command(const TaskCheckout& task, const DiscardedWork& saved) {
  // Names of its own, which neither a branch that stays nor the next task can have taken.
  const auto suffix = '-' + saved.commit.substr(0, short_id_length);
  return fmt::format("git -C {} worktree add -b {} {} {}", shell_quote(saved.repository.native()),
                     shell_quote(task.branch + suffix), shell_quote(task.folder.native() + suffix),
                     shell_quote(saved.ref));
}

std::vector<DiscardedWork> list_discarded(const Path& state_root, const Environment& environment) {
  std::vector<DiscardedWork> all;
  for (const auto& note : os::list_folder(repository_notes(state_root))) {
    const Path repository = os::read_file(note).value_or("");
    if (const auto git = Git::in(repository, environment); git && repository.is_absolute())
      std::ranges::move(read_discarded(*git, ""), std::back_inserter(all));
  }
  return all;
}

Result<> drop_discarded(const DiscardedWork& saved, const Environment& environment) {
  const auto git = TRY(Git::in(saved.repository, environment));
  TRY(git.run({"update-ref", "--no-deref", "-d", saved.ref, saved.commit}));
  return {};
}

} // namespace detach
