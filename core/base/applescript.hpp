// Running AppleScript without ever making a script of someone's text.
#pragma once

#include "core/base/text.hpp"

namespace detach {

/// The osascript command that runs `body` with `values` as `item 1 of argv` and so on. `body` is a
/// literal, and the `--` keeps a value from being read as an option, such as another `-e`.
template <std::size_t Size>
Words osascript_command(const char (&body)[Size], const Words& values) { // NOLINT(*-c-arrays)
  Words command{"osascript", "-e", std::string{"on run argv\n"} + body + "\nend run", "--"};
  command.insert(command.end(), values.begin(), values.end());
  return command;
}

/// The command that shows a notification.
inline Words notice_command(std::string_view summary, std::string_view body) {
  constexpr std::size_t most_bytes = 1000; // A banner shows far less.
  return osascript_command(
      "display notification (item 2 of argv) with title (item 1 of argv)",
      {printable(cut_to_bytes(summary, most_bytes)), printable(cut_to_bytes(body, most_bytes))});
}

} // namespace detach
