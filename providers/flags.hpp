// Reads an agent's command line far enough to tell flags, their values and the prompt apart.
#pragma once

#include "core/base/result.hpp"
#include "core/base/text.hpp"

namespace detach {

/// Each member lists flags, separated by spaces; "--model|-m" gives one a short or second name.
struct FlagGrammar {
  std::string_view no_value;
  std::string_view one_value;
  std::string_view optional_value;
  std::string_view many_values;
};

struct Flag {
  /// Its first name in the grammar, however it was spelled.
  std::string name;
  /// As typed, values included. Empty for the later letters of a cluster such as "-pc".
  Words words;
  Words values;
};

struct Arguments {
  std::vector<Flag> flags;
  /// The words that belong to no flag: a subcommand or a prompt.
  Words positionals;
  /// The first of those came after "--".
  bool escaped = false;

  bool has(std::string_view name) const;
  /// `names` are separated by spaces.
  bool has_any(std::string_view names) const;
  void drop(std::string_view names);
  void add(const std::string& name, const std::string& value);
  /// The first value of the last flag of that name.
  std::optional<std::string> value(std::string_view name) const;
  /// The words of the flags, as typed.
  Words flag_words() const;
};

Arguments parse_arguments(const Words& words, const FlagGrammar& grammar);

struct OwnedFlag {
  std::string_view name;
  std::string_view reason;
};

/// Refuses the flags that detach itself must control.
Result<> refuse_owned(const Arguments& arguments, std::span<const OwnedFlag> owned);
bool is_listed(std::string_view list, std::string_view word);

} // namespace detach
