// detach: the command line. Scripts call it in loops, so it links only what it must.
#include "cli/command.hpp"
#include "core/version.hpp"

#include <algorithm>

namespace detach::cli {
namespace {

const Command* find_command(std::string_view name) {
  const auto found = std::ranges::find(commands(), name, &Command::name);
  return found != commands().end() ? &*found : nullptr;
}

std::string_view first_of(const Words& words) {
  return words.empty() ? std::string_view{} : words.front();
}

std::string take_first(Words& words) {
  auto first = std::move(words.front());
  words.erase(words.begin());
  return first;
}

Result<std::optional<Path>> take_socket(Words& words, const Environment& environment) {
  constexpr std::string_view joined = "--socket=";
  if (first_of(words).starts_with(joined))
    return take_first(words).substr(joined.size());
  if (first_of(words) != "--socket")
    return environment.get("DETACH_SOCKET");
  if (words.size() < 2)
    return fail(Code::invalid, "--socket needs a value");
  take_first(words);
  return take_first(words);
}

/// Takes the command's name off `words`, and a provider's before it.
Result<const Command*> take_command(Words& words, std::optional<ProviderKind>& provider) {
  if (words.empty() || words.front().starts_with('-'))
    return find_command("open");
  const auto name = take_first(words);
  const auto* command = find_command(name);
  if (command == nullptr)
    return fail(Code::invalid,
                "'{0}' is not a command; see 'detach --help', or run it with "
                "'detach -- {1}'",
                name, shell_quote(name));
  provider = from_name<ProviderKind>(name);
  const auto* narrowed = provider ? find_command(first_of(words)) : nullptr;
  if (narrowed != nullptr || (provider && first_of(words) == "start"))
    take_first(words);
  return narrowed != nullptr ? narrowed : command;
}

Result<> run(Words words) {
  auto environment = Environment::current();
  auto socket = TRY(take_socket(words, environment));
  if (first_of(words) == "--version" || first_of(words) == "-V")
    return print_line(fmt::format("detach {}", version));
  if (first_of(words) == "--help" || first_of(words) == "-h" || first_of(words) == "help") {
    const auto* command = words.size() > 1 ? find_command(words[1]) : nullptr;
    return print(command != nullptr ? command_help(*command) : general_help());
  }

  std::optional<ProviderKind> provider;
  const auto& command = *TRY(take_command(words, provider));
  auto arguments = parse_arguments(command.syntax, std::move(words));
  if (!arguments)
    return fail(Code::invalid, "{}; usage: detach {} {}", arguments.error().message, command.name,
                command.usage);
  if (arguments->has("help"))
    return print(command_help(command));
  Client client{TRY(Paths::from(environment)), std::move(socket)};
  Context context{std::move(client), std::move(environment), std::move(*arguments), provider};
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
