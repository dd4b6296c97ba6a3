// Gemini CLI's command line.
#include "core/base/encoding.hpp"
#include "providers/gemini/chats.hpp"
#include "providers/gemini/gemini.hpp"
#include "providers/gemini/settings.hpp"

#include <algorithm>

namespace detach {
namespace {

constexpr FlagGrammar gemini_grammar{
    .no_value = "--accept-raw-output-risk --acp|--experimental-acp --debug|-d --help|-h "
                "--list-extensions|-l --list-models --list-sessions --no-sandbox --raw-output "
                "--sandbox|-s --screen-reader --skip-trust|--skipTrust --version|-v --yolo|-y|--y",
    .one_value = "--admin-policy --allowed-mcp-server-names --allowed-tools "
                 "--approval-mode|--approvalMode --delete-session --extensions|-e "
                 "--include-directories --model|-m --output-format|-o --policy --prompt|-p "
                 "--prompt-interactive|-i|--promptInteractive --session-file|--sessionFile "
                 "--session-id|--sessionId",
    .optional_value = "--resume|-r --worktree|-w",
};

constexpr std::string_view gemini_subcommands =
    "extension extensions gemma hook hooks mcp models skill skills";

/// A prompt beside --resume goes out without the earlier turns, and into a second file for which
/// Gemini CLI later deletes the conversation.
constexpr std::string_view gemini_first_run_only = "--prompt --prompt-interactive --output-format";

constexpr std::string_view resume_by_detach = "use 'detach resume UUID' to continue a conversation";
constexpr std::array gemini_owned{
    OwnedFlag{"--session-id", "detach assigns the conversation's id"},
    OwnedFlag{"--resume", resume_by_detach},
    OwnedFlag{"--session-file", resume_by_detach},
    OwnedFlag{"--worktree", "use 'detach gemini --worktree BRANCH'"},
    OwnedFlag{"--acp", "it leaves no terminal to supervise"},
};

bool has_gemini_subcommand(const Arguments& given) {
  return !given.positionals.empty() && !given.escaped &&
         is_listed(gemini_subcommands, given.positionals.front());
}

Permissions gemini_first_mode(const Arguments& given, const GeminiSettings& settings) {
  if (given.has("--yolo") && is_listed("true", given.value("--yolo").value_or("true")))
    return {"yolo", mode_source::flag};
  if (const auto mode = given.value("--approval-mode"))
    return {*mode, mode_source::flag};
  if (!settings.mode.empty())
    return {settings.mode, settings.source};
  return {"default", mode_source::agent_default};
}

/// The mode for a run that follows `earlier`, where a new one would get `first`.
Permissions gemini_mode_after(const EarlierRun& earlier, const std::string& first, Words& notes) {
  const auto last = earlier.choices.get(gemini_mode);
  std::string_view doubt;
  if (!is_listed("plan default auto_edit yolo", last))
    doubt = "its last mode is not known";
  else if (!earlier.withheld.empty())
    doubt = "a flag that may have restricted it was not saved";
  else if (last == "yolo" && first != "yolo")
    doubt = "no flag of yours allows yolo";
  if (doubt.empty() || width_of_gemini_mode(last) <= width_of_gemini_mode("default"))
    return {last, mode_source::carried};
  const auto* strict = first == "plan" ? "plan" : "default";
  notes.push_back(fmt::format("it runs in the stricter mode {}, since {}", strict, doubt));
  return {strict, mode_source::stricter};
}

/// Sets up the mode and model of the earlier run, and gives the choices of the new one.
Choices carry_over_gemini(const EarlierRun& earlier, const GeminiSettings& settings,
                          Arguments& given, Invocation& invocation) {
  auto choices = earlier.choices;
  auto& added = invocation.arguments;
  const auto first = gemini_first_mode(given, settings);
  const auto& mode =
      invocation.permissions.emplace(gemini_mode_after(earlier, first.mode, invocation.notes)).mode;
  choices.set(gemini_mode, mode);
  // Which layer of settings counts depends on trust, so beside any the mode is named.
  if (mode != first.mode || first.source == settings.source) {
    given.drop("--yolo --approval-mode");
    added.insert(added.end(), {"--approval-mode", mode});
  }
  if (choices.has(choice::model)) {
    given.drop("--model");
    added.insert(added.end(), {"--model", choices.get(choice::model)});
  }
  return choices;
}

/// Returns false if Gemini CLI may ask whether to trust the folder.
bool settle_gemini_trust(const Path& home, const LaunchRequest& request, const Arguments& given,
                         Words& added) {
  const auto trusts = std::bind_front(gemini_trusts, home, request.environment);
  if (given.has("--skip-trust") || trusts(request.folder).has_value())
    return true;
  if (!request.worktree_of || trusts(*request.worktree_of) != true)
    return false;
  added.emplace_back("--skip-trust");
  return true;
}

} // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): agent.cpp declares it.
const Agent& gemini_agent() {
  static const Gemini agent;
  return agent;
}

AgentVariables Gemini::variables() const {
  return {.settings = "GEMINI_MODEL GEMINI_SANDBOX* GEMINI_SYSTEM_MD GEMINI_RESTRICTED_MODE "
                      "GEMINI_CLI_TRUST_WORKSPACE GEMINI_CLI_*_PATH GEMINI_CLI_USE_COMPUTE_ADC "
                      "GEMINI_DEFAULT_AUTH_TYPE GOOGLE_GEMINI_BASE_URL GOOGLE_VERTEX_BASE_URL "
                      "GOOGLE_GENAI_* GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_PROJECT_ID "
                      "GOOGLE_CLOUD_LOCATION GOOGLE_APPLICATION_CREDENTIALS CODE_ASSIST_ENDPOINT "
                      "SEATBELT_PROFILE",
          .secrets = "GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_CLOUD_ACCESS_TOKEN "
                     "GEMINI_CLI_CUSTOM_HEADERS",
          .markers = "GEMINI_CLI GEMINI_CLI_IN_SHELL GEMINI_CLI_NESTED_SESSION"};
}

CommandLine Gemini::read_command_line(const Words& words) const {
  constexpr std::string_view not_interactive =
      "--prompt --acp --help --version --list-extensions --list-models --list-sessions "
      "--delete-session";
  constexpr std::string_view choosers = "--session-id --resume --session-file --worktree";
  const auto given = parse_arguments(words, gemini_grammar);
  if (has_gemini_subcommand(given) || given.has_any(not_interactive))
    return {};
  // --resume also takes "latest" or a place in a list, which prove nothing.
  const auto id = given.value(given.has("--session-id") ? "--session-id" : "--resume");
  return {.role = CommandLine::Role::interactive,
          .conversation = id && is_uuid(*id) ? id : std::nullopt,
          .saved = flags_to_save(given, fmt::format("{} {}", gemini_first_run_only, choosers))};
}

Result<Invocation> Gemini::invoke(LaunchRequest request) const {
  auto given = parse_arguments(request.arguments, gemini_grammar);
  TRY(refuse_owned(given, gemini_owned));
  if (has_gemini_subcommand(given))
    return fail(Code::invalid,
                "gemini takes '{0}' for a subcommand, not a prompt; run 'gemini {0}'",
                given.positionals.front());
  auto words = given.positionals;
  if (const auto flagged = given.value("--prompt-interactive"))
    words.insert(words.begin(), *flagged);
  const std::string prompt{trim(join(words, " "))};
  if (request.resume && (!prompt.empty() || given.has("--prompt")))
    return fail(Code::refused, "Gemini CLI loses a conversation that it resumes with a prompt");
  Invocation invocation{.program = TRY(find_program(request)),
                        .environment = request.environment,
                        .saved = flags_to_save(given, gemini_first_run_only),
                        .prompt = words};
  given.drop("--prompt-interactive");

  const auto folder = home(request.environment, request.folder);
  const bool has_been_used = request.resume.has_value();
  if (const auto file =
          has_been_used ? gemini_chats::find_transcript(folder, *request.resume) : std::nullopt;
      file && !gemini_chats::is_resumable(*file)) {
    request.resume.reset();
    invocation.notes.emplace_back(
        "each of its prompts was cancelled or failed, which leaves Gemini "
        "CLI nothing to resume, so it starts afresh");
  }
  Conversation conversation{entry().provider(), request.resume.value_or(random_uuid()), folder};
  auto& arguments = invocation.arguments;
  arguments = {invocation.program, request.resume ? "--resume" : "--session-id", conversation.id};

  const auto settings = read_gemini_settings(folder, request);
  if (request.earlier && (has_been_used || request.earlier->choices.has(gemini_mode)))
    conversation.choices = carry_over_gemini(*request.earlier, settings, given, invocation).words();
  else
    invocation.permissions = gemini_first_mode(given, settings);
  const bool is_trust_settled = settle_gemini_trust(folder, request, given, arguments);
  std::ranges::move(given.flag_words(), std::back_inserter(arguments));

  // It would run the prompt behind its trust dialog, and after the answer fail to start again with
  // an id that is then taken.
  invocation.has_prompt = !prompt.empty() && is_trust_settled;
  if (invocation.has_prompt)
    arguments.push_back("--prompt-interactive=" + prompt);
  else
    invocation.prompt_to_queue = prompt;
  invocation.conversation = std::move(conversation);
  return invocation;
}

Result<Words> Gemini::equip(Invocation& invocation, const Meta& meta, const Path&) const {
  const bool is_new = !meta.conversation || !meta.conversation->prompted_at;
  if (!is_new || os::exists(home(invocation.environment, meta.cwd) / entry().extension.folder))
    return Words{};
  return Words{"turns after a /clear or /resume inside Gemini CLI are not followed or saved; "
               "'detach setup gemini' adds that"};
}

} // namespace detach
