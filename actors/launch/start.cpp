#include "actors/launch/start.hpp"

#include "actors/launch/setup.hpp"
#include "actors/runtime/log.hpp"
#include "core/base/encoding.hpp"
#include "core/git/project.hpp"
#include "core/protocol/terminal_requests.hpp"
#include "core/session/names.hpp"
#include "core/store/retained_log.hpp"
#include "core/store/sessions.hpp"
#include "power/logout.hpp"
#include "providers/agent.hpp"
#include "providers/saved_environment.hpp"
#include "transports/multiplexer.hpp"
#include "transports/pty/session_processes.hpp"
#include "transports/transport.hpp"

namespace detach {
namespace {

constexpr std::size_t last_words_lines = 8;
constexpr std::size_t last_words_bytes = 800;

void name_session(Meta& meta, const std::optional<std::string>& name) {
  if (!name && meta.provider.is_agent()) {
    meta.family = family_of_project(meta.provider, meta.project_dir);
    return;
  }
  meta.typed_name = name ? *name : default_shell_name(meta.project_dir);
  meta.family = family_of_name(meta.provider, meta.typed_name);
  if (meta.typed_name != meta.family && (name || meta.typed_name != short_name(meta.family)))
    meta.display_name = meta.typed_name;
}

Result<Launched> prepare_and_launch(const Paths& paths, const StartPlan& plan,
                                    const Config& config) {
  Launched launched{.notes = plan.notes};
  if (plan.prepare) {
    std::ranges::move(TRY(plan.prepare(plan.meta)), std::back_inserter(launched.notes));
    launched.checkpoint_at =
        load_session(paths, plan.meta.provider, plan.meta.session_name).checkpoint_at;
  }
  if (plan.invocation)
    launched.run =
        TRY(launch_holder(paths, plan.meta, *plan.invocation, plan.caller, config, launched.notes));
  return launched;
}

} // namespace

Result<Path> physical_folder(const Path& folder) {
  std::error_code error;
  auto physical = std::filesystem::canonical(folder, error);
  if (!folder.is_absolute())
    return fail(Code::invalid, "the folder '{}' is not an absolute path", folder.native());
  if (error)
    return fail_with(error, "cannot start in {}", folder.native());
  return physical;
}

Environment environment_of(const protocol::Caller& caller) {
  auto environment = caller.environment ? Environment{*caller.environment} : Environment::current();
  // What is started for a caller in a session must not be ended with that session.
  environment.unset(holder::holder_variable);
  return environment;
}

Result<Meta> draft_meta(const ProviderName& provider, const Path& cwd,
                        const protocol::Caller& caller, const Settings& settings) {
  if (settings.config_error)
    return Failure{*settings.config_error};
  Meta meta{.provider = provider,
            .transport = caller.transport.value_or(settings.config.transport),
            .host = os::host_name(),
            .machine_id = os::machine_id(),
            .size = caller.size,
            .created_at = now(),
            .run_token = random_token()};
  TRY(check_transport(meta.transport));
  TRY(protocol::check_size(meta.size));
  meta.cwd = TRY(physical_folder(cwd));
  meta.project_dir = project_root(meta.cwd);
  return meta;
}

Result<Meta> draft_for_conversation(Conversation conversation, const Path& cwd,
                                    const protocol::Caller& caller, const Environment& environment,
                                    const Settings& settings) {
  auto meta = TRY(draft_meta(conversation.provider, cwd, caller, settings));
  meta.family = family_of_project(meta.provider, meta.project_dir);
  meta.branch = current_branch(meta.project_dir);
  save_environment(meta, environment);
  conversation.prompted_at = meta.created_at;
  meta.conversation = std::move(conversation);
  return meta;
}

void take_over_launch(Meta& meta, const protocol::CarriedLaunch& carried) {
  meta.arguments = carried.arguments;
  meta.withheld = carried.withheld;
  meta.conversation->choices = carried.choices;
  meta.imported = carried.imported;
}

LaunchRequest launch_request(const Meta& meta, Words arguments, Environment environment) {
  LaunchRequest request{std::move(arguments), meta.cwd, std::move(environment)};
  // A session whose worktree is gone may go on in any project.
  if (const auto& task = meta.worktree;
      task && task->made_folder &&
      shared_git_folder(meta.cwd) == shared_git_folder(task->started_from))
    request.worktree_of = task->started_from;
  return request;
}

Result<StartPlan> plan_start(const protocol::Start& request, const Settings& settings) {
  auto meta = TRY(draft_meta(request.provider, request.cwd, request.caller, settings));
  if (request.name)
    TRY(check_name(*request.name));
  if (!request.worktree && (request.base || request.no_setup))
    return fail(Code::invalid, "{} needs --worktree BRANCH",
                request.base ? "--base" : "--no-setup");
  meta.shared = request.shared;
  meta.keep_awake = request.keep_awake;
  if (meta.provider.is_agent())
    meta.cwd = meta.project_dir;
  StartPlan plan{std::move(meta), {}, request.caller, request.name.has_value(), request.or_join};
  TRY(complete_plan(request, plan));
  return plan;
}

Result<> complete_plan(const protocol::Start& request, StartPlan& plan) {
  auto& meta = plan.meta;
  const auto environment = environment_of(request.caller);
  const auto& invocation = plan.invocation.emplace(
      TRY(provider_of(meta.provider).invoke(launch_request(meta, request.arguments, environment))));
  name_session(meta, request.name);
  meta.branch = current_branch(meta.project_dir);
  meta.arguments = invocation.saved.words;
  meta.withheld = invocation.saved.withheld;
  save_environment(meta, environment, request.assigned);
  meta.permissions = invocation.permissions;
  meta.starts_with_prompt = invocation.has_prompt;
  meta.conversation = invocation.conversation;
  return {};
}

Result<Launched> carry_out(const Paths& paths, const StartPlan& plan, const Config& config) {
  TRY(create_session(paths, plan.meta, plan.fill_folder));
  auto launched = prepare_and_launch(paths, plan, config);
  // After a timeout the holder may yet come up, and must then be found.
  if (!launched && launched.error().code != Code::timed_out)
    best_effort(remove_session(paths, plan.meta));
  return launched;
}

Result<Run> launch_holder(const Paths& paths, const Meta& meta, Invocation invocation,
                          const protocol::Caller& caller, const Config& config, Words& notes) {
  const bool is_agent = meta.provider.is_agent();
  if (is_agent) {
    const auto folder = paths.session(meta) / "launch";
    TRY(os::remove_tree(folder));
    std::ranges::move(TRY(agent_of(meta.provider).equip(invocation, meta, folder)),
                      std::back_inserter(notes));
  }
  holder::Launch launch{
      .paths = paths,
      .session_name = meta.session_name,
      .session_folder = paths.session(meta),
      .run_token = meta.run_token,
      .program = invocation.program,
      .arguments = invocation.arguments,
      .environment = session_environment(invocation.environment, meta).entries(),
      .cwd = meta.cwd,
      .inheritance = caller.inheritance,
      .size = meta.size,
      .history_lines = config.history_lines,
      .is_agent = is_agent,
      .awaits_viewer = caller.attaching,
      .banner = invocation.banner,
  };
  if (invocation.setup) {
    launch.arguments = with_setup(invocation, launch.session_folder);
    launch.program = launch.arguments.front();
  }
  if (is_agent && !meta.shared)
    launch.project_lock = paths.project_lock(meta.project_dir);
  if (!os::exists(os::sibling_program("detach-holder")))
    return fail(Code::failed,
                "the release that detachd runs has been removed; run 'detach restart --all'");
  const auto& transport = transport_named(meta.transport);
  if (auto* multiplexer = transport.multiplexer(paths))
    multiplexer->configure(config);
  return transport.launch(launch, [&](int pid) {
    if (const auto moved = power::shelter_holder(pid, meta.session_name); !moved)
      log("cannot give {} a scope of its own: {}", meta.session_name, moved.error().message);
  });
}

Failure early_exit(const Paths& paths, const Meta& meta, int status) {
  const auto output = strip_styles(read_retained_log(paths.session(meta)));
  Words lines;
  for (const auto line : split(last_lines(output, last_words_lines), '\n'))
    if (!trim(line).empty())
      lines.emplace_back(trim(line));
  const auto words = join(lines, " | ");
  return fail(Code::failed, "{} exited at once with status {}: {}; see 'detach logs {}'",
              name_of(meta.provider), status,
              words.empty() ? "no output" : cut_to_bytes(words, last_words_bytes),
              meta.session_name);
}

} // namespace detach
