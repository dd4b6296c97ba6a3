// Codex's command line. It rejects a flag that is repeated or conflicts with another, so each
// default gives way to the user's own choice.
#include "core/base/encoding.hpp"
#include "providers/codex/codex.hpp"
#include "providers/codex/policy.hpp"

#include <algorithm>

namespace detach {
namespace {

constexpr FlagGrammar codex_grammar{
    .no_value = "--strict-config --cloud --oss --approve-for-me|--not-so-yolo "
                "--dangerously-bypass-approvals-and-sandbox|--yolo --dangerously-bypass-hook-trust "
                "--worktree --search --no-alt-screen --no-daemon --help|-h --version|-V "
                "--last --all --include-non-interactive",
    .one_value = "--config|-c --enable --disable --remote --remote-auth-token-env --env --model|-m "
                 "--local-provider --profile|-p --sandbox|-s --cd|-C --add-dir "
                 "--ask-for-approval|-a",
    .many_values = "--image|-i",
};

constexpr std::string_view codex_subcommands =
    "agents app-server archive completion debug delete doctor e exec exec-server features fork "
    "help login logout mcp migrate-nfs-db migrate-rollouts plugin queue remote-control review "
    "sandbox "
    "unarchive update";

constexpr std::string_view codex_first_run_only = "--image";

constexpr std::array codex_owned{
    OwnedFlag{"--cd", "the agent works at the project's root; run detach in that project"},
    OwnedFlag{"--remote", "the conversation would run where detach cannot keep it"},
    OwnedFlag{"--worktree", "use 'detach codex --worktree BRANCH'"},
};

Result<> refuse_subcommand(const Arguments& given) {
  if (given.positionals.empty() || given.escaped)
    return {};
  const auto& word = given.positionals.front();
  if (word == "resume")
    return fail(Code::invalid, "use 'detach resume UUID' to continue a conversation");
  if (is_listed(codex_subcommands, word))
    return fail(Code::invalid, "codex takes '{0}' for a subcommand, not a prompt; run 'codex {0}'",
                word);
  return {};
}

/// Codex resumes with its last model unless a flag of the first run names one, even by a profile.
void carry_model(const Choices& choices, Arguments& given, Words& added) {
  const auto names_model = [](const Flag& flag) {
    return flag.name == "--model" || is_listed("model model_reasoning_effort", config_key_of(flag));
  };
  const auto overrides = [&](const Flag& flag) {
    return names_model(flag) || is_listed("--profile --oss", flag.name) ||
           config_key_of(flag) == "model_provider";
  };
  if (!choices.has(choice::model) || std::ranges::none_of(given.flags, overrides))
    return;
  if (given.value("--model") == choices.get(choice::model) && !choices.has(choice::effort))
    return;
  std::erase_if(given.flags, names_model);
  added.insert(added.end(), {"-m", choices.get(choice::model)});
  if (choices.has(choice::effort))
    added.insert(added.end(),
                 {"-c", config_override("model_reasoning_effort", choices.get(choice::effort))});
}

} // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): agent.cpp declares it.
const Agent& codex_agent() {
  static const Codex agent;
  return agent;
}

AgentVariables Codex::variables() const {
  return {.settings = "OPENAI_BASE_URL OPENAI_ORGANIZATION OPENAI_PROJECT CODEX_OSS_BASE_URL "
                      "CODEX_OSS_PORT CODEX_SQLITE_HOME CODEX_CA_CERTIFICATE AWS_PROFILE "
                      "AWS_*REGION DETACH_CODEX_REQUIREMENTS_FILE DETACH_MANAGED_PREFERENCES_DIR",
          .secrets = "OPENAI_API_KEY CODEX_API_KEY CODEX_ACCESS_TOKEN AZURE_OPENAI_API_KEY "
                     "AWS_BEARER_TOKEN_BEDROCK",
          .markers = "CODEX_SESSION_ID CODEX_TOOL_CALL_ID CODEX_CI CODEX_THREAD_ID CODEX_SANDBOX "
                     "CODEX_SANDBOX_NETWORK_DISABLED CODEX_INTERNAL_ORIGINATOR_OVERRIDE"};
}

CommandLine Codex::read_command_line(const Words& words) const {
  // With one of these there is no conversation on this terminal.
  constexpr std::string_view not_interactive = "--help --version --remote --cloud";
  // They choose the conversation or the folder, and a restored run is given both.
  constexpr std::string_view choosers = "--worktree --cd --last --all --include-non-interactive";
  const auto given = parse_arguments(words, codex_grammar);
  const auto verb = given.positionals.empty() || given.escaped ? "" : given.positionals.front();
  if (verb == "app-server")
    return {CommandLine::Role::shared_daemon};
  if ((verb != "fork" && is_listed(codex_subcommands, verb)) || given.has_any(not_interactive))
    return {};
  const bool resumes =
      verb == "resume" && given.positionals.size() > 1 && is_uuid(given.positionals[1]);
  return {.role = CommandLine::Role::interactive,
          .conversation = resumes ? std::optional{given.positionals[1]} : std::nullopt,
          .folder = given.value("--cd"),
          .saved = flags_to_save(given, fmt::format("{} {}", codex_first_run_only, choosers)),
          .may_use_daemon = !given.has("--no-daemon")};
}

Result<Invocation> Codex::invoke(LaunchRequest request) const {
  auto given = parse_arguments(request.arguments, codex_grammar);
  TRY(refuse_owned(given, codex_owned));
  TRY(refuse_subcommand(given));
  Invocation invocation{.program = TRY(find_program(request)),
                        .environment = request.environment,
                        .saved = flags_to_save(given, codex_first_run_only),
                        .has_prompt = !trim(join(given.positionals, "")).empty(),
                        .prompt = given.positionals};

  const auto config_folder = home(request.environment, request.folder);
  auto& arguments = invocation.arguments;
  arguments = {invocation.program};
  if (request.resume) {
    arguments.insert(arguments.end(), {"resume", *request.resume});
    invocation.conversation = {entry().provider(), *request.resume, config_folder};
  }
  // Under Codex's shared daemon, the turn would run outside the session, in another environment.
  for (const auto* flag : {"--no-daemon", "--no-alt-screen"})
    if (!given.has(flag))
      arguments.emplace_back(flag);
  arguments.insert(arguments.end(), {"-C", request.folder});

  const auto config = read_codex_config(config_folder, request, given);
  // For this run only: nothing is written to the user's config.
  if (config.inherits_trust)
    arguments.insert(arguments.end(),
                     {"-c", fmt::format(R"(projects={{{}={{trust_level="trusted"}}}})",
                                        json::Value{request.folder.native()}.dump())});
  const bool takes_defaults = request.unattended && (request.earlier || !request.resume);
  auto chosen = codex_first_policy(config, takes_defaults);
  if (const auto& earlier = request.earlier) {
    auto choices = with_recorded_choices(earlier->choices, earlier->transcript);
    chosen =
        codex_policy_after(*earlier, choices, chosen, config, request.resume.has_value(), given);
    carry_model(choices, given, chosen.flags);
    request.arguments = given.flag_words();
    choices.update(chosen.policy);
    if (invocation.conversation)
      invocation.conversation->choices = choices.words();
  }
  invocation.permissions = {mode_name(chosen.policy), chosen.source};
  if (!chosen.note.empty())
    invocation.notes.push_back(chosen.note);
  arguments.insert(arguments.end(), chosen.flags.begin(), chosen.flags.end());
  arguments.insert(arguments.end(), request.arguments.begin(), request.arguments.end());
  return invocation;
}

} // namespace detach
