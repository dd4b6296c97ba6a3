#include "core/platform/path_watcher.hpp"

#include "core/platform/file_status.hpp"
#include "core/platform/posix/native.hpp"

#include <algorithm>
#include <set>

namespace detach::os {
namespace {

std::uint64_t inode_at(const Path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

std::vector<Path> files_changed_last(const Path& folder) {
  std::multimap<std::int64_t, Path, std::greater<>> by_change;
  for (auto& entry : list_folder(folder))
    if (const auto status = status_of_file(entry))
      by_change.emplace(status->change_stamp, std::move(entry));
  std::vector<Path> files;
  for (auto& [stamp, file] : by_change)
    if (files.size() < PathWatcher::most_files)
      files.push_back(std::move(file));
  return files;
}

} // namespace

Result<PathWatcher> PathWatcher::open() {
  auto queue = native::change_queue();
  if (!queue)
    return fail_errno("cannot watch files");
  return PathWatcher{std::move(queue)};
}

/// A folder is watched before its entry is looked at, so nothing can come unseen in between.
PathWatcher::Watch PathWatcher::arm(const Path& path) const {
  const auto watch_folder = [&](const Path& folder) {
    return is_folder(folder) ? native::watch_node(fd(), folder) : nullptr;
  };
  Watch watch{path};
  std::vector steps{path};
  while (steps.back().has_relative_path() &&
         !(watch.folder = watch_folder(steps.back().parent_path())))
    steps.push_back(steps.back().parent_path());
  for (;; steps.pop_back()) {
    watch.found = {inode_at(steps.back().parent_path()), inode_at(steps.back())};
    auto deeper = steps.size() > 1 ? watch_folder(steps.back()) : nullptr;
    if (!deeper)
      break;
    watch.folder = std::move(deeper);
  }
  if (steps.size() > 1)
    return watch;

  if (path.has_filename()) {
    if (!is_folder(path))
      watch.targets.push_back(native::watch_node(fd(), path));
  } else {
    watch.targets.push_back(watch.folder);
    for (const auto& file : files_changed_last(path))
      watch.targets.push_back(native::watch_node(fd(), file));
  }
  std::erase(watch.targets, nullptr);
  return watch;
}

std::vector<PathWatcher::Id> PathWatcher::take() {
  const auto taken = native::take_changes(fd());
  const std::set keys(taken.begin(), taken.end());
  const auto has_changed = [&](const Node& node) {
    return node && (keys.contains(*node) || keys.contains(-1));
  };
  std::vector<Id> changed;
  for (auto& [id, watch] : watches_) {
    const bool is_hit = std::ranges::any_of(watch.targets, has_changed);
    if (!is_hit && !has_changed(watch.folder))
      continue;
    auto fresh = arm(watch.path);
    if (is_hit || fresh.found != watch.found) {
      changed.push_back(id);
      watch = std::move(fresh);
    } else {
      // The folder may have been made again under its old inode number. The targets stay, since
      // they may hold a change that is not yet taken.
      watch.folder = std::move(fresh.folder);
    }
  }
  return changed;
}

} // namespace detach::os
