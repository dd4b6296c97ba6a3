// What a screen shows, by rules that are data: screen_rules.toml and the user's own.
#pragma once

#include "core/base/line_matcher.hpp"
#include "core/session/activity.hpp"
#include "core/session/screen_rule.hpp"
#include "core/session/screen_text.hpp"

namespace detach {

class ScreenRules {
public:
  /// The built-in rules, after those in `toml`. Errors name the line.
  static Result<ScreenRules> parse(std::string_view toml = {});
  /// A missing file adds nothing.
  static Result<ScreenRules> load(const Path& file);

  /// The rules' name for a process that has these names, or "".
  std::string recognise(const Words& process_names) const;
  bool is_agent(std::string_view program) const;
  /// The first rule that applies to `rows` of styled text. The signal has no time.
  std::optional<Signal> read(std::string_view program, const Words& rows) const;
  /// The same for a window title.
  std::optional<Signal> read_title(std::string_view program, const std::string& title) const;
  /// What has been typed into the agent's input box; nothing if no box is on screen.
  std::optional<std::string> draft(std::string_view program, const Words& rows) const;

  /// What its input box starts with. Behind a program that is not known, any agent's may.
  Words prompts_of(std::string_view program) const;
  /// Those that `read` goes by for that program, for a holder to apply.
  std::vector<ScreenRule> rules_for(std::string_view program) const;

  /// The index of the label that best means "yes", "no" or "text", if any does.
  std::optional<std::size_t> find_meaning(std::string_view meaning, const Words& labels) const;

  struct Program {
    std::string name;
    Words commands;
    /// A pager or an editor shows other programs' words, so no rule applies to it.
    bool is_viewer = false;
    /// What its input box starts with.
    Words prompts;
    /// For a box that `prompts` cannot find: its first group is the draft.
    std::optional<LineMatcher> box;
  };

  struct Rule {
    std::string name;
    /// Empty for any program.
    Words programs;
    State state = State::unknown;
    std::string kind;
    std::size_t lines = 12;
    std::vector<LineMatcher> match;
    std::vector<LineMatcher> unless;
  };

  struct Meaning {
    std::string name;
    /// Of a choice's label. An earlier pattern is preferred.
    std::vector<LineMatcher> labels;
  };

  using Compile = Result<LineMatcher> (*)(const std::string& pattern);

private:
  Result<> add(std::string_view toml, Compile compile);
  const Program* find(std::string_view name) const;

  std::vector<Program> programs_;
  std::vector<Rule> rules_;
  std::vector<Rule> titles_;
  std::vector<Meaning> meanings_;
};

} // namespace detach
