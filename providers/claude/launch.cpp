// Claude Code's command line.
#include "core/base/encoding.hpp"
#include "providers/claude/claude.hpp"
#include "providers/claude/mode.hpp"

#include <algorithm>

namespace detach {
namespace {

constexpr FlagGrammar grammar{
    .no_value = "--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader "
                "--background|--bg --bare --brief --chrome --continue|-c "
                "--dangerously-skip-permissions --desktop --disable-slash-commands "
                "--exclude-dynamic-system-prompt-sections --fork-session --forward-subagent-text "
                "--help|-h --ide --include-hook-events --include-partial-messages --no-chrome "
                "--no-session-persistence --print|-p --replay-user-messages --restricted "
                "--safe-mode --strict-mcp-config --tmux --verbose --version|-v",
    .one_value = "--agent --agents --append-system-prompt --autocompact --debug-file --effort "
                 "--environment --fallback-model --input-format --json-schema --max-budget-usd "
                 "--max-turns --model --name|-n --output-format --permission-mode "
                 "--permission-prompts --plugin-dir --plugin-url --session-id "
                 "--remote-control-session-name-prefix --setting-sources --settings "
                 "--system-prompt --system-prompt-snapshot",
    .optional_value = "--cloud --debug|-d --from-pr --prompt-suggestions --remote-control "
                      "--resume|-r --teleport --worktree|-w",
    .many_values = "--add-dir --allowedTools|--allowed-tools --betas "
                   "--disallowedTools|--disallowed-tools --file --mcp-config --tools",
};

constexpr std::string_view subcommands =
    "accept-program agents attach auth auto-mode daemon doctor gateway import install kill logs "
    "mcp plugin plugins purge respawn rm setup-token stop ultrareview update upgrade";

constexpr std::string_view first_run_only =
    "--print --input-format --output-format --json-schema --max-turns --include-hook-events "
    "--include-partial-messages --replay-user-messages --from-pr --teleport --cloud";

constexpr std::string_view use_resume = "use 'detach resume UUID' to continue a conversation";
constexpr std::array owned{
    OwnedFlag{"--session-id", "detach assigns the conversation's id"},
    OwnedFlag{"--resume", use_resume},
    OwnedFlag{"--continue", use_resume},
    OwnedFlag{"--fork-session", use_resume},
    OwnedFlag{"--background", "it moves the agent out of detach's sight; use 'detach claude -d'"},
    OwnedFlag{"--tmux", "detach provides the terminal"},
    OwnedFlag{"--worktree", "use 'detach claude --worktree BRANCH'"},
};

/// Takes `flag` out of `given`, and gives it with `value` among the flags that detach adds.
void replace_claude_flag(const std::string& flag, const std::string& value, Arguments& given,
                         Words& added) {
  if (value.empty() || given.value(flag) == value)
    return;
  given.drop(flag);
  added.insert(added.end(), {flag, value});
}

/// The model to name, or "". Left alone, Claude Code takes the one that answered last, but a flag
/// or a variable from the first run would outrank that.
std::string model_to_resume(const Choices& choices, const std::optional<std::string>& first) {
  if (choices.has(choice::model) || !first)
    return choices.get(choice::model);
  const auto requested = choices.get(claude_requested_model);
  return names_claude_model(*first, requested) ? "" : requested;
}

/// Sets up the mode, model and effort of the earlier run, and gives the choices of the new one.
Choices carry_over(const LaunchRequest& request, const ClaudeSettings& settings, Arguments& given,
                   Invocation& invocation) {
  const auto& earlier = *request.earlier;
  auto choices = with_recorded_choices(earlier.choices, earlier.transcript);
  auto& added = invocation.arguments;
  const auto [mode, source, note] = claude_mode_after(earlier, choices, given, settings);
  choices.set(claude_mode, mode);
  invocation.permissions = {claude_mode_name(mode), source};
  if (!note.empty())
    invocation.notes.push_back(note);

  if (given.has("--dangerously-skip-permissions") && mode != claude_bypass) {
    given.drop("--dangerously-skip-permissions");
    added.emplace_back("--allow-dangerously-skip-permissions");
  }
  if (claude_mode_by_flag(given) != mode)
    replace_claude_flag("--permission-mode", mode, given, added);

  const auto by_variable = [&] { return request.environment.get("ANTHROPIC_MODEL"); };
  // After a fallback, the model that answered last is not one that anybody chose.
  const auto first_model =
      given.has("--fallback-model") ? std::nullopt : given.value("--model").or_else(by_variable);
  replace_claude_flag("--model", model_to_resume(choices, first_model), given, added);
  if (given.has("--effort"))
    replace_claude_flag("--effort", choices.get(choice::effort), given, added);

  // Claude Code schedules again what it finds scheduled in a transcript.
  if (earlier.imported && !earlier.choices.has(claude_mode) &&
      !earlier.transcript.scheduled.empty())
    choices.set(claude_scheduler_off, "yes");
  if (choices.has(claude_scheduler_off)) {
    invocation.environment.set("CLAUDE_CODE_DISABLE_CRON", "1");
    invocation.notes.emplace_back(
        "its imported transcript schedules prompts, so scheduling is off in this session");
  }
  return choices;
}

} // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): agent.cpp declares it.
const Agent& claude_agent() {
  static const Claude agent;
  return agent;
}

AgentVariables Claude::variables() const {
  return {
      .settings =
          "ANTHROPIC_*MODEL ANTHROPIC_DEFAULT_* ANTHROPIC_CUSTOM_MODEL_* ANTHROPIC_*BASE_URL "
          "ANTHROPIC_*REGION ANTHROPIC_BEDROCK_REGION_PREFIX ANTHROPIC_BEDROCK_SERVICE_TIER "
          "ANTHROPIC_VERTEX_PROJECT_ID ANTHROPIC_FOUNDRY_RESOURCE ANTHROPIC_*WORKSPACE_ID "
          "ANTHROPIC_GOOGLE_CLOUD_PROJECT ANTHROPIC_GOOGLE_CLOUD_LOCATION ANTHROPIC_BETAS "
          "ANTHROPIC_ORGANIZATION_ID ANTHROPIC_FEDERATION_RULE_ID ANTHROPIC_SERVICE_ACCOUNT_ID "
          "ANTHROPIC_PROFILE ANTHROPIC_CONFIG_DIR ANTHROPIC_IDENTITY_TOKEN_FILE "
          "CLAUDE_CODE_USE_* CLAUDE_CODE_SKIP_*_AUTH CLAUDE_CODE_*_MODEL "
          "CLAUDE_CODE_SUBAGENT_MODEL_FORCE CLAUDE_CODE_EFFORT_LEVEL CLAUDE_CODE_API_BASE_URL "
          "CLAUDE_CODE_DISABLE_1M_CONTEXT CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP "
          "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS CLAUDE_CODE_ENABLE_GATEWAY_MODEL_DISCOVERY "
          "CLAUDE_CODE_RESTRICTED CLAUDE_CODE_SAFE_MODE CLAUDE_CODE_SIMPLE "
          "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB CLAUDE_CODE_SHELL_PREFIX CLAUDE_CODE_DISABLE_CRON "
          "CLAUDE_CODE_ENABLE_TODO_TOOLS CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS "
          "CLOUD_ML_REGION VERTEX_REGION_* GCLOUD_PROJECT GOOGLE_CLOUD_PROJECT "
          "GOOGLE_CLOUD_QUOTA_PROJECT GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_CONFIG "
          "AWS_PROFILE AWS_*REGION AWS_ENDPOINT_URL* AWS_CONFIG_FILE AWS_SHARED_CREDENTIALS_FILE "
          "AZURE_TENANT_ID AZURE_CLIENT_ID DETACH_CLAUDE_MANAGED_DIR "
          "DETACH_MANAGED_PREFERENCES_DIR",
      .secrets = "ANTHROPIC_*API_KEY ANTHROPIC_*AUTH_TOKEN ANTHROPIC_CUSTOM_HEADERS "
                 "CLAUDE_CODE_OAUTH_TOKEN AWS_BEARER_TOKEN_BEDROCK",
      .markers = "CLAUDECODE CLAUDE_CODE_CHILD_SESSION CLAUDE_CODE_SESSION_ID CLAUDE_PID "
                 "CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_CHILD_NOTES_DIR CLAUDE_CODE_MESSAGING_SOCKET "
                 "CLAUDE_CODE_MESSAGING_TOKEN CLAUDE_CODE_SESSION_ATTENDED"};
}

CommandLine Claude::read_command_line(const Words& words) const {
  // With one of these there is no conversation on this terminal, or it is another agent's helper.
  constexpr std::string_view not_interactive =
      "--print --help --version --background --remote --cloud --parent-session-id";
  // They choose the conversation or the folder, and a restored run is given both.
  constexpr std::string_view choosers =
      "--session-id --resume --continue --fork-session --tmux --worktree";
  const auto given = parse_arguments(words, grammar);
  // A subcommand counts even after "--".
  if ((!given.positionals.empty() && is_listed(subcommands, given.positionals.front())) ||
      given.has_any(not_interactive))
    return {};
  const bool has_new_id = given.has("--session-id") || given.has("--fork-session");
  const auto id = given.value(has_new_id ? "--session-id" : "--resume");
  return {.role = CommandLine::Role::interactive,
          .conversation = id && is_uuid(*id) ? id : std::nullopt,
          .saved = flags_to_save(given, fmt::format("{} {}", first_run_only, choosers))};
}

Result<Invocation> Claude::invoke(LaunchRequest request) const {
  auto given = parse_arguments(request.arguments, grammar);
  TRY(refuse_owned(given, owned));
  if (!given.positionals.empty() && is_listed(subcommands, given.positionals.front()))
    return fail(Code::invalid,
                "claude takes '{0}' for a subcommand, not a prompt; run 'claude {0}'",
                given.positionals.front());
  Invocation invocation{.program = TRY(find_program(request)),
                        .environment = request.environment,
                        .saved = flags_to_save(given, first_run_only),
                        .has_prompt = !trim(join(given.positionals, "")).empty(),
                        .prompt = given.positionals};

  const auto id = request.resume.value_or(random_uuid());
  auto& arguments = invocation.arguments;
  arguments = {invocation.program, request.resume ? "--resume" : "--session-id", id};
  if (request.as_latest)
    arguments = {invocation.program, "--continue"};

  Conversation conversation{entry().provider(), id, home(request.environment, request.folder)};
  const auto settings = read_claude_settings(conversation.home, request, given);
  if (request.earlier && (request.resume || request.earlier->choices.has(claude_mode))) {
    conversation.choices = carry_over(request, settings, given, invocation).words();
    request.arguments = given.flag_words();
  } else {
    const auto first = claude_first_mode(given, settings, request.unattended && !request.resume);
    if (first.source == mode_source::detach_default)
      arguments.insert(arguments.end(), {"--permission-mode", first.mode});
    invocation.permissions = {claude_mode_name(first.mode), first.source};
  }
  arguments.insert(arguments.end(), request.arguments.begin(), request.arguments.end());
  invocation.conversation = std::move(conversation);

  // On the main screen, the conversation lands in the terminal's own scrollback.
  invocation.environment.set("CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN", "1");
  // Otherwise the left arrow forks the conversation into Claude Code's own daemon.
  invocation.environment.set("CLAUDE_CODE_DISABLE_AGENT_VIEW", "1");
  return invocation;
}

} // namespace detach
