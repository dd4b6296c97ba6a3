#include "providers/checkpoint/archive.hpp"

#include "providers/checkpoint/pieces.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>

#include <fcntl.h>

namespace detach::checkpoint {
namespace {

constexpr std::size_t buffer_bytes = 256 * limits::kib;

using Archive = std::unique_ptr<archive, decltype(&archive_free)>;
using Entry = std::unique_ptr<archive_entry, decltype(&archive_entry_free)>;

Failure failure_of(const Archive& handle) {
  const char* reason = archive_error_string(handle.get());
  return fail(Code::invalid, "{}", reason != nullptr ? reason : "the archive is damaged");
}

la_ssize_t write_out(archive* handle, void* file, const void* bytes, std::size_t count) {
  const auto written =
      os::write_all(static_cast<os::Fd*>(file)->get(), {static_cast<const char*>(bytes), count});
  if (written)
    return static_cast<la_ssize_t>(count);
  archive_set_error(handle, EIO, "%s", written.error().message.c_str());
  return -1;
}

Result<> add_member(const Archive& writer, const Path& name, const Source& source) {
  const Entry entry{archive_entry_new(), archive_entry_free};
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | 0600);
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(source.size));
  archive_entry_set_mtime(entry.get(), now().time_since_epoch() / 1s, 0);
  if (archive_write_header(writer.get(), entry.get()) < ARCHIVE_WARN)
    return failure_of(writer);
  for (std::uint64_t offset = 0; offset < source.size; offset += buffer_bytes) {
    const auto bytes = source.read(offset, buffer_bytes);
    if (archive_write_data(writer.get(), bytes.data(), bytes.size()) < 0)
      return failure_of(writer);
  }
  return {};
}

Result<> write_members(os::Fd& output, const std::vector<Member>& members) {
  const Archive writer{archive_write_new(), archive_free};
  // GNU's format takes a name of any length as the bytes that it is.
  archive_write_set_format_gnutar(writer.get());
  archive_write_add_filter_zstd(writer.get());
  archive_write_set_bytes_in_last_block(writer.get(), 1);
  if (archive_write_open(writer.get(), &output, nullptr, write_out, nullptr) != ARCHIVE_OK)
    return failure_of(writer);
  for (const auto& [name, content] : members)
    if (auto source = Source::open(content); source || source.error().code != Code::not_found)
      TRY(add_member(writer, name, TRY(std::move(source))));
  if (archive_write_close(writer.get()) != ARCHIVE_OK)
    return failure_of(writer);
  return os::sync_file(output.get());
}

Result<> extract_to(const Archive& reader, const Path& file) {
  const auto output = TRY(os::open_file(file, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW));
  std::string buffer(buffer_bytes, '\0');
  while (const auto count = archive_read_data(reader.get(), buffer.data(), buffer.size())) {
    if (count < 0)
      return failure_of(reader);
    TRY(os::write_all(output.get(), std::string_view{buffer}.substr(0, count)));
  }
  return os::sync_file(output.get());
}

Result<Path> checked_name(archive_entry* entry) {
  const char* spelled = archive_entry_pathname(entry);
  Path name{spelled != nullptr ? spelled : ""};
  if (!stays_inside(name))
    return fail(Code::invalid, "the path '{}' leads out of the archive", name.native());
  if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr)
    return fail(Code::invalid, "'{}' is a link or a special file", name.native());
  return name;
}

Result<> read_members(const os::Fd& input, const Visit& visit) {
  const Archive reader{archive_read_new(), archive_free};
  archive_read_support_format_tar(reader.get());
  archive_read_support_filter_zstd(reader.get());
  if (archive_read_open_fd(reader.get(), input.get(), buffer_bytes) != ARCHIVE_OK)
    return failure_of(reader);
  std::uint64_t room = limits::archive_bytes;
  for (std::size_t count = 0;; ++count) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(reader.get(), &entry);
    if (status == ARCHIVE_EOF)
      return {};
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
      return failure_of(reader);
    const auto size = static_cast<std::uint64_t>(archive_entry_size(entry));
    if (size > room || count == limits::archive_members)
      return fail(Code::invalid, "it holds more than the limit of {} bytes or {} files",
                  limits::archive_bytes, limits::archive_members);
    room -= size;
    if (archive_entry_filetype(entry) == AE_IFDIR)
      continue;
    if (!TRY(visit(TRY(checked_name(entry)),
                   [&](const Path& to) { return extract_to(reader, to); })))
      return {};
  }
}

} // namespace

Result<> write_archive(const Path& file, const std::vector<Member>& members) {
  auto output = TRY(os::open_file(file, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW));
  return within(file.native(), write_members(output, members));
}

Result<> read_archive(const Path& file, const Visit& visit) {
  const auto input = TRY(os::open_file(file, O_RDONLY | O_NONBLOCK));
  return within(file.native(), read_members(input, visit));
}

bool stays_inside(const Path& relative) {
  return !relative.empty() && relative.is_relative() && !relative.native().contains('\0') &&
         std::ranges::none_of(relative, [](const Path& part) {
           return part == ".." || part == "." || part.empty();
         });
}

std::vector<Path> files_below(const Path& folder) {
  std::error_code ignored;
  const auto status = symlink_status(folder, ignored);
  if (is_regular_file(status))
    return {folder};
  std::vector<Path> files;
  for (const auto& entry : is_directory(status) ? os::list_folder(folder) : std::vector<Path>{})
    std::ranges::move(files_below(entry), std::back_inserter(files));
  return files;
}

} // namespace detach::checkpoint
