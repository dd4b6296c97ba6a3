#include "providers/checkpoint/audit.hpp"

#include "providers/checkpoint/pieces.hpp"
#include "providers/conversation_store.hpp"

#include <fcntl.h>

namespace detach::checkpoint {
namespace {

/// A file that could not be read, say for want of descriptors, is not known to be damaged.
bool is_damaged(const Path& folder, Piece& piece, bool reads_all,
                decltype(&verify_piece) verify = verify_piece) {
  const auto stamp = os::change_stamp(folder / piece.name);
  std::error_code missing;
  if (!reads_all && stamp == piece.checked_at &&
      file_size(folder / piece.name, missing) >= piece.length && !missing)
    return false;
  const auto sound = verify(folder, piece);
  if (!sound && sound.error().code == Code::failed)
    return false;
  piece.checked_at = stamp;
  return !sound;
}

} // namespace

Result<> mend_transcript_copies(const Path& folder, const Conversation& conversation,
                                Manifest& manifest, bool reads_all) {
  for (auto& copy : manifest.transcripts) {
    auto& piece = copy.piece;
    if (!is_damaged(folder, piece, reads_all) || piece.name.contains('/'))
      continue;
    const auto live = Source::open_transcript(
        store_of(conversation.provider).place(conversation, copy.path), folder);
    if (!live || !has_content_of(*live, piece))
      continue;
    const auto output = TRY(os::open_file(folder / piece.name, O_WRONLY | O_CREAT | O_NOFOLLOW));
    TRY(copy_bytes(*live, 0, piece.length, output.get()));
    TRY(os::sync_file(output.get()));
    TRY(os::sync_folder(folder));
    piece.checked_at = os::change_stamp(folder / piece.name);
  }
  return {};
}

void forget_damaged_companions(const Path& folder, Manifest& manifest, bool reads_all) {
  std::vector<Piece> archives;
  for (auto& archive : manifest.archives)
    if (!is_damaged(folder, archive, reads_all, verify_archive))
      archives.push_back(archive);
  std::vector<FileCopy> copies;
  for (auto& copy : manifest.large_files)
    if (!is_damaged(folder, copy.piece, reads_all))
      copies.push_back(copy);
  if (archives.size() < manifest.archives.size() || copies.size() < manifest.large_files.size())
    manifest.archived_until = 0;
  manifest.archives = std::move(archives);
  manifest.large_files = std::move(copies);
}

} // namespace detach::checkpoint
