// Reading screen rules from TOML (docs/configuration.md).
#include "core/base/toml.hpp"
#include "providers/screen_rules.hpp"

#include <algorithm>

namespace detach {
namespace {

constexpr std::string_view built_in =
#include "providers/screen_rules.toml.inc"
    ;

using Compile = ScreenRules::Compile;

/// One string stands for a list of one.
Words strings_of(const TomlNode& node) {
  Words strings;
  if (node.scalar)
    strings.push_back(*node.scalar);
  for (const auto& item : node.children)
    strings.push_back(item.scalar.value_or(""));
  return strings;
}

Result<std::vector<LineMatcher>> patterns_of(const TomlNode& node, Compile compile) {
  std::vector<LineMatcher> patterns;
  for (const auto& pattern : strings_of(node))
    patterns.push_back(TRY(compile(pattern)));
  return patterns;
}

/// Anything else would read as an empty pattern, which matches every screen.
Result<> check_is_text(const TomlNode& entry) {
  const auto is_text = [](const TomlNode& item) { return item.scalar && item.key.empty(); };
  if (!std::ranges::all_of(entry.children, is_text))
    return fail(Code::invalid, "{} takes text or a list of texts", entry.key);
  return {};
}

Result<> assign(ScreenRules::Program& program, const TomlNode& entry, Compile compile) {
  TRY(check_is_text(entry));
  if (entry.key == "viewer" && entry.scalar != "true" && entry.scalar != "false")
    return fail(Code::invalid, "viewer is true or false");
  if (entry.key == "name")
    program.name = entry.scalar.value_or("");
  else if (entry.key == "commands")
    program.commands = strings_of(entry);
  else if (entry.key == "viewer")
    program.is_viewer = entry.scalar == "true";
  else if (entry.key == "prompts")
    program.prompts = strings_of(entry);
  else if (entry.key == "box")
    program.box = TRY(compile(entry.scalar.value_or("")));
  else
    return fail(Code::invalid, "a program has name, commands, viewer, prompts and box, but no '{}'",
                entry.key);
  return {};
}

Result<> assign(ScreenRules::Rule& rule, const TomlNode& entry, Compile compile) {
  TRY(check_is_text(entry));
  const auto text = entry.scalar.value_or("");
  if (entry.key == "name") {
    rule.name = text;
  } else if (entry.key == "programs") {
    rule.programs = strings_of(entry);
  } else if (entry.key == "kind") {
    rule.kind = text;
  } else if (entry.key == "match") {
    rule.match = TRY(patterns_of(entry, compile));
  } else if (entry.key == "unless") {
    rule.unless = TRY(patterns_of(entry, compile));
  } else if (entry.key == "state") {
    rule.state = from_name<State>(text).value_or(State::done);
    if (rule.state == State::done)
      return fail(Code::invalid, "state is working, blocked, idle or unknown, not '{}'", text);
  } else if (entry.key == "lines") {
    rule.lines = parse_number<std::size_t>(text).value_or(0);
    if (rule.lines == 0)
      return fail(Code::invalid, "lines is a whole number from 1, not '{}'", text);
  } else {
    return fail(Code::invalid,
                "a rule has name, programs, state, kind, lines, match and unless, but no '{}'",
                entry.key);
  }
  return {};
}

Result<> assign(ScreenRules::Meaning& meaning, const TomlNode& entry, Compile compile) {
  TRY(check_is_text(entry));
  if (entry.key == "labels") {
    meaning.labels = TRY(patterns_of(entry, compile));
    return {};
  }
  if (entry.key != "name")
    return fail(Code::invalid, "a meaning has name and labels, but no '{}'", entry.key);
  meaning.name = entry.scalar.value_or("");
  if (meaning.name != "yes" && meaning.name != "no" && meaning.name != "text")
    return fail(Code::invalid, "a meaning's name is yes, no or text, not '{}'", meaning.name);
  return {};
}

template <class Item>
Result<> read_tables(const TomlNode& array, std::initializer_list<std::string_view> required,
                     Compile compile, std::vector<Item>& items) {
  for (const auto& table : array.children) {
    if (!table.key.empty())
      return fail(Code::invalid, "line {}: write [[{}]], with two brackets", array.first_line,
                  array.key);
    auto& item = items.emplace_back();
    for (const auto& entry : table.children)
      TRY(within(fmt::format("line {}", entry.first_line), assign(item, entry, compile)));
    for (const auto key : required)
      if (const auto* entry = table.find(key); entry == nullptr || strings_of(*entry).empty())
        return fail(Code::invalid, "line {}: this {} has no {}", table.first_line, array.key, key);
  }
  return {};
}

} // namespace

Result<> ScreenRules::add(std::string_view toml, Compile compile) {
  for (const auto& array : TRY(parse_toml(toml)).children) {
    if (array.key == "program" && !array.scalar)
      TRY(read_tables(array, {"name", "commands"}, compile, programs_));
    else if (array.key == "rule" && !array.scalar)
      TRY(read_tables(array, {"name", "state", "match"}, compile, rules_));
    else if (array.key == "title" && !array.scalar)
      TRY(read_tables(array, {"name", "programs", "state", "match"}, compile, titles_));
    else if (array.key == "meaning" && !array.scalar)
      TRY(read_tables(array, {"name", "labels"}, compile, meanings_));
    else
      return fail(Code::invalid,
                  "line {}: expected [[program]], [[rule]], [[title]] or [[meaning]], not '{}'",
                  array.first_line, array.key);
  }
  return {};
}

Result<ScreenRules> ScreenRules::parse(std::string_view toml) {
  // The copies share their patterns.
  static const auto standard = []() -> Result<ScreenRules> {
    ScreenRules rules;
    const auto defer = [](const std::string& pattern) -> Result<LineMatcher> {
      return LineMatcher::deferred(pattern);
    };
    TRY(within("built-in rules", rules.add(built_in, defer)));
    return rules;
  }();
  if (!standard)
    return standard;
  ScreenRules rules;
  TRY(rules.add(toml, LineMatcher::regex));
  rules.programs_.insert(rules.programs_.end(), standard->programs_.begin(),
                         standard->programs_.end());
  rules.rules_.insert(rules.rules_.end(), standard->rules_.begin(), standard->rules_.end());
  rules.titles_.insert(rules.titles_.end(), standard->titles_.begin(), standard->titles_.end());
  rules.meanings_.insert(rules.meanings_.end(), standard->meanings_.begin(),
                         standard->meanings_.end());
  for (const auto* list : {&rules.rules_, &rules.titles_})
    for (const auto& rule : *list)
      for (const auto& program : rule.programs)
        if (rules.find(program) == nullptr)
          return fail(Code::invalid, "the rule '{}' is for '{}', but no [[program]] has that name",
                      rule.name, program);
  return rules;
}

Result<ScreenRules> ScreenRules::load(const Path& file) {
  return within(file.native(), parse(TRY(os::read_file_if_present(file))));
}

} // namespace detach
