#include "actors/session/revival.hpp"

#include "actors/session/rescue.hpp"
#include "core/encoding.hpp"
#include "core/session/names.hpp"
#include "core/session/project.hpp"
#include "core/store/sessions.hpp"
#include "providers/agent.hpp"
#include "providers/checkpoint/portable.hpp"
#include "providers/checkpoint/writer.hpp"
#include "providers/conversation_store.hpp"
#include "transports/transport.hpp"

#include <algorithm>

namespace detach {
namespace {

constexpr std::array agents{ProviderKind::claude, ProviderKind::codex};

/// Mends the agent's files from the checkpoint in the session `keeper`, if it has one.
Result<Words> mend(const Paths& paths, const Meta& meta, const Path& keeper, bool insists) {
  const auto& conversation = *meta.conversation;
  os::Fd project_lock;
  if (!meta.shared)
    project_lock = TRY(within("another agent writes to this project",
                              os::try_lock(paths.project_lock(meta.project_dir))));
  TRY(check_unused(conversation));
  const auto lock = TRY(lock_checkpoints(keeper));
  const auto verified = checkpoint::verify(checkpoint_folder(keeper, conversation.id),
                                           conversation.provider, conversation.id);
  if (verified)
    return checkpoint::restore(*verified, conversation, paths.replaced(meta));
  if (verified.error().code == Code::not_found)
    return Words{};
  const auto damage = "the checkpoint is damaged: " + verified.error().message;
  if (!store_of(conversation.provider).find(conversation))
    return fail(Code::failed, "{}; the agent has no transcript of {} either", damage,
                conversation.id);
  if (insists)
    return fail(Code::failed, "{}; 'detach resume {}' continues from the agent's own transcript",
                damage, meta.session_name);
  return Words{damage, "continuing from the agent's own transcript"};
}

/// The conversation to resume; none for a session that never got a prompt.
Result<std::optional<std::string>> prepare_conversation(const Paths& paths, const Meta& meta,
                                                        bool insists, Words& notes) {
  const auto& conversation = meta.conversation;
  if (conversation) {
    notes = TRY(mend(paths, meta, paths.session(meta), insists));
    if (store_of(conversation->provider).find(*conversation))
      return conversation->id;
    if (conversation->prompted_at)
      return fail(
          Code::not_found,
          "conversation {} has no valid transcript in {} and no checkpoint; nothing was started",
          conversation->id, conversation->home.native());
  }
  notes.emplace_back("it never got a prompt, so it starts afresh");
  return std::nullopt;
}

/// What a restored shell shows below its old output.
std::string shell_banner(const Meta& meta) {
  Words command;
  std::ranges::transform(meta.arguments, std::back_inserter(command), shell_quote);
  std::string banner = "restored by detach";
  if (!command.empty())
    banner += "; not run again: " + join(command, " ");
  if (meta.conversation)
    banner += "; for its conversation: detach resume " + meta.conversation->id;
  return printable(banner);
}

Result<Invocation> invoke_again(const Paths& paths, const Meta& meta, Environment environment,
                                bool insists, Words& notes) {
  const auto& provider = provider_of(meta.provider);
  if (meta.provider == ProviderKind::shell)
    return provider.invoke({{}, meta.cwd, std::move(environment)});
  // A missing agent is found out before anything is written.
  TRY(provider.invoke({meta.arguments, meta.cwd, environment}));
  // One that was started without detach never had detach's defaults.
  LaunchWishes wishes{meta.arguments, meta.cwd, std::move(environment)};
  wishes.unattended = !meta.origin;
  if (meta.origin && meta.origin->unresolved && !meta.conversation)
    notes.push_back(fall_back(meta, wishes));
  else
    wishes.resume = TRY(prepare_conversation(paths, meta, insists, notes));
  if (!meta.withheld.empty())
    notes.push_back(fmt::format("left out {}, whose value looked secret and was not saved",
                                join(meta.withheld, ", ")));
  return provider.invoke(std::move(wishes));
}

void use_home(Environment& environment, const Conversation& conversation) {
  if (agent_of(conversation.provider).home(environment, "/") != conversation.home)
    environment.set(conversation.provider == ProviderKind::claude ? "CLAUDE_CONFIG_DIR"
                                                                  : "CODEX_HOME",
                    conversation.home.native());
}

/// A session's meta for a conversation that it did not start.
Result<Meta> draft_for(Conversation conversation, const Path& cwd, const protocol::Caller& caller,
                       const Environment& environment, const Settings& settings) {
  auto meta = TRY(draft_meta(conversation.provider, cwd, caller, settings));
  meta.family = family_of_project(meta.provider, meta.project_dir);
  meta.branch = current_branch(meta.project_dir);
  meta.settings = settings_to_save(environment);
  conversation.prompted_at = meta.created_at;
  meta.conversation = std::move(conversation);
  return meta;
}

} // namespace

Environment environment_for(const Meta& meta, const protocol::Caller& caller) {
  auto environment = environment_of(caller);
  // Their absence is a setting too.
  environment.unset("CLAUDE_CONFIG_DIR");
  environment.unset("CODEX_HOME");
  for (const auto& setting : meta.settings) {
    const auto name = setting.substr(0, setting.find('='));
    const auto value = setting.substr(std::min(setting.size(), name.size() + 1));
    const auto callers = environment.get(name);
    // Programs move between runs, so the caller knows better where they are.
    if (name == "PATH" && callers && callers != value)
      environment.set(name, *callers + ':' + value);
    else if (!callers || !name.ends_with("_BIN"))
      environment.set(name, value);
  }
  return environment;
}

Result<> check_unused(const Conversation& conversation) {
  if (!store_of(conversation.provider).is_in_use(conversation))
    return {};
  return fail(Code::refused, "another {} process has conversation {} open; quit that one first{}",
              name_of(conversation.provider), conversation.id,
              conversation.provider == ProviderKind::codex
                  ? " (Codex's shared daemon lets go a minute after its client)"
                  : "");
}

std::optional<std::pair<Path, Manifest>> find_keeper(const Paths& paths, const std::string& id) {
  std::optional<std::pair<Path, Manifest>> newest;
  for (const auto provider : {ProviderKind::claude, ProviderKind::codex, ProviderKind::shell})
    for (const auto& session : os::list_folder(paths.sessions(provider)))
      if (auto manifest = load_manifest(checkpoint_folder(session, id));
          manifest && manifest->provider != ProviderKind::shell &&
          (!newest || manifest->created_at > newest->second.created_at))
        newest = {session, std::move(*manifest)};
  return newest;
}

Result<Revived> revive(const Paths& paths, const Meta& ended, protocol::Caller caller, bool insists,
                       const Config& config) {
  if (!os::is_folder(ended.cwd))
    return fail(Code::not_found, "its folder {} is gone; put it back, or use export and import",
                ended.cwd.native());

  auto environment = environment_for(ended, caller);
  if (auto parked = parked_launch(paths, ended.session_name)) {
    environment = Environment{std::move(parked->environment)};
    caller.inheritance = std::move(parked->inheritance);
  }
  Revived revived{ended};
  auto invocation = TRY(invoke_again(paths, ended, std::move(environment), insists, revived.notes));

  auto& meta = revived.meta;
  if (meta.provider != ProviderKind::shell &&
      (!meta.conversation || !invocation.conversation ||
       meta.conversation->id != invocation.conversation->id))
    meta.conversation = invocation.conversation;
  meta.run_token = random_token();
  meta.host = os::host_name();
  meta.machine_id = os::machine_id();
  meta.branch = current_branch(meta.project_dir);
  meta.size = caller.attaching ? caller.size : meta.size;
  meta.mark.reset();
  meta.dismissed = meta.end_seen = meta.shutting_down = false;
  meta.keep_awake = false; // It was for a command that is not run again.
  TRY(save_meta(paths, meta));
  if (meta.provider == ProviderKind::shell)
    invocation.banner = shell_banner(meta);
  auto run = launch_holder(paths, meta, invocation, caller, config);
  if (!run)
    best_effort(save_meta(paths, ended));
  revived.run = TRY(std::move(run));
  release_parked(paths, ended.session_name);
  return revived;
}

Result<StartPlan> plan_adoption(const Paths& paths, const std::string& id, protocol::Caller caller,
                                const Settings& settings) {
  auto environment = environment_of(caller);
  std::vector<std::pair<Conversation, Path>> found;
  for (const auto provider : agents) {
    const Conversation candidate{provider, id, agent_of(provider).home(environment, "/")};
    if (const auto live = store_of(provider).find(candidate))
      found.emplace_back(candidate, live->cwd).first.transcript = live->transcript;
  }
  const auto keeper = find_keeper(paths, id);
  if (found.empty() && keeper)
    found.emplace_back(Conversation{keeper->second.provider, id, keeper->second.home},
                       keeper->second.cwd);
  if (found.empty())
    return fail(Code::not_found,
                "neither Claude Code nor Codex has a conversation {}; set "
                "CLAUDE_CONFIG_DIR or CODEX_HOME if it is in another folder",
                id);
  if (found.size() > 1)
    return fail(Code::ambiguous, "both Claude Code and Codex have a conversation {}", id);

  const auto& [conversation, cwd] = found.front();
  use_home(environment, conversation);
  StartPlan plan{TRY(draft_for(conversation, cwd, caller, environment, settings))};
  plan.invocation =
      TRY(provider_of(plan.meta.provider).invoke({{}, plan.meta.cwd, environment, id}));
  plan.caller = std::move(caller);
  plan.prepare = [paths, keeper](const Meta& meta) {
    return mend(paths, meta, keeper ? keeper->first : paths.session(meta), false);
  };
  return plan;
}

Result<StartPlan> plan_import(const Paths& paths, protocol::Import request,
                              const Settings& settings) {
  const auto header = TRY(checkpoint::read_export_header(request.file, paths.scratch()));
  const auto cwd = request.project.value_or(header.cwd);
  if (!os::is_folder(cwd))
    return fail(Code::not_found, "the project {} does not exist here; name it with --project DIR",
                cwd.native());
  const auto environment = environment_of(request.caller);
  const Conversation conversation{header.provider, header.id,
                                  agent_of(header.provider).home(environment, cwd)};
  StartPlan plan{TRY(draft_for(conversation, cwd, request.caller, environment, settings))};
  if (header.name && check_name(*header.name)) {
    plan.meta.display_name = header.name;
    plan.meta.family = family_of_name(header.provider, *header.name);
  }
  plan.meta.dismissed = plan.meta.end_seen = true;
  plan.prepare = [paths, file = std::move(request.file)](Meta meta) -> Result<Words> {
    const auto session = paths.session(meta);
    TRY(checkpoint::import_checkpoint(file, *meta.conversation, meta.cwd,
                                      checkpoint_folder(session, meta.conversation->id),
                                      paths.scratch()));
    meta.shared = true; // Nothing runs yet, so whoever works in the project may go on.
    return mend(paths, meta, session, true);
  };
  return plan;
}

Result<> export_session(const Paths& paths, const Meta& meta, const Path& file) {
  const auto no_conversation =
      fail(Code::refused, "{} has no conversation to export", meta.session_name);
  if (!meta.conversation)
    return no_conversation;
  const auto& conversation = *meta.conversation;
  const auto folder = checkpoint_folder(paths.session(meta), conversation.id);
  const auto lock = TRY(lock_checkpoints(paths.session(meta)));
  if (!TRY(checkpoint::write(folder, {conversation, meta.cwd})).at)
    return no_conversation;
  const auto verified = TRY(checkpoint::verify(folder, conversation.provider, conversation.id));
  return checkpoint::export_checkpoint(
      verified, {store_schema, conversation.provider, conversation.id, meta.cwd, meta.display_name},
      file, paths.scratch());
}

} // namespace detach
