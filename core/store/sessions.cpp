#include "core/store/sessions.hpp"

#include "core/base/encoding.hpp"
#include "core/platform/pause_point.hpp"
#include "core/session/names.hpp"
#include "core/store/document.hpp"
#include "core/store/manifest.hpp"
#include "core/store/queue.hpp"
#include "core/store/recaps.hpp"

#include <algorithm>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace detach {
namespace {

constexpr std::string_view transit_prefix = ".transit-";
/// Leaves a record the room for all that is added to it later.
constexpr std::size_t new_meta_bytes = limits::small_file_bytes - limits::mib;

/// A home may be shared, and another machine's supervisor may be at work in it.
std::string machine_transit_prefix() {
  return fmt::format("{}{:.8}-", transit_prefix, sha256_hex(os::machine_id()));
}

const std::string& own_transit_prefix() {
  static const auto prefix = fmt::format("{}{:.8}-", machine_transit_prefix(), random_token());
  return prefix;
}

Path transit_beside(const Path& folder) {
  return folder.parent_path() / fmt::format("{}{:.8}", own_transit_prefix(), random_token());
}

bool is_left_in_transit(const Path& entry) {
  const auto name = entry.filename().native();
  return name.starts_with(machine_transit_prefix()) && !name.starts_with(own_transit_prefix());
}

/// Release 0.1.0 made the folder first, and could die before its record was in it.
bool remove_if_never_filled(const Path& folder) {
  const auto entries = os::list_folder(folder);
  if (!std::ranges::all_of(entries, [](const Path& file) {
        return file.filename().native().starts_with(meta_file) && file.extension() == ".tmp";
      }))
    return false;
  for (const auto& file : entries)
    unlink(file.c_str());
  return rmdir(folder.c_str()) == 0;
}

Result<> fill_and_place(const Path& draft, const Path& folder, const Meta& meta,
                        const FillFolder& fill_folder) {
  TRY(os::make_folders(draft));
  os::pause_point("session-draft");
  if (fill_folder)
    TRY(fill_folder(draft));
  TRY(save_document(draft / meta_file, meta));
  return os::move_file(draft, folder);
}

} // namespace

StoredSession load_session(const Paths& paths, const ProviderName& provider,
                           const std::string& identifier) {
  StoredSession stored{{.provider = provider, .session_name = identifier, .family = identifier}};
  const auto folder = paths.session(stored.meta);
  if (auto meta = load_document<Meta>(folder / meta_file); !meta)
    stored.damage = meta.error().message;
  else if (meta->session_name != identifier || meta->provider != provider)
    stored.damage = fmt::format("{} describes another session", (folder / meta_file).native());
  else
    stored.meta = std::move(*meta);

  if (auto run = load_document<Run>(folder / run_file);
      run && (stored.damage || run->run_token == stored.meta.run_token))
    stored.run = std::move(*run);
  if (const auto& conversation = stored.meta.conversation)
    stored.checkpoint_at =
        os::modified_at(checkpoint_folder(folder, conversation->id) / manifest_file);
  stored.awaits_setup = stored.meta.worktree && os::exists(folder / setup_file);
  stored.queue = status_of(load_queue(folder));
  if (stored.meta.conversation)
    stored.recaps = load_recaps(folder);
  return stored;
}

std::vector<SessionKey> find_sessions(const Paths& paths) {
  std::vector<SessionKey> keys;
  // A later release may have stored sessions of agents that this one does not know.
  for (const auto& top : os::list_folder(paths.state_root)) {
    const auto provider = ProviderName::parse(top.filename().native());
    for (const auto& folder :
         provider ? os::list_folder(paths.sessions(*provider)) : std::vector<Path>{}) {
      std::error_code ignored;
      if (is_left_in_transit(folder))
        best_effort(os::remove_tree(folder));
      if (is_identifier(*provider, folder.filename().native()) &&
          is_directory(symlink_status(folder, ignored)))
        keys.push_back({*provider, folder.filename()});
    }
  }
  return keys;
}

std::vector<StoredSession> load_sessions(const Paths& paths, const std::vector<SessionKey>& keys) {
  os::pause_point("sessions-load");
  std::vector<StoredSession> sessions;
  sessions.reserve(keys.size());
  for (const auto& key : keys) {
    auto stored = load_session(paths, key.provider, key.identifier);
    if (!stored.damage || !remove_if_never_filled(paths.session(stored.meta)))
      sessions.push_back(std::move(stored));
  }
  return sessions;
}

Result<> create_session(const Paths& paths, const Meta& meta, const FillFolder& fill_folder) {
  const auto folder = paths.session(meta);
  if (os::exists(folder))
    return fail(Code::failed, "cannot create {}: it exists", folder.native());
  if (json::dump(meta).size() > new_meta_bytes)
    return fail(Code::invalid,
                "its command and settings would take more than the limit of {} bytes",
                new_meta_bytes);
  const auto draft = transit_beside(folder);
  auto outcome = fill_and_place(draft, folder, meta, fill_folder);
  if (!outcome)
    best_effort(os::remove_tree(draft));
  return outcome;
}

Result<> save_meta(const Paths& paths, const Meta& meta) {
  return save_document(paths.session(meta) / meta_file, meta);
}

Result<> save_run(const Path& folder, const Run& run) {
  const auto file = folder / run_file;
  if (!run.ending)
    return save_document(file, run, os::Durability::until_reboot);
  if (save_document(file, run))
    return {};
  // On a full disk the end still fits into the block that the start was given.
  return os::write_all(TRY(os::open_file(file, O_WRONLY)).get(), json::dump(run) + '\n');
}

Result<> remove_session(const Paths& paths, const Meta& meta) {
  unlink(paths.holder_socket(meta.session_name).c_str());
  unlink(paths.ssh_agent_link(meta.session_name).c_str());
  const auto folder = paths.session(meta);
  const auto doomed = transit_beside(folder);
  const auto moved = os::move_file(folder, doomed);
  os::pause_point("session-removal");
  // A full disk may refuse even a new name, and deleting is the remedy for that.
  return os::remove_tree(!moved && os::exists(folder) ? folder : doomed);
}

bool is_in_transit(const Path& entry) {
  return entry.filename().native().starts_with(transit_prefix);
}

} // namespace detach
