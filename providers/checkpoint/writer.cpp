#include "providers/checkpoint/writer.hpp"

#include "core/store/stored_file.hpp"
#include "providers/checkpoint/audit.hpp"
#include "providers/checkpoint/companions.hpp"
#include "providers/checkpoint/pieces.hpp"
#include "providers/conversation_store.hpp"

#include <algorithm>
#include <set>

#include <unistd.h>

namespace detach::checkpoint {
namespace {

constexpr std::ptrdiff_t most_versions = 8;

std::set<std::string> pieces_of(const Manifest& manifest) {
  std::set<std::string> names;
  for (const auto* copies : {&manifest.transcripts, &manifest.large_files})
    for (const auto& copy : *copies)
      names.insert(copy.piece.name);
  for (const auto& archive : manifest.archives)
    names.insert(archive.name);
  return names;
}

class Writer {
public:
  Writer(Path folder, const Subject& subject, Manifest manifest)
      : folder_(std::move(folder)), conversation_(subject.conversation),
        store_(store_of(conversation_.provider)), manifest_(std::move(manifest)) {}

  Result<Written> write(const Subject& subject) {
    const auto before = manifest_;
    TRY(mend_transcript_copies(folder_, conversation_, manifest_, subject.audit));
    for (const auto& file : live_transcripts(subject.discover))
      TRY(within(file.native(), copy_transcript(file)));
    if (manifest_.transcripts.empty())
      return Written{};
    // Companions that went with their transcript are not gone on purpose.
    if (!has_lost_transcript_) {
      forget_damaged_companions(folder_, manifest_, subject.audit);
      if (auto warning = TRY(keep_companions(folder_, conversation_, manifest_)))
        warning_ = std::move(warning);
    }
    if (manifest_ == before)
      return Written{manifest_.created_at, false, warning_};

    manifest_.home = conversation_.home;
    manifest_.cwd = subject.cwd;
    manifest_.created_at = now();
    const bool pieces_changed = pieces_of(manifest_) != pieces_of(before);
    if (pieces_changed)
      TRY(os::sync_folder(folder_));
    TRY(save_manifest(folder_, manifest_));
    return Written{manifest_.created_at, true, warning_, pieces_changed};
  }

private:
  std::set<Path> live_transcripts(bool discover) {
    std::set<Path> files;
    for (const auto& copy : manifest_.transcripts)
      files.insert(store_.place(conversation_, copy.path));
    if (discover || files.empty())
      for (auto& file : store_.transcripts(conversation_))
        files.insert(std::move(file));
    return files;
  }

  /// Unpacking costs the whole file, and nothing appends to a compressed one.
  bool is_compressed_and_kept(const Path& file) const {
    const auto stored = stored_form(file);
    return stored != file && std::ranges::any_of(manifest_.transcripts, [&](const FileCopy& copy) {
             return copy.path.filename() == file.filename() &&
                    copy.agrees_with(os::change_stamp(stored));
           });
  }

  /// Such a copy would pass for the newer version, since it is the longer one.
  bool was_taken_back(const Path& file, const Source& live, const FileCopy& copy) const {
    if (live.inode == copy.inode || copy.path.filename() != file.filename() ||
        relate(live, folder_, copy.piece, false) == Relation::continues)
      return false;
    const auto kept = Source::open(folder_ / copy.piece.name);
    if (!kept || !store_.is_valid({file, file}))
      return false;
    const Source agreed{os::duplicate(live.fd.get()),
                        agree_until(live, *kept, 0, copy.piece.length)};
    return store_.has_taken_back(live.fd.get(), kept->fd.get(), agreed.end_of_lines());
  }

  Result<> copy_transcript(const Path& file) {
    if (is_compressed_and_kept(file))
      return {};
    auto opened = Source::open_transcript(file, folder_);
    if (!opened && (opened.error().code == Code::not_found ||
                    (opened.error().code == Code::invalid && stored_form(file) != file))) {
      lose(file, opened.error().code == Code::not_found ? "is gone" : "cannot be unpacked");
      return {};
    }
    const auto live = TRY(std::move(opened));
    std::erase_if(manifest_.transcripts,
                  [&](const FileCopy& copy) { return was_taken_back(file, live, copy); });
    std::uint64_t longest = 0;
    std::ptrdiff_t versions = 0;
    bool shrank = false;
    FileCopy* continued = nullptr;
    for (auto& copy : manifest_.transcripts) {
      if (copy.path.filename() != file.filename())
        continue;
      ++versions;
      longest = std::max(longest, copy.piece.length);
      // Agents only append to a transcript, for as long as it is the same file.
      const auto relation = relate(live, folder_, copy.piece, live.inode == copy.inode);
      shrank |= relation == Relation::shrank;
      continued = relation == Relation::continues ? &copy : continued;
    }
    if (continued == nullptr &&
        (shrank || versions >= most_versions || !store_.is_valid({file, file}))) {
      lose(file, shrank ? "has shrunk" : "was overwritten");
      return {};
    }
    // A rewritten transcript gets a copy of its own, so that its new turns are kept too.
    if (continued == nullptr)
      continued = &manifest_.transcripts.emplace_back(Path{}, Piece{new_piece_name(".jsonl")});
    continued->path = file.lexically_relative(conversation_.home);
    continued->inode = live.inode;
    continued->agreed_at = live.stamp;
    TRY(prepare_folder());
    TRY(grow_piece(folder_, continued->piece, live, live.end_of_lines()));
    if (continued->piece.length < longest)
      warn(file, "was rewritten");
    return {};
  }

  Result<> prepare_folder() const {
    if (os::exists(folder_ / manifest_file))
      return {};
    TRY(os::make_folders(folder_));
    TRY(os::sync_folder(folder_.parent_path()));
    return os::sync_folder(folder_.parent_path().parent_path());
  }

  void warn(const Path& file, std::string_view what) {
    warning_ = fmt::format("{} {}; the last good checkpoint is kept", file.native(), what);
  }

  void lose(const Path& file, std::string_view how) {
    has_lost_transcript_ = true;
    warn(file, how);
  }

  const Path folder_;
  const Conversation& conversation_;
  const ConversationStore& store_;
  Manifest manifest_;
  bool has_lost_transcript_ = false;
  std::optional<std::string> warning_;
};

/// Removes what the committed manifest does not name: replaced archives, and what failed writes
/// left.
void sweep(const Path& folder) {
  const auto manifest = load_manifest(folder);
  if (!manifest && manifest.error().code != Code::not_found)
    return;
  auto named = pieces_of(manifest.value_or(Manifest{}));
  named.emplace(manifest_file);
  for (const auto& file : os::list_folder(folder))
    if (!named.contains(file.filename()))
      unlink(file.c_str());
}

} // namespace

Result<Written> write(const Path& folder, const Subject& subject) {
  auto manifest = load_manifest(folder);
  const auto& conversation = subject.conversation;
  if (!manifest && manifest.error().code == Code::invalid) {
    // Its copies may be all that is left, so they are set aside rather than swept.
    if (store_of(conversation.provider).transcripts(conversation).empty())
      return Failure{manifest.error()};
    TRY(os::move_file(folder, folder.native() + new_piece_name("").insert(0, ".damaged-")));
  } else if (!manifest && manifest.error().code != Code::not_found) {
    return Failure{manifest.error()};
  }
  Manifest empty{.provider = conversation.provider, .id = conversation.id};
  const auto mirrored = store_of(conversation.provider).update_mirror(conversation);
  auto written =
      Writer{folder, subject, std::move(manifest).value_or(std::move(empty))}.write(subject);
  // A supervisor's first write discovers, and so sweeps what one that crashed has left.
  if (!written || written->pieces_changed || (subject.discover && written->at))
    sweep(folder);
  if (written && !mirrored && mirrored.error().code == Code::failed)
    return Failure{mirrored.error()};
  if (written && !mirrored)
    written->warning = mirrored.error().message;
  return written;
}

} // namespace detach::checkpoint
