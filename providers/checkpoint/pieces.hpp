// Hashing, comparing and copying files in blocks, so that memory does not grow with their size.
#pragma once

#include "core/store/manifest.hpp"

namespace detach::checkpoint {

/// A regular file, open for reading. Links are not followed.
struct Source {
  os::Fd fd;
  std::uint64_t size = 0;
  std::uint64_t inode = 0;

  static Result<Source> open(const Path& file);
  /// Fewer bytes at the end of the file.
  std::string read(std::uint64_t offset, std::uint64_t count) const;
  /// Where its last whole line ends.
  std::uint64_t end_of_lines() const;
};

/// The first offset from `from` at which the two differ, or `to`.
std::uint64_t agree_until(const Source& first, const Source& second, std::uint64_t from,
                          std::uint64_t to);
Result<> copy_bytes(const Source& source, std::uint64_t from, std::uint64_t to, int target);

/// `piece`, grown to the first `length` bytes of `content`. Only its last block is read again.
Piece extend_hash(Piece piece, const Source& content, std::uint64_t length);
/// Reads all of the piece, and says what is wrong with it.
Result<> verify_piece(const Path& folder, const Piece& piece);

} // namespace detach::checkpoint
