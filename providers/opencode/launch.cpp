// opencode's command line. Its own permissions are the user's, so detach adds no flag to a first
// run.
#include "providers/opencode/opencode.hpp"

#include <algorithm>

namespace detach::opencode {
namespace {

constexpr FlagGrammar grammar{
    .no_value = "--continue|-c --fork --auto|--yolo|--dangerously-skip-permissions --mini --pure "
                "--print-logs --mdns --no-mdns --no-replay --help|-h --version|-v",
    .one_value = "--model|-m --session|-s --prompt --agent --port --hostname --mdns-domain "
                 "--log-level --replay-limit",
    .many_values = "--cors",
};

constexpr std::string_view subcommands =
    "acp agent attach auth completion console db debug export generate github import mcp models "
    "plug plugin pr providers run serve session stats uninstall upgrade web";

constexpr std::string_view resume_instead = "use 'detach resume ID' to continue a conversation";
constexpr std::string_view needs_plugin =
    "detach follows a conversation by a plugin, which it rules out";
constexpr std::array owned{
    OwnedFlag{"--session", resume_instead}, OwnedFlag{"--continue", resume_instead},
    OwnedFlag{"--fork", resume_instead},    OwnedFlag{"--pure", needs_plugin},
    OwnedFlag{"--mini", needs_plugin},
};

/// opencode takes a lone word for its folder. Here that is a prompt, as with the other agents.
Result<Words> prompt_in(const Arguments& given, const Path& folder) {
  const auto& words = given.positionals;
  const auto flagged = given.value("--prompt");
  if (flagged && !words.empty())
    return fail(Code::invalid, "give the prompt once, with --prompt or without");
  if (flagged)
    return Words{*flagged};
  if (words.empty() || given.escaped)
    return words;
  if (is_listed(subcommands, words.front()))
    return fail(Code::invalid,
                "opencode takes '{0}' for a subcommand, not a prompt; run 'opencode {0}'",
                words.front());
  if (words.size() == 1 && !words.front().empty() && os::is_folder(folder / words.front()))
    return fail(Code::invalid,
                "'{}' is a folder; the agent works at the project's root, so run detach there",
                words.front());
  return words;
}

void set_flag(Arguments& given, const std::string& name, const std::string& value) {
  given.drop(name);
  if (!value.empty())
    given.add(name, value);
}

/// Replaces the first run's flags by what the earlier run last had. Returns notes for the user.
Words carry_choices(const EarlierRun& earlier, const Choices& choices, Arguments& given) {
  // Without a flag, opencode takes the agent of the last prompt. A file may choose only the plan.
  const auto recorded = choices.get(key::recorded_agent);
  if (choices.has(key::agent))
    set_flag(given, "--agent", choices.get(key::agent));
  else if (!recorded.empty() && (!earlier.imported || recorded == "plan"))
    set_flag(given, "--agent", recorded);
  if (choices.has(choice::model) && (earlier.imported || given.has("--model")))
    set_flag(given, "--model", choices.get(choice::model));

  const auto approves_all = choices.get(key::approves_all);
  if (!given.has("--auto") && approves_all == "yes")
    return {"it asks for approvals again: auto-approve was turned on only for its last run"};
  if (!given.has("--auto") || approves_all == "yes")
    return {};
  set_flag(given, "--auto", "");
  return approves_all.empty() ? Words{"left out --auto, since nothing shows that it was still on"}
                              : Words{};
}

} // namespace

AgentVariables Opencode::variables() const {
  return {.settings = "OPENCODE_CONFIG OPENCODE_CONFIG_DIR OPENCODE_CONFIG_CONTENT "
                      "OPENCODE_TUI_CONFIG OPENCODE_PERMISSION OPENCODE_DB OPENCODE_DISABLE_* "
                      "OPENCODE_EXPERIMENTAL* OPENCODE_MODELS_* XDG_CONFIG_HOME AWS_PROFILE "
                      "AWS_*REGION GOOGLE_CLOUD_PROJECT",
          .secrets = "OPENCODE_API_KEY OPENCODE_AUTH_CONTENT OPENCODE_SERVER_PASSWORD "
                     "ANTHROPIC_API_KEY OPENAI_API_KEY OPENROUTER_API_KEY",
          .markers = "OPENCODE OPENCODE_PID"};
}

std::string Opencode::mode_name(const Choices& choices) const {
  const bool approves_all = choices.has(key::agent) && choices.get(key::approves_all) == "yes";
  return choices.get(key::agent) + (approves_all ? ", auto-approve" : "");
}

CommandLine Opencode::read_command_line(const Words& words) const {
  const auto given = parse_arguments(words, grammar);
  const auto first = given.positionals.empty() ? "" : given.positionals.front();
  if (is_listed(subcommands, first) || given.has("--help") || given.has("--version"))
    return {};
  // It has changed to the folder that it was given, and a fork is another conversation.
  const auto id = given.has("--fork") ? std::nullopt : given.value("--session");
  return {.role = CommandLine::Role::interactive,
          .conversation = id && is_id(*id) ? id : std::nullopt,
          .saved = flags_to_save(given, "--prompt --session --continue --fork --pure --mini "
                                        "--no-replay --replay-limit")};
}

Result<Invocation> Opencode::invoke(LaunchRequest request) const {
  auto given = parse_arguments(request.arguments, grammar);
  TRY(refuse_owned(given, owned));
  const auto prompt = TRY(prompt_in(given, request.folder));
  Invocation invocation{.program = TRY(find_program(request)),
                        .environment = request.environment,
                        .saved = flags_to_save(given, "--prompt"),
                        .has_prompt = !trim(join(prompt, "")).empty(),
                        .prompt = prompt};
  set_flag(given, "--prompt", "");

  Choices choices;
  const auto* source =
      given.has("--agent") || given.has("--auto") ? mode_source::flag : mode_source::agent_default;
  if (const auto& earlier = request.earlier) {
    choices = with_recorded_choices(earlier->choices, earlier->transcript);
    for (const auto& [mark, variable] : {std::pair{key::inline_permissions, inline_config_variable},
                                         {key::variable_permissions, permission_variable}})
      if (choices.has(mark) && !request.environment.get(variable))
        return fail(Code::refused,
                    "its permissions came from {}, which looked secret and was not saved; set "
                    "that again",
                    variable);
    invocation.notes = carry_choices(*earlier, choices, given);
    source = given.has("--agent") ? mode_source::carried : source;
  }
  choices.set(key::agent, given.value("--agent").value_or(""));
  choices.set(key::approves_all, given.has("--auto") ? "yes" : "no");
  invocation.permissions = {mode_name(choices), source};
  if (request.resume || request.earlier)
    invocation.conversation = {.provider = entry().provider(),
                               .id = request.resume.value_or(""),
                               .home = home(request.environment, request.folder),
                               .choices = choices.words()};

  auto& arguments = invocation.arguments = given.flag_words();
  arguments.insert(arguments.begin(), invocation.program);
  if (request.resume)
    arguments.insert(arguments.end(), {"--session", *request.resume});
  if (invocation.has_prompt)
    arguments.push_back("--prompt=" + join(prompt, " "));
  return invocation;
}

} // namespace detach::opencode

namespace detach {

// NOLINTNEXTLINE(misc-use-internal-linkage): agent.cpp declares it.
const Agent& opencode_agent() {
  static const opencode::Opencode agent;
  return agent;
}

} // namespace detach
