#include "providers/checkpoint/companions.hpp"

#include "providers/checkpoint/archive.hpp"
#include "providers/checkpoint/pieces.hpp"
#include "providers/checkpoint/temporary.hpp"
#include "providers/conversation_store.hpp"

#include <map>

namespace detach::checkpoint {
namespace {

/// Then they are replaced by one.
constexpr std::size_t most_archives = 32;
constexpr std::uint64_t large_file_bytes = 64 * limits::kib;
/// Keeps the manifest far below its limit. Further large files go into archives.
constexpr std::size_t most_large_files = 2048;
/// More than any tick of the clock that file times come from.
constexpr auto clock_tick = 20ms;

std::int64_t nanoseconds_now() {
  return std::chrono::nanoseconds{std::chrono::system_clock::now().time_since_epoch()}.count();
}

/// Brings the copy of one large file up to date.
Result<> follow_large_file(const Path& folder, const Path& file, FileCopy& copy) {
  auto opened = Source::open(file);
  if (!opened && opened.error().code == Code::not_found)
    return {};
  const auto live = TRY(std::move(opened));
  // Only a log of records is known never to be edited in its middle.
  const bool is_log = file.extension() == ".jsonl";
  const auto relation = relate(live, folder, copy.piece, is_log && live.inode == copy.inode);
  if (relation == Relation::shrank && is_log)
    return {};
  if (relation != Relation::continues)
    copy.piece = {new_piece_name(".copy")};
  copy.inode = live.inode;
  return grow_piece(folder, copy.piece, live, live.size);
}

class CompanionKeeper {
public:
  CompanionKeeper(const Path& folder, const Conversation& conversation, Manifest& manifest)
      : folder_(folder), conversation_(conversation), manifest_(manifest),
        starts_over_(manifest.archives.size() >= most_archives ||
                     manifest.archived_until > scanned_) {
    const auto& store = store_of(conversation.provider);
    for (const auto& copy : manifest.large_files)
      if (auto file = store.place(conversation, copy.path); !starts_over_ || os::exists(file))
        large_.insert_or_assign(std::move(file), copy);
  }

  Result<std::optional<std::string>> run() {
    for (const auto& folder : store_of(conversation_.provider).companions(conversation_))
      for (const auto& file : files_below(folder))
        if (!Temporary::is_one(file))
          TRY(take(file));
    std::vector<FileCopy> copies;
    for (auto& [file, copy] : large_)
      if (!copy.piece.name.empty())
        copies.push_back(std::move(copy));
    manifest_.large_files = std::move(copies);

    if (const auto fits = check_archive_limits(members_.size(), member_bytes_); !fits)
      return "the conversation's other files are not being kept: " + fits.error().message;
    if (starts_over_)
      manifest_.archives.clear();
    if (!members_.empty())
      TRY(add_archive());
    if (!members_.empty() || starts_over_ || has_followed_)
      manifest_.archived_until = scanned_;
    return std::nullopt;
  }

private:
  Result<> take(const Path& file) {
    std::error_code vanished;
    const auto size = file_size(file, vanished);
    if (vanished)
      return {};
    const auto name = file.lexically_relative(conversation_.home);
    const bool has_changed = starts_over_ || os::change_stamp(file) >= manifest_.archived_until;
    const bool has_copy = large_.contains(file);
    if (has_copy || (size >= large_file_bytes && large_.size() < most_large_files)) {
      auto& copy = large_[file];
      copy.path = name;
      if (has_copy && !has_changed)
        return {};
      has_followed_ = true;
      return follow_large_file(folder_, file, copy);
    }
    if (has_changed) {
      members_.push_back({name, file});
      member_bytes_ += size;
    }
    return {};
  }

  Result<> add_archive() {
    const auto name = new_piece_name(".tar.zst");
    TRY(write_archive(folder_ / name, members_));
    const auto archive = TRY(Source::open(folder_ / name));
    manifest_.archives.push_back(extend_hash({name}, archive, archive.size));
    manifest_.archives.back().checked_at = os::change_stamp(folder_ / name);
    return {};
  }

  const Path& folder_;
  const Conversation& conversation_;
  Manifest& manifest_;
  /// No change after this reading has a file time before it.
  const std::int64_t scanned_ = nanoseconds_now() - std::chrono::nanoseconds{clock_tick}.count();
  const bool starts_over_;
  /// By where the agent has each file now.
  std::map<Path, FileCopy> large_;
  bool has_followed_ = false;
  std::vector<Member> members_;
  std::uint64_t member_bytes_ = 0;
};

} // namespace

Result<std::optional<std::string>>
keep_companions(const Path& folder, const Conversation& conversation, Manifest& manifest) {
  return CompanionKeeper{folder, conversation, manifest}.run();
}

} // namespace detach::checkpoint
