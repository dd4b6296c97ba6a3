#include "cli/dch/dch.hpp"

#include "cli/asking.hpp"
#include "cli/picking.hpp"
#include "cli/verbs/starting.hpp"
#include "cli/verbs/verbs.hpp"
#include "core/base/version.hpp"
#include "core/platform/system.hpp"
#include "core/protocol/agent_requests.hpp"
#include "core/protocol/terminal_requests.hpp"

#include <algorithm>
#include <cstdlib>

namespace detach::cli::dch {
namespace {

using protocol::Listing;

/// What the session has as DCH_SESSION.
const std::string& name_in_dch(const Listing& session) {
  return session.typed_name.empty() ? session.record.name : session.typed_name;
}

std::string_view state_in_dch(std::string_view state) {
  return state == "unknown" ? "idle" : state;
}

Result<std::vector<Listing>> live_sessions(Context& context) {
  auto sessions = TRY(context.list());
  std::erase_if(sessions, [](const Listing& session) { return !session.record.is_live(); });
  std::ranges::sort(sessions, {}, name_in_dch);
  return sessions;
}

Result<std::string> identify(Context& context, const std::string& name) {
  Words found;
  for (const auto& session : TRY(live_sessions(context)))
    if (name == name_in_dch(session) || name == session.record.session_name)
      found.push_back(session.record.session_name);
  // A hook means the session that it runs in, whatever else has that name.
  if (const auto own = context.environment.get("DETACH_SESSION");
      std::ranges::count(found, own) > 0)
    return *own;
  if (found.size() > 1)
    return fail(Code::ambiguous, "'{}' is ambiguous; name one of: {}", name, join(found, ", "));
  if (found.empty())
    return fail(Code::not_found, "no session: {}", name);
  return found.front();
}

/// The session that was named, or else the one that the user picks.
Result<protocol::Selector> named_or_picked(Context& context, std::string title) {
  if (const auto identifier = context.arguments.operand(0))
    return protocol::Selector{identifier};
  if (TRY(live_sessions(context)).empty())
    return fail(Code::not_found, "no sessions");
  if (const auto picked = TRY(pick_to_attach(context, std::move(title))))
    return *picked;
  return fail(Code::refused, "no session was picked");
}

Result<> open(Context& context) {
  // In dch it lets one join a session that has a client, which needs no leave here.
  context.arguments.options.erase("force");
  if (const auto name = context.arguments.value("name"))
    if (const auto live = identify(context, *name))
      return attach_to(context, {*live});
  return verbs::open(context);
}

Result<> list(Context& context) {
  std::string lines;
  for (const auto& session : TRY(live_sessions(context)))
    lines += printable(name_in_dch(session)) + '\n';
  return print(lines);
}

Result<> list_json(Context& context) {
  Words objects;
  for (const auto& session : TRY(live_sessions(context))) {
    const auto epoch = std::chrono::floor<std::chrono::seconds>(session.output_at);
    // In dch's order, for the scripts that read it with grep.
    objects.push_back(fmt::format(
        R"({{"name":{},"alias":{},"activity_epoch":{},"state":"{}","version":{}}})",
        json::dump(name_in_dch(session)), json::dump(session.record.display_name.value_or("")),
        epoch.time_since_epoch().count(), state_in_dch(name_of(session.record.state)),
        json::dump(session.holder_version)));
  }
  return print_line(fmt::format("[{}]", join(objects, ",")));
}

Result<> pick(Context& context) {
  return TRY(live_sessions(context)).empty() ? print_line("no sessions") : verbs::pick(context);
}

Result<> rename_picked(Context& context) {
  while (const auto picked = TRY(pick_to_attach(context, "Rename"))) {
    TRY(print("New alias (empty clears it): "));
    const auto alias = read_answer();
    if (!alias)
      break;
    TRY(context.client.call(*picked, protocol::Rename{*alias}));
  }
  return {};
}

Result<> stop(Context& context) {
  if (context.arguments.has("all"))
    return fail(Code::invalid, "-k takes a name; -kl ends them all");
  context.arguments.operands = {*TRY(named_or_picked(context, "Stop")).name};
  return verbs::stop(context);
}

Result<> stop_shells(Context& context) {
  context.provider = ProviderName::shell();
  context.arguments.options.emplace("all", "");
  return verbs::stop(context);
}

Result<> kick(Context& context) {
  TRY(context.client.call(TRY(named_or_picked(context, "Detach the clients of")),
                          protocol::Kick{}));
  return {};
}

Result<> status(Context& context) {
  if (context.arguments.operands.empty())
    return fail(Code::invalid, "--status needs a name");
  const auto reply =
      TRY(context.client.call(TRY(context.session()), protocol::GetState{}, {.repeatable = true}));
  return print_line(printable(state_in_dch(reply["state"].text())));
}

Result<> wait(Context& context) {
  const auto& arguments = context.arguments;
  const auto states = arguments.value("state");
  if (!states || arguments.has("match") || arguments.has("regex"))
    return verbs::wait(context);
  const auto words = split(*states, ',');
  const auto timeout = TRY(context.timeout(10s));
  protocol::AwaitState request{{words.begin(), words.end()}, timeout};
  if (std::ranges::count(words, "idle") > 0)
    request.states.emplace_back("unknown");
  const auto patience = request.timeout ? std::optional{*request.timeout + 3s} : std::nullopt;
  const auto reply = TRY(context.client.call(TRY(context.session()), request, {patience, true}));
  return print_line(printable(state_in_dch(reply["state"].text())));
}

std::string help() {
  std::string text = "dch: detach, with the command line of dch.\n\n";
  for (const auto& form : forms())
    text += fmt::format("  dch {}\n      {}\n", trim(fmt::format("{} {}", form.flag, form.usage)),
                        form.summary);
  return text + "\nCtrl-\\ detaches. Exit codes: 0 done, 1 refused or failed, 2 timed out.\n";
}

void adopt_variables() {
  const auto given = Environment::current();
  for (const auto* name : {"DOUBLE_TAP_MS", "NO_DETECT", "NO_REPLAY"})
    if (const auto value = given.get(fmt::format("DCH_{}", name)))
      setenv(fmt::format("DETACH_{}", name).c_str(), value->c_str(), 1);
}

} // namespace

// clang-format off
const std::vector<Form>& forms() {
  static const std::vector<Form> table{
    {"", "[-n NAME] [-f] [CMD...]", "Attach to this folder's session, or start it", "open", open},
    {"-ls", "", "List the sessions", "pick", list},
    {"--ls-json", "", "List them as one JSON array", "pick", list_json},
    {"-l", "", "Pick a session and attach to it", "pick", pick},
    {"-rl", "", "Pick a session and give it an alias, repeatedly", "pick", rename_picked},
    {"-k", "[NAME]", "End a session", "stop", stop},
    {"-kl", "", "End all sessions but those that detach started for an agent", "pick", stop_shells},
    {"-d", "[NAME]", "Detach a session's clients", "kick", kick},
    {"--spawn", "NAME [--size CxR] [--env K=V]... [CMD...]", "Start a session without attaching", "spawn"},
    {"--send", "NAME TEXT...", "Type text", "send"},
    {"--run", "NAME TEXT...", "Type text and press Enter", "run"},
    {"--keys", "NAME KEY...", "Press keys", "keys"},
    {"--read", "NAME [--ansi] [--cursor] [--recent [N]]", "Print the screen", "read"},
    {"--wait", "NAME (--match TEXT | --state S[,S...]) [--timeout MS]", "Wait for a line or a state", "wait", wait},
    {"--status", "NAME", "Print working, blocked, idle or done", "state", status},
    {"--report", "NAME working|idle|blocked|done|clear", "Tell what a program is doing", "report"},
    {"--restart", "NAME | --all [-f]", "Move live sessions onto this binary", "restart"},
  };
  return table;
}
// clang-format on

bool is_called() {
  return std::string_view{os::invoked_name()} == "dch";
}

std::string label(const Listing& session) {
  const auto& alias = session.record.display_name;
  return alias ? fmt::format("{} ({})", *alias, name_in_dch(session)) : name_in_dch(session);
}

Result<> run(Words words) {
  if (words == Words{"-V"} || words == Words{"--version"})
    return print_line(fmt::format("dch {} (detach)", version));
  auto form = std::ranges::find(forms(), words.empty() ? "" : words.front(), &Form::flag);
  if (form == forms().end())
    form = forms().begin();
  if (!form->flag.empty())
    words.erase(words.begin());

  const auto& command = *std::ranges::find(commands(), form->command, &Command::name);
  auto syntax = command.syntax;
  // dch has neither filters nor lists of names.
  if (command.name == "stop")
    syntax = {{{"all"}}, 0, 1};
  if (form->flag.empty())
    syntax.options.push_back({"force", "", "", 'f'});
  auto arguments = parse_arguments(syntax, std::move(words));
  if (!arguments)
    return fail(Code::invalid, "{}; see 'dch -h'", arguments.error().message);
  if (arguments->has("help"))
    return print(help());

  adopt_variables();
  auto context = TRY(local_context());
  context.arguments = std::move(*arguments);
  if (auto& operands = context.arguments.operands; !operands.empty() && command.name != "spawn")
    operands.front() = TRY(identify(context, operands.front()));
  return (form->run != nullptr ? form->run : command.run)(context);
}

} // namespace detach::cli::dch
