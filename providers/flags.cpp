#include "providers/flags.hpp"

#include <algorithm>

namespace detach {
namespace {

enum class Arity : std::uint8_t { none, one, optional, many, unknown };

struct Known {
  std::string_view name;
  Arity arity;
};

Known look_up(std::string_view spelling, const FlagGrammar& grammar) {
  for (const auto& [list, arity] : {std::pair{grammar.no_value, Arity::none},
                                    {grammar.one_value, Arity::one},
                                    {grammar.optional_value, Arity::optional},
                                    {grammar.many_values, Arity::many}})
    for (const auto entry : split(list, ' '))
      if (const auto names = split(entry, '|'); std::ranges::find(names, spelling) != names.end())
        return {names.front(), arity};
  return {spelling, Arity::unknown};
}

bool is_flag(std::string_view word) {
  return word.size() > 1 && word.starts_with('-');
}

/// Adds the flags in one word, and returns the arity of the last if it may take the next word.
Arity read_flag_word(const std::string& word, const FlagGrammar& grammar,
                     std::vector<Flag>& flags) {
  if (word.starts_with("--")) {
    const auto equals = word.find('=');
    const auto known = look_up(std::string_view{word}.substr(0, equals), grammar);
    flags.push_back({std::string{known.name}, {word}, {}});
    if (equals == std::string::npos)
      return known.arity;
    flags.back().values.push_back(word.substr(equals + 1));
    return Arity::none;
  }
  for (std::size_t letter = 1;; ++letter) {
    const std::string spelling{'-', word[letter]};
    const auto known = look_up(spelling, grammar);
    // Each has a word of its own, so that one can be dropped without the others.
    const bool takes_rest = known.arity != Arity::none;
    flags.push_back({std::string{known.name}, {takes_rest ? '-' + word.substr(letter) : spelling}});
    if (letter + 1 == word.size())
      return known.arity;
    if (takes_rest) {
      flags.back().values.push_back(word.substr(letter + (word[letter + 1] == '=' ? 2 : 1)));
      return Arity::none;
    }
  }
}

bool takes(Arity arity, std::string_view word) {
  // After a flag of a later release, one plain word is more likely its value than a prompt.
  if (arity == Arity::unknown)
    return !is_flag(word) && !word.contains(' ');
  return arity == Arity::one || (arity != Arity::none && !is_flag(word));
}

} // namespace

bool Arguments::has(std::string_view name) const {
  return std::ranges::find(flags, name, &Flag::name) != flags.end();
}

bool Arguments::has_any(std::string_view names) const {
  return std::ranges::any_of(flags, [&](const Flag& flag) { return is_listed(names, flag.name); });
}

void Arguments::drop(std::string_view names) {
  std::erase_if(flags, [&](const Flag& flag) { return is_listed(names, flag.name); });
}

void Arguments::add(const std::string& name, const std::string& value) {
  flags.push_back({name, {name, value}, {value}});
}

std::optional<std::string> Arguments::value(std::string_view name) const {
  const auto last = std::ranges::find(flags.rbegin(), flags.rend(), name, &Flag::name);
  return last == flags.rend() || last->values.empty() ? std::nullopt
                                                      : std::optional{last->values.front()};
}

Words Arguments::flag_words() const {
  Words words;
  for (const auto& flag : flags)
    words.insert(words.end(), flag.words.begin(), flag.words.end());
  return words;
}

Arguments parse_arguments(const Words& words, const FlagGrammar& grammar) {
  Arguments parsed;
  auto open = Arity::none;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (takes(open, *word)) {
      parsed.flags.back().words.push_back(*word);
      parsed.flags.back().values.push_back(*word);
      open = open == Arity::many ? open : Arity::none;
    } else if (*word == "--") {
      parsed.escaped = parsed.positionals.empty();
      parsed.positionals.insert(parsed.positionals.end(), word + 1, words.end());
      break;
    } else if (is_flag(*word)) {
      open = read_flag_word(*word, grammar, parsed.flags);
    } else {
      parsed.positionals.push_back(*word);
      open = Arity::none;
    }
  }
  return parsed;
}

Result<> refuse_owned(const Arguments& arguments, std::span<const OwnedFlag> owned) {
  for (const auto& [name, reason] : owned)
    if (arguments.has(name))
      return fail(Code::invalid, "{} cannot be passed on: {}", name, reason);
  return {};
}

bool is_listed(std::string_view list, std::string_view word) {
  const auto entries = split(list, ' ');
  return std::ranges::find(entries, word) != entries.end();
}

} // namespace detach
