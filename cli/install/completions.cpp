#include "cli/install/reference.hpp"
#include "cli/remote/hosts.hpp"
#include "core/session/wording.hpp"
#include "providers/catalog.hpp"

#include <algorithm>

namespace detach::cli::install {
namespace {

/// Words with their descriptions.
using Candidates = std::map<std::string, std::string>;

/// The option that `word` names, if its value is the next word.
const Option* valued_option(const Command& command, std::string_view word) {
  for (const auto& option : command.syntax.options)
    if (!option.value.empty() &&
        (word == fmt::format("--{}", option.name) || word == fmt::format("-{}", option.letter)))
      return &option;
  return nullptr;
}

bool is_option(std::string_view word) {
  return word.size() > 1 && word.starts_with('-');
}

/// The words that are neither options nor their values.
Words operands_among(const Command& command, std::span<const std::string> words) {
  Words operands;
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (valued_option(command, words[index]) != nullptr)
      ++index;
    else if (!is_option(words[index]))
      operands.push_back(words[index]);
  }
  return operands;
}

/// What the usage line has at that operand, such as "NAME" or "on|off|status".
std::string placeholder(const Command& command, std::size_t position) {
  std::string usage{command.usage};
  std::erase_if(usage, [](char byte) { return std::string_view{"[]()."}.contains(byte); });
  std::vector<Words> forms(1);
  for (const auto word : split(usage, ' ')) {
    if (word == "|")
      forms.emplace_back();
    else if (word != "FILTERS")
      forms.back().emplace_back(word);
  }
  Words choices;
  for (const auto& form : forms)
    if (const auto operands = operands_among(command, form);
        position < operands.size() || (!operands.empty() && command.usage.ends_with("...")))
      choices.push_back(operands[std::min(position, operands.size() - 1)]);
  return position < command.syntax.most_operands ? join(choices, "|") : "";
}

/// Short names need no quoting, which display names might.
void add_sessions(Context& context, Candidates& found) {
  const auto sessions = context.list().value_or(std::vector<protocol::Listing>{});
  std::map<std::string, int> uses;
  for (const auto& session : sessions)
    ++uses[session.record.name];
  for (const auto& session : sessions) {
    const auto& record = session.record;
    found[uses[record.name] == 1 ? record.name : record.session_name] =
        fmt::format("{}, {}", record.display_name.value_or(std::string{name_of(record.provider)}),
                    state_words(record));
  }
}

void add_settings(Context& context, Candidates& found) {
  const auto add = [&](json::View item) -> Result<> {
    found.emplace(item["key"].text(), item["value"].text());
    return {};
  };
  best_effort(context.client.call(protocol::Configure{}, {.repeatable = true, .on_item = add}));
}

Candidates expand(Context& context, std::string_view choices) {
  Candidates found;
  for (const auto choice : split(choices, '|')) {
    if (choice == "NAME" || choice == "ID")
      add_sessions(context, found);
    else if (choice == "KEY")
      add_settings(context, found);
    else if (choice == "HOST")
      for (const auto& host : remote::load_hosts(context.client.paths()).value_or(Words{}))
        found.emplace(host, "");
    else if (choice.find_first_of("abcdefghijklmnopqrstuvwxyz") == 0)
      found.emplace(choice, "");
  }
  return found;
}

std::string choices_for(const Option& option) {
  const std::string_view name = option.name;
  if (name == "transport")
    return "pty|tmux";
  if (name == "state")
    return "working|blocked|idle|done|unknown";
  if (name == "by")
    return "session|project|model|day";
  if (name == "attention")
    return "question|answer|error|limited|cut_off";
  Words providers;
  for (const auto& provider : known_providers())
    providers.push_back(provider.text());
  if (name == "provider")
    return join(providers, "|");
  return std::string{name == "session" ? option.value : ""};
}

Candidates all_commands() {
  Candidates found;
  for (const auto& command : commands())
    for (const auto name : {command.name, command.alias})
      if (!name.empty())
        found.emplace(name, command.summary);
  return found;
}

Candidates within_command(Context& context, const Command& command,
                          std::span<const std::string> before, std::string_view word) {
  if (std::ranges::count(before, "--") > 0)
    return {};
  if (const auto* option = before.empty() ? nullptr : valued_option(command, before.back());
      option != nullptr && !(option->has_optional_value() && word.starts_with('-')))
    return expand(context, choices_for(*option));
  if (!word.starts_with('-') && !before.empty() && before.back() == "--attention" &&
      !operands_among(command, before).empty())
    return expand(context, choices_for({"attention"}));
  if (!word.starts_with('-'))
    return expand(context, placeholder(command, operands_among(command, before).size()));
  Candidates found{{"--help", "show how to use it"}};
  for (const auto& option : command.syntax.options)
    found.emplace(fmt::format("--{}", option.name), option.help);
  return found;
}

Candidates candidates(Context& context, std::span<const std::string> before,
                      std::string_view word) {
  if (before.empty() && !word.starts_with('-'))
    return all_commands();
  if (before.empty() || is_option(before.front()))
    return within_command(context, *find_command("open"), before, word);
  const auto* command = find_command(before.front());
  if (command == nullptr)
    return before.size() == 1 && before.front() == "help" ? all_commands() : Candidates{};
  const auto rest = before.subspan(1);
  if (const auto provider = find_provider(command->name)) {
    context.provider = provider;
    if (rest.empty() ? !word.starts_with('-') : find_command(rest.front()) != nullptr)
      return candidates(context, rest, word);
  }
  return within_command(context, *command, rest, word);
}

} // namespace

std::string completions(Context& context, const Words& words) {
  std::string lines;
  const auto before = std::span{words}.first(words.size() - 1);
  for (const auto& [word, description] : candidates(context, before, words.back()))
    if (word.starts_with(words.back()))
      lines += fmt::format("{}\t{}\n", printable(word), printable(description));
  return lines;
}

} // namespace detach::cli::install
