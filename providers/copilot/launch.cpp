// Copilot's command line.
#include "core/base/encoding.hpp"
#include "providers/copilot/copilot.hpp"
#include "providers/copilot/permissions.hpp"

#include <algorithm>

namespace detach {
namespace copilot {
namespace {

constexpr FlagGrammar grammar{
    .no_value = "--acp --allow-all|--yolo --allow-all-mcp-server-instructions --allow-all-paths "
                "--allow-all-tools --allow-all-urls --assisted-approval --autopilot --banner "
                "--continue --disable-builtin-mcps --disable-client-telemetry --disallow-temp-dir "
                "--enable-all-github-mcp-tools --enable-memory --experimental --fleet --help|-h "
                "--no-ask-user --no-auto-update --no-bash-env --no-color --no-custom-instructions "
                "--no-eager-powershell-resolution --no-experimental --no-mouse --no-remote "
                "--no-remote-export --plain-diff --plan --remote --remote-export --screen-reader "
                "--server --share-gist --silent|-s --trust-folder --version|-v",
    .one_value = "-C --add-dir --add-github-mcp-tool --add-github-mcp-toolset "
                 "--additional-mcp-config --agent --attachment --auto-tier --context "
                 "--disable-mcp-server --dynamic-retrieval --enable-mcp-server "
                 "--environment-compute-id --environment-host --extension-sdk-path "
                 "--interactive|-i --log-dir --log-level --max-ai-credits "
                 "--max-autopilot-continues --mcp-github-auth --mode --model --name|-n "
                 "--output-format --plugin-dir --prompt|-p --reasoning-effort --session-id "
                 "--stream --usage-output-file",
    .optional_value = "--bash-env --connect --mouse --resume|-r --share --worktree|-w",
    .many_values = "--allow-tool --allow-url --available-tools --deny-tool --deny-url "
                   "--excluded-tools --secret-env-vars",
};

constexpr std::string_view subcommands =
    "app completion config help init instruction login lsp mcp memories plugin sandbox sessions "
    "skill update version workflow";

/// They belong to the first prompt, or Copilot saves them in its config.
constexpr std::string_view first_run_only =
    "--interactive --prompt --attachment --fleet --name --silent --output-format --share "
    "--share-gist --trust-folder --mouse --no-mouse --bash-env --no-bash-env --experimental "
    "--no-experimental --dynamic-retrieval";

constexpr std::string_view use_resume = "use 'detach resume UUID' to continue a conversation";
constexpr std::string_view no_terminal = "the agent would not run on the session's terminal";
constexpr std::array owned{
    OwnedFlag{"--session-id", "detach assigns the conversation's id"},
    OwnedFlag{"--resume", use_resume},
    OwnedFlag{"--continue", use_resume},
    OwnedFlag{"-C", "run detach in that project"},
    OwnedFlag{"--worktree", "use 'detach copilot --worktree BRANCH'"},
    OwnedFlag{"--acp", no_terminal},
    OwnedFlag{"--connect", no_terminal},
    OwnedFlag{"--environment-host", no_terminal},
    OwnedFlag{"--server", no_terminal},
};

constexpr std::string_view mode_flags = "--mode --plan --autopilot";
constexpr std::string_view granting_flags =
    "--allow-all --allow-all-tools --allow-all-paths --allow-all-urls --assisted-approval";

bool allows_all_tools(const Arguments& given, const Environment& environment) {
  const auto value = in_lower_case(trim(environment.get("COPILOT_ALLOW_ALL").value_or("")));
  return given.has("--allow-all-tools") || is_listed("true 1 yes on y", value);
}

/// Takes out of the first run's flags what has since been changed or withdrawn. What was granted
/// since, Copilot takes from the transcript.
void carry_over(const Choices& last, const LaunchRequest& request, Arguments& given,
                Invocation& invocation) {
  const bool is_narrowed =
      given.has("--allow-all") && last.has(approval) && last.get(approval) != "allow-all";
  // Nothing then shows whether its user had taken an approval back.
  const bool is_unknown =
      request.resume && last.words().empty() && request.earlier->transcript.turns.empty();
  if (is_unknown && given.has_any(granting_flags))
    invocation.notes.emplace_back("it runs without its --allow flags, since its last mode is not "
                                  "known");
  if (is_narrowed || is_unknown || last.has(revoked) ||
      has_lost_restriction(request.earlier->withheld)) {
    given.drop(granting_flags);
    invocation.environment.unset("COPILOT_ALLOW_ALL");
    invocation.environment.unset("COPILOT_ASSISTED_APPROVAL");
  }
  if (last.has(mode) && last.get(mode) != "autopilot") {
    given.drop(mode_flags);
    given.add("--mode", last.get(mode));
  } else if (last.has(mode) && (given.has("--plan") || given.value("--mode") != "autopilot")) {
    given.drop("--mode --plan");
  }
  for (const auto& [flag, key] :
       {std::pair{"--model", choice::model}, {"--reasoning-effort", choice::effort}})
    if (given.has(flag) && last.has(key)) {
      given.drop(flag);
      given.add(flag, last.get(key));
    }
}

} // namespace
} // namespace copilot

// NOLINTNEXTLINE(misc-use-internal-linkage): agent.cpp declares it.
const Agent& copilot_agent() {
  static const Copilot agent;
  return agent;
}

AgentVariables Copilot::variables() const {
  return {.settings = "COPILOT_MODEL COPILOT_AUTO_TIER COPILOT_OFFLINE COPILOT_PROVIDER_BASE_URL "
                      "COPILOT_PROVIDER_TYPE COPILOT_PROVIDER_WIRE_* COPILOT_PROVIDER_TRANSPORT "
                      "COPILOT_PROVIDER_AZURE_API_VERSION COPILOT_PROVIDER_MODEL_ID "
                      "COPILOT_PROVIDER_MAX_* COPILOT_GH_HOST COPILOT_ALLOW_ALL "
                      "COPILOT_ASSISTED_APPROVAL COPILOT_PLAN_THEN_AUTOPILOT "
                      "COPILOT_CUSTOM_INSTRUCTIONS_DIRS",
          .secrets = "COPILOT_GITHUB_TOKEN COPILOT_PROVIDER_API_KEY* COPILOT_PROVIDER_BEARER_TOKEN "
                     "COPILOT_PROVIDER_HEADERS",
          .markers = "COPILOT_AGENT_SESSION_ID COPILOT_CLI"};
}

CommandLine Copilot::read_command_line(const Words& words) const {
  using namespace copilot;
  const auto given = parse_arguments(words, grammar);
  if (!given.positionals.empty() ||
      given.has_any("--prompt --help --version --acp --server --connect --environment-host"))
    return {};
  const auto id = given.value(given.has("--session-id") ? "--session-id" : "--resume");
  // Copilot goes into the folder of -C itself, so its process tells that.
  constexpr std::string_view choosers = "--session-id --resume --continue --worktree -C";
  return {.role = CommandLine::Role::interactive,
          .conversation = id && is_uuid(*id) ? id : std::nullopt,
          .saved = flags_to_save(given, fmt::format("{} {}", first_run_only, choosers))};
}

Result<Invocation> Copilot::invoke(LaunchRequest request) const {
  using namespace copilot;
  auto given = parse_arguments(request.arguments, grammar);
  TRY(refuse_owned(given, owned));
  const auto& words = given.positionals;
  if (!words.empty() && !given.escaped && is_listed(subcommands, words.front()))
    return fail(Code::invalid,
                "copilot takes '{0}' for a subcommand, not a prompt; run 'copilot {0}'",
                words.front());
  const auto flagged = given.value(given.has("--prompt") ? "--prompt" : "--interactive");
  if (flagged && !words.empty())
    return fail(Code::invalid, "copilot takes one prompt, and '{:.60}' would be a second",
                words.front());
  const auto prompt = flagged.value_or(join(words, " "));
  Invocation invocation{.program = TRY(find_program(request)),
                        .environment = request.environment,
                        .saved = flags_to_save(given, first_run_only),
                        .has_prompt = !trim(prompt).empty()};

  const auto id = request.resume.value_or(random_uuid());
  auto& arguments = invocation.arguments;
  arguments = {invocation.program, "--session-id=" + id};
  // Without -C, it goes back to the folder that the transcript names.
  if (request.resume)
    arguments = {invocation.program, "--resume=" + id, "-C", request.folder};
  if (invocation.has_prompt)
    invocation.prompt = {prompt};
  // Copilot itself takes any plain word for a subcommand.
  if (invocation.has_prompt && !flagged)
    arguments.push_back("--interactive=" + prompt);

  Choices choices;
  if (request.earlier) {
    choices = with_recorded_choices(request.earlier->choices, request.earlier->transcript);
    carry_over(choices, request, given, invocation);
  }
  choices.set(all_tools, allows_all_tools(given, invocation.environment) ? "yes" : "");
  const bool is_flagged = given.has_any(mode_flags) || given.has_any(granting_flags);
  const auto* source = is_flagged ? mode_source::flag : mode_source::agent_default;
  invocation.permissions = {mode_name(choices), request.earlier ? mode_source::carried : source};
  std::ranges::move(given.flag_words(), std::back_inserter(arguments));
  invocation.conversation = {.provider = entry().provider(),
                             .id = id,
                             .home = home(request.environment, request.folder),
                             .choices = choices.words()};
  return invocation;
}

} // namespace detach
