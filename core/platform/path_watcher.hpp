// Following paths on a system that, like kqueue, watches only single files and folders that exist.
#pragma once

#include "core/platform/files.hpp"

#include <map>
#include <memory>

namespace detach::os {

class PathWatcher {
public:
  using Id = std::uint64_t;

  /// Of the files in a watched folder, writes are seen to this many, the ones changed last.
  static constexpr std::size_t most_files = 32;

  static Result<PathWatcher> open();
  PathWatcher(PathWatcher&&) = default;
  PathWatcher& operator=(PathWatcher&&) = delete;
  ~PathWatcher() = default;

  /// Readable when `take` should be called.
  int fd() const { return queue_.get(); }
  /// With a trailing slash, `path` stands for anything in that folder. It need not exist.
  void add(Id id, const Path& path) { watches_[id] = arm(path); }
  void remove(Id id) { watches_.erase(id); }
  /// The watches whose path was written, made or removed, or whose missing folder may have come.
  std::vector<Id> take();

private:
  using Node = std::shared_ptr<const int>;

  struct Watch {
    Path path;
    /// The nearest folder on the way that exists. Its changes matter if they change `found`.
    Node folder;
    /// The inodes of that folder and of the next step; 0 for none.
    std::pair<std::uint64_t, std::uint64_t> found;
    /// Any change to these matters.
    std::vector<Node> targets;
  };

  explicit PathWatcher(Fd queue) : queue_(std::move(queue)) {}
  Watch arm(const Path& path) const;

  Fd queue_;
  std::map<Id, Watch> watches_;
};

} // namespace detach::os
