// An emergency copy of Codex's index of threads. Codex rebuilds the index from its rollouts, and
// an old one would misdescribe newer threads, so nothing ever restores this by itself.
#include "core/session/names.hpp"
#include "providers/codex/store.hpp"

#include <sqlite3.h>

#include <memory>

#include <fcntl.h>
#include <unistd.h>

namespace detach {
namespace {

constexpr Duration backup_interval = 6h;
constexpr int busy_milliseconds = 2000;

using Database = std::unique_ptr<sqlite3, decltype(&sqlite3_close)>;

Result<Database> open_database(const Path& file, int flags) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(file.c_str(), &opened, flags, nullptr);
  Database database{opened, sqlite3_close};
  if (status != SQLITE_OK)
    return fail(Code::failed, "cannot open {}: {}", file.native(), sqlite3_errstr(status));
  sqlite3_busy_timeout(database.get(), busy_milliseconds);
  return database;
}

/// state_N.sqlite with the highest N.
std::optional<Path> find_index(const Path& home) {
  constexpr std::string_view prefix = "state_";
  std::optional<std::pair<int, Path>> newest;
  for (const auto& file : os::list_folder(home)) {
    const auto stem = file.stem().native();
    if (file.extension() != ".sqlite" || !stem.starts_with(prefix))
      continue;
    const std::pair numbered{parse_number<int>(stem.substr(prefix.size())).value_or(0), file};
    newest = newest ? std::max(*newest, numbered) : numbered;
  }
  return newest ? std::optional{newest->second} : std::nullopt;
}

Result<> copy_database(const Path& from, const Path& to) {
  TRY(os::open_file(to, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW)); // For its mode.
  const auto source = TRY(open_database(from, SQLITE_OPEN_READONLY));
  const auto copy = TRY(open_database(to, SQLITE_OPEN_READWRITE));
  auto* backup = sqlite3_backup_init(copy.get(), "main", source.get(), "main");
  const int status = backup != nullptr ? sqlite3_backup_step(backup, -1) : SQLITE_ERROR;
  sqlite3_backup_finish(backup);
  if (status != SQLITE_DONE)
    return fail(Code::failed, "cannot back up {}: {}", from.native(), sqlite3_errstr(status));

  // Without a write-ahead log, the copy is one file.
  sqlite3_exec(copy.get(), "PRAGMA journal_mode=DELETE", nullptr, nullptr, nullptr);
  const auto insist_on_ok = [](void*, int, char** values, char**) {
    return values[0] != nullptr && std::string_view{values[0]} == "ok" ? 0 : 1;
  };
  if (sqlite3_exec(copy.get(), "PRAGMA quick_check", insist_on_ok, nullptr, nullptr) != SQLITE_OK)
    return fail(Code::failed, "the backup of {} fails its integrity check", from.native());
  return {};
}

} // namespace

Result<> CodexStore::back_up_shared_state(const Path& home, const Path& folder) const {
  const auto backup = folder / (path_digest(home) + ".sqlite");
  if (os::modified_at(backup) > now() - backup_interval)
    return {};
  const auto index = find_index(home);
  if (!index)
    return {};
  TRY(os::make_folders(folder));
  const auto lock = os::try_lock(folder / "lock");
  if (!lock)
    return {}; // Another session is at it.
  const auto unfinished = folder / "unfinished.sqlite";
  auto outcome = copy_database(*index, unfinished);
  if (outcome)
    outcome = os::move_file(unfinished, backup);
  unlink(unfinished.c_str());
  return outcome;
}

} // namespace detach
