#include "actors/launch/rescue.hpp"

#include "actors/launch/mend.hpp"
#include "core/git/project.hpp"
#include "core/session/names.hpp"
#include "core/store/outside.hpp"
#include "providers/outside/command_line.hpp"
#include "providers/saved_environment.hpp"

namespace detach {
namespace {

/// The conversation that the agent itself would continue there, unless a process has it open.
std::optional<Conversation> latest_unused(const Meta& meta, const Environment& environment) {
  const auto& agent = agent_of(meta.provider);
  const auto latest = agent.latest_conversation(agent.home(environment, meta.cwd), meta.cwd);
  return latest && check_unused(*latest) ? latest : std::nullopt;
}

/// The folder's latest conversation, if nothing suggests that it is another agent's.
std::optional<std::string> presume(const Paths& paths, const Outsider& outsider, const Meta& meta) {
  if (outsider.has_neighbour)
    return std::nullopt;
  auto environment = Environment{meta.settings};
  environment.set("HOME", Environment::current().get("HOME").value_or("/"));
  const auto latest = latest_unused(meta, environment);
  if (!latest || os::modified_at(*latest->transcript) < outsider.started_at ||
      find_keeper(paths, latest->id))
    return std::nullopt;
  return latest->id;
}

/// Gives an entry of someone else's list what a survey would have.
Result<> complete_listed_agent(Outsider& outsider, const Environment& environment) {
  auto line = read_command_line(outsider.provider, outsider.flags);
  if (line.role != CommandLine::Role::interactive)
    return fail(Code::refused, "by its flags it was not interactive");
  outsider.flags = std::move(line.saved.words);
  outsider.withheld = std::move(line.saved.withheld);
  outsider.settings = settings_to_save(environment);
  outsider.cwd = line.folder ? outsider.cwd / *line.folder : outsider.cwd;
  const auto home = agent_of(outsider.provider).home(environment, outsider.cwd);
  if (!outsider.conversation && line.conversation)
    outsider.conversation = {.id = *line.conversation};
  if (!outsider.conversation)
    return {};
  // With `prompted_at`, a transcript that is missing is an error rather than a blank conversation.
  outsider.conversation = {outsider.provider, outsider.conversation->id, home, {}, now()};
  return check_unused(*outsider.conversation);
}

Result<Meta> draft_for(const Outsider& outsider, const protocol::Caller& caller,
                       const Settings& settings) {
  if (find_agent(outsider.provider) == nullptr || !outsider.cwd.is_absolute() ||
      (outsider.conversation && !as_conversation_id(outsider.conversation->id)))
    return fail(Code::invalid,
                "an outsider is an agent, with an absolute folder and a conversation's id or none");
  // A folder that is missing now may be on a disk that is not mounted yet.
  const bool has_folder = os::is_folder(outsider.cwd);
  auto meta = TRY(draft_meta(outsider.provider, has_folder ? outsider.cwd : "/", caller, settings));
  if (!has_folder)
    meta.cwd = meta.project_dir = outsider.cwd;
  meta.family = family_of_project(meta.provider, meta.project_dir);
  meta.branch = current_branch(meta.project_dir);
  meta.arguments = outsider.flags;
  meta.withheld = outsider.withheld;
  meta.settings = outsider.settings;
  // Nothing kept other agents out of its project before.
  meta.shared = true;
  meta.conversation = outsider.conversation;
  meta.origin = {outsider.key, !outsider.conversation};
  meta.end_seen = true;
  return meta;
}

} // namespace

Result<StartPlan> plan_rescue(const Paths& paths, protocol::Rescue request,
                              const Settings& settings) {
  auto& outsider = request.outsider;
  if (request.is_hearsay && outsider.provider.is_agent())
    TRY(complete_listed_agent(outsider, environment_of(request.caller)));
  StartPlan plan{TRY(draft_for(outsider, request.caller, settings))};
  if (!outsider.conversation)
    plan.meta.origin->presumed = presume(paths, outsider, plan.meta);
  plan.prepare = [paths, outsider, lost_tab = request.lost_tab](const Meta& meta) -> Result<Words> {
    if (lost_tab)
      TRY(save_tab(paths, {store_schema, meta.session_name, outsider.process, outsider.place}));
    // Last, because a failure removes the session's folder with all that is in it.
    if (const auto kept = outsider_folder(paths, outsider.key) / "checkpoint"; os::exists(kept))
      TRY(os::move_file(kept, paths.session(meta) / "checkpoint"));
    return {};
  };
  return plan;
}

Result<> check_revivable(const Outsider& outsider, const protocol::Caller& caller,
                         const Settings& settings) {
  if (!os::is_folder(outsider.cwd))
    return fail(Code::not_found, "its folder {} is gone", outsider.cwd.native());
  const auto meta = TRY(draft_for(outsider, caller, settings));
  TRY(provider_of(meta.provider)
          .invoke({meta.arguments, meta.cwd, restore_environment(meta, environment_of(caller))}));
  return {};
}

std::string fall_back(const Meta& meta, LaunchRequest& request) {
  const auto& presumed = meta.origin->presumed;
  if (!presumed || latest_unused(meta, request.environment).value_or(Conversation{}).id != presumed)
    return "its conversation is not known, so it starts afresh";
  request.resume = presumed;
  request.as_latest = true;
  return "its conversation is not known, so it continues the latest in its folder";
}

} // namespace detach
