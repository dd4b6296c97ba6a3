#include "actors/launch/revival.hpp"

#include "actors/launch/mend.hpp"
#include "actors/launch/rescue.hpp"
#include "actors/launch/setup.hpp"
#include "core/base/encoding.hpp"
#include "core/git/project.hpp"
#include "core/store/sessions.hpp"
#include "providers/agent.hpp"
#include "providers/catalog.hpp"
#include "providers/conversation_store.hpp"
#include "providers/saved_environment.hpp"
#include "transports/transport.hpp"

#include <algorithm>

namespace detach {
namespace {

/// The conversation to resume; none for a session that never got a prompt.
Result<std::optional<std::string>> prepare_conversation(const Paths& paths, const Meta& meta,
                                                        bool insists, Words& notes) {
  const auto& conversation = meta.conversation;
  if (conversation) {
    std::ranges::move(TRY(mend(paths, meta, paths.session(meta), insists)),
                      std::back_inserter(notes));
    if (store_of(conversation->provider).find(*conversation))
      return conversation->id;
    if (conversation->prompted_at)
      return fail(
          Code::not_found,
          "conversation {} has no valid transcript in {} and no checkpoint; nothing was started",
          conversation->id, conversation->home.native());
  }
  notes.emplace_back(meta.starts_with_prompt
                         ? "its first prompt never ran and was not saved, so it starts afresh"
                         : "it never got a prompt, so it starts afresh");
  return std::nullopt;
}

/// What a restored shell shows below its old output.
std::string shell_banner(const Meta& meta) {
  std::string banner = "restored by detach";
  if (!meta.arguments.empty())
    banner += "; not run again: " + shell_words(meta.arguments);
  if (meta.conversation)
    banner += "; for its conversation: detach resume " + meta.conversation->id;
  return printable(banner);
}

Transcript read_transcript(const Conversation& conversation) {
  const auto found = store_of(conversation.provider).find(conversation);
  return found ? fold_stored_transcript(found->transcript,
                                        agent_of(conversation.provider).transcript_fold())
               : Transcript{};
}

/// `request` says which conversation is resumed.
EarlierRun earlier_run(const Meta& meta, const LaunchRequest& request) {
  const auto known = meta.conversation.value_or(Conversation{});
  EarlierRun earlier{.choices = Choices{known.choices},
                     .mode = meta.permissions.value_or(Permissions{}).mode,
                     .withheld = meta.withheld,
                     .imported = meta.imported};
  if (request.resume && meta.conversation)
    earlier.transcript = read_transcript(known);
  else if (request.resume)
    earlier.transcript =
        read_transcript({meta.provider, *request.resume,
                         agent_of(meta.provider).home(request.environment, meta.cwd)});
  return earlier;
}

void note_withheld_flags(const Meta& meta, Words& notes) {
  if (!meta.withheld.empty())
    notes.push_back(fmt::format("left out {}, whose value looked secret and was not saved",
                                join(meta.withheld, ", ")));
}

Result<Invocation> invoke_agent_again(const Paths& paths, const Meta& meta, Environment environment,
                                      bool insists, Words& notes) {
  const auto& provider = provider_of(meta.provider);
  // A missing agent is found out before anything is written.
  TRY(provider.invoke({meta.arguments, meta.cwd, environment}));
  // One that was started without detach never had detach's defaults.
  auto request = launch_request(meta, meta.arguments, std::move(environment));
  request.unattended = !meta.origin;
  if (meta.origin && meta.origin->unresolved && !meta.conversation)
    notes.push_back(fall_back(meta, request));
  else
    request.resume = TRY(prepare_conversation(paths, meta, insists, notes));
  note_withheld_flags(meta, notes);
  request.earlier = earlier_run(meta, request);
  auto invocation = TRY(provider.invoke(std::move(request)));
  notes.insert(notes.end(), invocation.notes.begin(), invocation.notes.end());
  return invocation;
}

/// Where a session goes on whose folder is gone: in the project that its user resumes it from.
Result<Path> moved_folder(const Path& gone, const std::optional<Path>& callers_folder,
                          const Environment& environment, Words& notes) {
  std::error_code error;
  const auto typed_in = std::filesystem::canonical(callers_folder.value_or(""), error);
  auto project = error ? Path{} : project_root(typed_in);
  // An agent may write all over its folder, so one that holds other projects is never taken.
  const auto home = std::filesystem::weakly_canonical(environment.get("HOME").value_or("/"), error);
  if (is_below(gone, project) || is_below(home, project))
    return fail(Code::not_found,
                "its folder {} is gone; put it back, or resume it from the project's new folder",
                gone.native());
  notes.push_back(
      fmt::format("its folder {} is gone, so it goes on in {}", gone.native(), project.native()));
  return project;
}

/// Chooses the folder of the new run. A shell's `cwd` stays the one that it was first started in.
Result<Path> settle_folder(Meta& meta, const RevivalOptions& options,
                           const Environment& environment, Words& notes) {
  const auto last = meta.provider.is_shell() ? meta.last_folder : std::nullopt;
  if (last && os::is_folder(*last))
    return *last;
  meta.last_folder.reset();
  if (!os::is_folder(meta.cwd)) {
    // A task goes on in its main checkout, but only at its user's word.
    auto instead = options.callers_folder;
    if (instead && meta.worktree && os::exists(meta.worktree->repository / ".git"))
      instead = meta.worktree->repository;
    meta.cwd = meta.project_dir = TRY(moved_folder(meta.cwd, instead, environment, notes));
    meta.worktree.reset();
  } else if (last) {
    notes.push_back(fmt::format("its last folder {} is gone, so it starts in {}", last->native(),
                                meta.cwd.native()));
  }
  return meta.cwd;
}

/// A parked session has its whole environment in memory, secrets included.
Environment environment_to_revive(const Paths& paths, const Meta& meta, protocol::Caller& caller,
                                  Words& notes) {
  const auto callers = environment_of(caller);
  if (auto parked = parked_launch(paths, meta.session_name)) {
    Environment environment{std::move(parked->environment)};
    follow_moved_programs(environment, callers, meta.cwd);
    caller.inheritance = std::move(parked->inheritance);
    return environment;
  }
  auto environment = restore_environment(meta, callers);
  if (const auto missing = missing_secrets(meta, environment); !missing.empty())
    notes.push_back(fmt::format("left out the variable {}, which looked secret and was not saved",
                                join(missing, ", ")));
  return environment;
}

/// Notes in `meta` what an agent's new run was launched with.
void note_invocation(Meta& meta, const Invocation& invocation) {
  meta.permissions = invocation.permissions;
  if (!meta.conversation || !invocation.conversation ||
      meta.conversation->id != invocation.conversation->id) {
    meta.conversation = invocation.conversation;
    return;
  }
  meta.conversation->choices = invocation.conversation->choices;
  meta.conversation->permissions.reset();
  // The last run may have died before its first turn was seen.
  if (auto& resumed = *meta.conversation; !resumed.transcript)
    if (const auto found = store_of(resumed.provider).find(resumed))
      resumed.transcript = found->transcript;
}

/// A conversation that a session has since left ran under that session's flags.
void take_keepers_flags(const Paths& paths, const Path& keeper, Meta& meta, Words& notes) {
  if (keeper.parent_path() != paths.sessions(meta.provider))
    return;
  const auto kept = load_session(paths, meta.provider, keeper.filename()).meta;
  take_over_launch(meta, {kept.arguments, kept.withheld, {}, kept.imported});
  note_withheld_flags(meta, notes);
}

void use_home(Environment& environment, const Conversation& conversation) {
  const auto& entry = *find_agent(conversation.provider);
  if (const auto value = entry.variable_for_home(conversation.home);
      value && agent_of(conversation.provider).home(environment, "/") != conversation.home)
    environment.set(entry.home_variable, value->native());
}

Failure no_such_conversation(const std::string& id) {
  Words titles;
  Words variables;
  for (const auto& agent : known_agents()) {
    titles.emplace_back(agent.title);
    variables.emplace_back(agent.home_variable);
  }
  return fail(Code::not_found,
              "neither {} has a conversation {}; set {} if it is in another folder",
              join(titles, " nor "), id, join(variables, " or "));
}

} // namespace

Result<Revived> revive(const Paths& paths, const Meta& ended, protocol::Caller caller,
                       const RevivalOptions& options, const Config& config) {
  Revived revived{ended};
  auto& [meta, run, notes] = revived;
  const auto folder = TRY(settle_folder(meta, options, environment_of(caller), notes));
  auto environment = environment_to_revive(paths, meta, caller, notes);
  Invocation invocation;
  if (meta.provider.is_shell()) {
    invocation = TRY(provider_of(meta.provider).invoke({{}, folder, std::move(environment)}));
    invocation.banner = shell_banner(meta);
  } else if (auto again = TRY(retry_setup(paths, ended, environment))) {
    invocation = std::move(*again);
    note_withheld_flags(meta, notes);
    note_invocation(meta, invocation);
  } else {
    invocation =
        TRY(invoke_agent_again(paths, meta, std::move(environment), options.insists, notes));
    note_invocation(meta, invocation);
  }
  meta.run_token = random_token();
  meta.host = os::host_name();
  meta.machine_id = os::machine_id();
  // What a task's record says was made is true of the branch that it began on.
  if (!meta.worktree)
    meta.branch = current_branch(meta.project_dir);
  meta.size = caller.attaching ? caller.size : meta.size;
  meta.mark.reset();
  meta.dismissed = meta.end_seen = meta.shutting_down = false;
  // These were for a command or a prompt that is not run again.
  meta.keep_awake = false;
  meta.starts_with_prompt &= invocation.setup.has_value();
  TRY(save_meta(paths, meta));

  auto in_folder = meta;
  in_folder.cwd = folder;
  auto launched = launch_holder(paths, in_folder, invocation, caller, config, notes);
  // After a timeout the holder may yet come up, and is then known by the new token.
  if (!launched && launched.error().code != Code::timed_out)
    best_effort(save_meta(paths, ended));
  run = TRY(std::move(launched));
  release_parked(paths, ended.session_name);
  return revived;
}

Result<StartPlan> plan_adoption(const Paths& paths, const std::string& id, protocol::Caller caller,
                                const Settings& settings,
                                const std::optional<Path>& callers_folder) {
  auto environment = environment_of(caller);
  std::vector<std::pair<Conversation, Path>> found;
  for (const auto& agent : known_agents()) {
    const auto provider = agent.provider();
    const Conversation candidate{provider, id, agent_of(provider).home(environment, "/")};
    if (const auto live = store_of(provider).find(candidate))
      found.emplace_back(candidate, live->cwd).first.transcript = live->transcript;
  }
  const auto keeper = find_keeper(paths, id);
  if (found.empty() && keeper && find_agent(keeper->second.provider) != nullptr)
    found.emplace_back(Conversation{keeper->second.provider, id, keeper->second.home},
                       keeper->second.cwd);
  if (found.empty())
    return no_such_conversation(id);
  if (found.size() > 1)
    return fail(Code::ambiguous, "both {} and {} have a conversation {}",
                find_agent(found[0].first.provider)->title,
                find_agent(found[1].first.provider)->title, id);

  auto& [conversation, cwd] = found.front();
  Words notes;
  if (!os::is_folder(cwd))
    cwd = TRY(moved_folder(cwd, callers_folder, environment, notes));
  use_home(environment, conversation);
  StartPlan plan{TRY(draft_for_conversation(conversation, cwd, caller, environment, settings))};
  if (keeper)
    take_keepers_flags(paths, keeper->first, plan.meta, notes);
  LaunchRequest request{plan.meta.arguments, plan.meta.cwd, environment, id};
  request.earlier = earlier_run(plan.meta, request);
  plan.invocation = TRY(provider_of(plan.meta.provider).invoke(std::move(request)));
  note_invocation(plan.meta, *plan.invocation);
  plan.notes = std::move(notes);
  std::ranges::copy(plan.invocation->notes, std::back_inserter(plan.notes));
  plan.caller = std::move(caller);
  plan.prepare = [paths, keeper](const Meta& meta) {
    return mend(paths, meta, keeper ? keeper->first : paths.session(meta), false);
  };
  return plan;
}

} // namespace detach
