// detach: the command line. Scripts call it in loops, so it links only what it must.
#include "cli/command.hpp"
#include "cli/dch/dch.hpp"
#include "cli/install/verbs.hpp"
#include "cli/remote/routing.hpp"
#include "core/base/spelling.hpp"
#include "core/base/version.hpp"
#include "core/store/programs.hpp"
#include "providers/catalog.hpp"

#include <algorithm>

#include <unistd.h>

namespace detach::cli {
namespace {

Words command_names() {
  Words names;
  for (const auto& command : commands())
    names.emplace_back(command.name);
  return names;
}

std::string_view first_of(const Words& words) {
  return words.empty() ? std::string_view{} : words.front();
}

std::string take_first(Words& words) {
  auto first = std::move(words.front());
  words.erase(words.begin());
  return first;
}

/// They say where a command acts, and go before its name or among its own options.
constexpr std::array<Option, 3> places{
    {{"host", "", "HOST"}, {"socket", "", "PATH"}, {"cwd", "", "DIR"}}};

Result<Arguments> take_places(Words& words) {
  Arguments taken;
  while (first_of(words).starts_with("--")) {
    const auto equals = words.front().find('=');
    const auto name = words.front().substr(2, equals - 2);
    if (std::ranges::count(places, name, &Option::name) == 0)
      break;
    const auto word = take_first(words);
    if (equals == std::string::npos && words.empty())
      return fail(Code::invalid, "{} needs a value", word);
    taken.options.emplace(name, equals == std::string::npos ? take_first(words)
                                                            : word.substr(equals + 1));
  }
  return taken;
}

Result<Context> make_context(const Command& command, Arguments arguments,
                             std::optional<ProviderName> provider) {
  auto environment = Environment::current();
  const auto paths = TRY(Paths::from(environment));
  const auto host = TRY(remote::take_destination(command, arguments, paths));
  const auto socket = arguments.value("socket");
  const auto cwd = arguments.value("cwd");
  if (host && socket)
    return fail(Code::invalid, "give a host or --socket, not both");
  for (const auto& place : places)
    arguments.options.erase(place.name);

  Client client{paths, socket ? socket : environment.get("DETACH_SOCKET")};
  Context context{std::move(client), std::move(environment), std::move(arguments),
                  std::move(provider)};
  if (host)
    context = context.on(*host, command.name != "relay");
  if (context.client.may_be_far())
    context.cwd = cwd;
  else if (cwd && chdir(cwd->c_str()) != 0)
    return fail_errno("--cwd {}", *cwd);
  return context;
}

/// Takes the command's name off `words`, and a provider's before it.
Result<const Command*> take_command(Words& words, std::optional<ProviderName>& provider) {
  if (words.empty() || words.front().starts_with('-'))
    return find_command("open");
  const auto name = take_first(words);
  const auto* command = find_command(name);
  if (command == nullptr)
    return fail(Code::invalid,
                "'{0}' is not a command; see 'detach --help', or run it with "
                "'detach -- {1}'{2}",
                name, shell_quote(name), did_you_mean(name, command_names()));
  provider = find_provider(name);
  const auto* narrowed = provider ? find_command(first_of(words)) : nullptr;
  // After an agent, `rm the old logs` is a prompt.
  if (narrowed != nullptr && narrowed->name != first_of(words))
    narrowed = nullptr;
  if (narrowed != nullptr || (provider && first_of(words) == "start"))
    take_first(words);
  return narrowed != nullptr ? narrowed : command;
}

Result<> run(Words words) {
  // Before npm can move this program away from under a dashboard.
  own_command();
  if (dch::is_called())
    return dch::run(std::move(words));
  if (first_of(words).starts_with("__"))
    return verbs::internal(words);
  auto leading = TRY(take_places(words));
  if (first_of(words) == "--version" || first_of(words) == "-V")
    return print_line(fmt::format("detach {}", version));
  if (first_of(words) == "--help" || first_of(words) == "-h" || first_of(words) == "help") {
    const auto* command = words.size() > 1 ? find_command(words[1]) : nullptr;
    return print(command != nullptr ? command_help(*command) : general_help());
  }

  std::optional<ProviderName> provider;
  const auto& command = *TRY(take_command(words, provider));
  auto syntax = command.syntax;
  syntax.options.insert(syntax.options.end(), places.begin(), places.end());
  auto arguments = parse_arguments(syntax, std::move(words));
  if (!arguments)
    return fail(Code::invalid, "{}; usage: detach {} {}", arguments.error().message, command.name,
                command.usage);
  if (arguments->has("help"))
    return print(command_help(command));
  leading.options.merge(arguments->options);
  arguments->options = std::move(leading.options);
  auto context = TRY(make_context(command, std::move(*arguments), provider));
  if (context.link && remote::is_about_the_machine(command))
    return remote::run_there(context, command);
  return command.run(context);
}

int exit_code(Code code) {
  if (code == Code::timed_out)
    return 2;
  return code == Code::blocked ? 4 : 1;
}

} // namespace
} // namespace detach::cli

int main(int count, char** arguments) {
  const auto outcome = detach::cli::run({arguments + std::min(count, 1), arguments + count});
  if (outcome)
    return 0;
  detach::cli::remark(outcome.error().message);
  return detach::cli::exit_code(outcome.error().code);
}
