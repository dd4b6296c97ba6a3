// Bringing a conversation back: in the session that had it, or in a new one. All of this blocks.
#pragma once

#include "actors/session/launch.hpp"
#include "core/protocol/keeping_requests.hpp"
#include "core/store/manifest.hpp"

namespace detach {

/// The caller's secrets with the session's own settings.
Environment environment_for(const Meta& meta, const protocol::Caller& caller);
/// Refuses a conversation that any process has open.
Result<> check_unused(const Conversation& conversation);
/// The folder of the session with the newest checkpoint of that conversation.
std::optional<std::pair<Path, Manifest>> find_keeper(const Paths& paths, const std::string& id);

struct Revived {
  Meta meta;
  Run run;
  Words notes;
};

/// Starts a new run of an ended session, with the folder, flags and config folder that it had.
/// With `insists`, a checkpoint that is damaged is an error even if the live transcript would do.
Result<Revived> revive(const Paths& paths, const Meta& ended, protocol::Caller caller, bool insists,
                       const Config& config);

/// A new session for a conversation that no agent's session has: one in the caller's own agent
/// folders, or one that a session has since left.
Result<StartPlan> plan_adoption(const Paths& paths, const std::string& id, protocol::Caller caller,
                                const Settings& settings);

/// A new, stopped session for an exported conversation.
Result<StartPlan> plan_import(const Paths& paths, protocol::Import request,
                              const Settings& settings);
Result<> export_session(const Paths& paths, const Meta& meta, const Path& file);

} // namespace detach
