// How each terminal is told to run a command in a new tab or window (docs/outside.md).
#pragma once

#include "core/session/place.hpp"

namespace detach::cli {

struct Opening {
  Words command;
  Path folder;
  std::string title;
  /// Where it was before, if anywhere.
  Place place;
};

/// A template's words, with {dir}, {title} and {command} filled in. As a word of its own, {command}
/// becomes the command's words; within a word, one line for a shell.
Result<Words> expand_template(std::string_view text, const Opening& opening);

/// The commands for a terminal's name or a template, to be tried in turn: a tab, then a window.
Result<std::vector<Words>> launches_of(const std::string& launcher, const Opening& opening,
                                       const Environment& environment);
Words launcher_names();

// multiplexers.cpp: these go back to a named place, which takes more than one command.
Result<> open_in_tmux(const Opening& opening, const Environment& environment);
/// Nothing is typed into a surface in `used`, to which it adds the one that it types into.
Result<> open_in_cmux(const Opening& opening, const Environment& environment, Words& used);

/// The command as one line that sh, bash, zsh and fish all read alike.
std::string shell_line(const Words& command);

} // namespace detach::cli
