// Reading and writing the sessions' folders.
#pragma once

#include "core/session/queue_status.hpp"
#include "core/session/recap.hpp"
#include "core/store/paths.hpp"

#include <functional>

namespace detach {

inline constexpr std::string_view meta_file = "meta.json";
inline constexpr std::string_view run_file = "run.json";
/// Exists until the setup command has succeeded, and so the agent has started.
inline constexpr std::string_view setup_file = "setup.json";

struct StoredSession {
  /// If `damage` is set, only what the folder's name and place tell.
  Meta meta;
  /// Why meta.json is unusable.
  std::optional<std::string> damage;
  std::optional<Run> run;
  std::optional<Time> checkpoint_at;
  bool awaits_setup = false;
  QueueStatus queue;
  /// Only until the session's `TurnLog` has taken them.
  Recaps recaps;
};

/// Where a session's folder is.
struct SessionKey {
  ProviderName provider;
  std::string identifier;
};

// These two remove what an earlier supervisor left half made or half deleted, so only the
// supervisor may call them.

/// Every session folder.
std::vector<SessionKey> find_sessions(const Paths& paths);
/// Damaged or not.
std::vector<StoredSession> load_sessions(const Paths& paths, const std::vector<SessionKey>& keys);

StoredSession load_session(const Paths& paths, const ProviderName& provider,
                           const std::string& identifier);

/// Puts more into a new session's folder, which is not yet in its place.
using FillFolder = std::function<Result<>(const Path& folder)>;

/// Makes the folder of a new session, which appears whole or not at all. Fails if it exists.
Result<> create_session(const Paths& paths, const Meta& meta, const FillFolder& fill_folder = {});
Result<> save_meta(const Paths& paths, const Meta& meta);
Result<> save_run(const Path& folder, const Run& run);
/// The session is gone in one step, before any of its files.
Result<> remove_session(const Paths& paths, const Meta& meta);
/// Whether an entry beside the sessions' folders is one that is being made or deleted.
bool is_in_transit(const Path& entry);

} // namespace detach
