#include "core/store/programs.hpp"

#include "core/base/encoding.hpp"
#include "core/platform/process_table.hpp"

#include <algorithm>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace detach {
namespace {

constexpr std::size_t largest_program = 1024 * limits::mib;
constexpr auto lasting_names = spelled("detachd", "detach-holder");

Path own_prefix() {
  return own_command().parent_path().parent_path();
}

Result<std::string> own_manifest() {
  return os::read_file(own_prefix() / "share/detach/SHA256SUMS");
}

Path copy_for(const Paths& paths, std::string_view manifest) {
  return program_copies(paths) / sha256_hex(manifest).substr(0, 12);
}

Result<std::string> read_program(const Path& file, std::string_view manifest) {
  auto content = TRY(os::read_file(file, largest_program));
  if (!manifest.contains(
          fmt::format("{}  bin/{}\n", sha256_hex(content), file.filename().native())))
    return fail(Code::failed, "{} does not match its digest", file.native());
  return content;
}

bool can_run(const Path& program) {
  return access(program.c_str(), X_OK) == 0;
}

Result<> fill_copy(const Path& folder, std::string_view manifest) {
  TRY(os::make_folders(folder));
  for (const auto name : lasting_names) {
    const auto copy = folder / name;
    if (can_run(copy))
      continue;
    // By its digest, since npm may be writing the next version there.
    const auto content = TRY(read_program(own_prefix() / "bin" / name, manifest));
    TRY(os::replace_file(copy, content, os::Durability::synced, largest_program));
    if (chmod(copy.c_str(), 0700) != 0 || !can_run(copy))
      return fail_errno("cannot run {}", copy.native());
  }
  return {};
}

/// The newest stays too, since a supervisor may just be starting from it.
void prune_copies(const Paths& paths) {
  auto copies = os::list_folder(program_copies(paths));
  std::erase_if(copies, [](const Path& entry) { return !os::is_folder(entry); });
  if (copies.size() < 2)
    return;
  copies.erase(std::ranges::max_element(copies, {}, os::change_stamp));
  const auto used = prefixes_in_use();
  for (const auto& copy : copies)
    if (std::error_code ignored; !used.contains(canonical(copy, ignored)))
      best_effort(os::remove_tree(copy));
}

} // namespace

const Path& own_command() {
  static const auto path = os::sibling_program("detach");
  return path;
}

bool is_from_npm(const Path& prefix) {
  return os::exists(prefix / "share/detach/npm");
}

std::set<Path> prefixes_in_use() {
  std::set<Path> used;
  for (const int pid : os::all_pids())
    used.insert(os::process_link(pid, "exe").value_or("").parent_path().parent_path());
  return used;
}

Path program_copies(const Paths& paths) {
  return paths.run() / "programs";
}

Result<Path> copy_programs(const Paths& paths) {
  const auto manifest = TRY(own_manifest());
  auto folder = copy_for(paths, manifest) / "bin";
  if (std::ranges::all_of(lasting_names, [&](auto name) { return can_run(folder / name); }))
    return folder;

  TRY(os::claim_private_folder(paths.state_root));
  TRY(os::make_folders(program_copies(paths)));
  const auto lock = TRY(os::open_file(program_copies(paths) / "lock", O_RDWR | O_CREAT));
  flock(lock.get(), LOCK_EX);
  const bool is_new = !os::exists(folder);
  if (is_new)
    prune_copies(paths);
  const auto filled = fill_copy(folder, manifest);
  // Half a copy would only take what room is left.
  if (!filled && is_new)
    best_effort(os::remove_tree(folder.parent_path()));
  TRY(filled);
  return folder;
}

std::vector<Path> damaged_copies(const Paths& paths) {
  const auto manifest = own_manifest().value_or("");
  std::vector<Path> damaged;
  for (const auto name : lasting_names)
    if (const auto copy = copy_for(paths, manifest) / "bin" / name;
        os::exists(copy) && !read_program(copy, manifest))
      damaged.push_back(copy);
  return damaged;
}

Path lasting_program(const Paths& paths, std::string_view name) {
  // On a full disk, it takes a supervisor to make room. `doctor` tells of the missing copy.
  const auto beside = own_command().parent_path();
  return (is_from_npm(own_prefix()) ? copy_programs(paths).value_or(beside) : beside) / name;
}

} // namespace detach
