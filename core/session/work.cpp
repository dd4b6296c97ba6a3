#include "core/session/work.hpp"

#include <algorithm>

namespace detach {
namespace {

constexpr std::size_t most_named = 20;

/// Sessions that have followed each other in one worktree have the same work. The live one stands
/// for them, or else the newest.
std::map<Path, const Summary*> sessions_by_worktree(const Directory& directory) {
  const auto rank = [](const Summary& session) {
    return std::pair{session.record.is_live(), session.meta.created_at};
  };
  std::map<Path, const Summary*> chosen;
  for (const auto& [identifier, session] : directory)
    if (session.work)
      if (auto& entry = chosen[session.meta.project_dir]; !entry || rank(*entry) < rank(session))
        entry = &session;
  return chosen;
}

} // namespace

std::map<std::string, Words> find_overlaps(const Directory& directory) {
  using File = std::pair<std::string_view, std::string_view>;
  std::map<File, std::vector<const Summary*>> changers;
  for (const auto& [folder, session] : sessions_by_worktree(directory))
    for (const auto& file : session->work->files)
      changers[{session->work->repository.native(), file}].push_back(session);

  std::map<std::string, Words> overlaps;
  for (const auto& [identifier, session] : directory) {
    if (!session.work)
      continue;
    std::set<std::string> labels;
    for (const auto& file : session.work->files)
      for (const auto* other : changers[{session.work->repository.native(), file}])
        if (other->meta.project_dir != session.meta.project_dir)
          labels.insert(other->record.label());
    overlaps[identifier] = {labels.begin(), labels.end()};
  }
  return overlaps;
}

std::string changes_words(const WorkChanges& changes) {
  if (changes.files == 0)
    return "none";
  return fmt::format("{} +{} -{}", several(changes.files, "file"), changes.added, changes.removed);
}

std::string overlap_words(const Record& record) {
  return record.overlaps.empty() ? "" : "overlaps " + some_of(record.overlaps);
}

std::string some_of(const Words& names) {
  const auto shown = std::min(names.size(), most_named);
  const auto list = join(std::span{names}.first(shown), ", ");
  return shown == names.size() ? list : fmt::format("{} and {} more", list, names.size() - shown);
}

} // namespace detach
