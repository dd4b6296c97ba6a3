#include "providers/checkpoint/pieces.hpp"

#include "core/store/stored_file.hpp"
#include "providers/checkpoint/temporary.hpp"

#include <xxhash.h>

#include <algorithm>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace detach::checkpoint {
namespace {

/// Part of the format.
constexpr std::uint64_t block_bytes = 64 * limits::kib;

/// Of each end, to tell an append from a rewrite without reading the whole.
constexpr std::uint64_t compared_bytes = 64 * limits::kib;

std::string chain(std::string_view hash, std::string_view bytes) {
  std::uint64_t seed = 0;
  std::from_chars(hash.begin(), hash.end(), seed, 16);
  return fmt::format("{:016x}", XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed));
}

} // namespace

Result<Source> Source::open(const Path& file) {
  auto fd = TRY(os::open_file(file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK));
  struct stat status{};
  if (fstat(fd.get(), &status) != 0 || !S_ISREG(status.st_mode))
    return fail(Code::invalid, "{} is not a regular file", file.native());
  return Source{std::move(fd), static_cast<std::uint64_t>(status.st_size), status.st_ino};
}

Result<Source> Source::open_transcript(const Path& file, const Path& scratch) {
  const auto stored = stored_form(file);
  const auto stamp = os::change_stamp(stored);
  auto source = TRY(open(stored));
  source.stamp = stamp;
  if (stored == file)
    return source;
  auto reader = TRY(UnpackingReader::open(stored));
  TRY(os::make_folders(scratch));
  source.fd = TRY(os::open_file(Temporary{scratch / file.filename(), scratch}.path(),
                                O_RDWR | O_CREAT | O_TRUNC | O_NOFOLLOW));
  source.size = 0;
  while (true) {
    const auto bytes = TRY(within(stored.native(), reader.next()));
    if (bytes.empty())
      return source;
    source.size += bytes.size();
    if (source.size > limits::archive_bytes)
      return fail(Code::failed, "{} unpacks to more than the limit of {} bytes", stored.native(),
                  limits::archive_bytes);
    TRY(os::write_all(source.fd.get(), bytes));
  }
}

std::string Source::read(std::uint64_t offset, std::uint64_t count) const {
  std::string bytes(count, '\0');
  const auto got = pread(fd.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  bytes.resize(std::max<ssize_t>(got, 0));
  return bytes;
}

std::uint64_t Source::end_of_lines() const {
  // The last line feed is nearly always the last byte.
  for (auto end = size; end > 0;) {
    const auto start = end - std::min(end, end == size ? 1 : block_bytes);
    if (const auto last = read(start, end - start).rfind('\n'); last != std::string::npos)
      return start + last + 1;
    end = start;
  }
  return 0;
}

std::uint64_t agree_until(const Source& first, const Source& second, std::uint64_t from,
                          std::uint64_t to) {
  while (from < to) {
    const auto count = std::min(to - from, block_bytes);
    const auto ours = first.read(from, count);
    const auto theirs = second.read(from, count);
    if (ours != theirs || ours.size() < count)
      return from + (std::ranges::mismatch(ours, theirs).in1 - ours.begin());
    from += count;
  }
  return to;
}

Result<> copy_bytes(const Source& source, std::uint64_t from, std::uint64_t to, int target) {
  while (from < to) {
    const auto bytes = source.read(from, std::min(to - from, 2 * block_bytes));
    if (bytes.empty())
      return fail(Code::failed, "the file shrank while it was being copied");
    TRY(os::write_at(target, bytes, from));
    from += bytes.size();
  }
  return {};
}

Relation relate(const Source& live, const Path& folder, const Piece& piece, bool only_grows) {
  const auto kept = Source::open(folder / piece.name);
  if (!kept || kept->size < piece.length)
    return Relation::differs;
  const auto shared = std::min(piece.length, live.size);
  const auto agrees = [&](auto from, auto to) { return agree_until(live, *kept, from, to) == to; };
  const auto checked = only_grows ? std::min(shared, compared_bytes) : shared;
  if (!agrees(0U, checked) || !agrees(std::max(checked, shared - checked), shared))
    return Relation::differs;
  return live.size < piece.length ? Relation::shrank : Relation::continues;
}

std::string new_piece_name(std::string_view extension) {
  return fmt::format("{:.16}{}", random_token(), extension);
}

Result<> grow_piece(const Path& folder, Piece& piece, const Source& live, std::uint64_t length) {
  if (length <= piece.length && !piece.hash.empty())
    return {};
  if (piece.name.contains('/'))
    return fail(Code::invalid, "'{}' lies outside the checkpoint", piece.name);
  const auto file = folder / piece.name;
  const auto copy = TRY(os::open_file(file, O_WRONLY | O_CREAT | O_NOFOLLOW));
  TRY(copy_bytes(live, piece.length, length, copy.get()));
  TRY(os::sync_file(copy.get()));
  const auto grown = TRY(Source::open(file));
  piece = extend_hash(std::move(piece), grown, length);
  piece.checked_at = os::change_stamp(file);
  return {};
}

bool has_content_of(const Source& content, const Piece& piece) {
  if (content.size < piece.length)
    return false;
  const auto found = extend_hash({}, content, piece.length);
  return found.hash == piece.hash && found.blocks_hash == piece.blocks_hash;
}

Piece extend_hash(Piece piece, const Source& content, std::uint64_t length) {
  auto offset = piece.length - piece.length % block_bytes;
  for (; offset + block_bytes <= length; offset += block_bytes)
    piece.blocks_hash = chain(piece.blocks_hash, content.read(offset, block_bytes));
  piece.hash = chain(piece.blocks_hash, content.read(offset, length - offset));
  piece.length = length;
  return piece;
}

Result<> verify_piece(const Path& folder, const Piece& piece) {
  if (piece.name.contains('/'))
    return fail(Code::invalid, "'{}' lies outside the checkpoint", piece.name);
  const auto content = TRY(Source::open(folder / piece.name));
  if (!has_content_of(content, piece))
    return fail(Code::invalid, "{} does not match its hash", (folder / piece.name).native());
  return {};
}

Result<> verify_archive(const Path& folder, const Piece& piece) {
  TRY(verify_piece(folder, piece));
  if (TRY(Source::open(folder / piece.name)).size != piece.length)
    return fail(Code::invalid, "{} has grown", (folder / piece.name).native());
  return {};
}

} // namespace detach::checkpoint
