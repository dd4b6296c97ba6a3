#include "cli/tabs/mac_terminals.hpp"

#include "core/base/applescript.hpp"

namespace detach::cli {
namespace {

/// Until its shell is up, a new tab's tty holds a line of 1024 bytes and drops the rest.
constexpr std::size_t typed_line_bytes = 1000;

/// The line that a new tab's shell is given as keys, in which a control character would act. The
/// folder is only a convenience. The blank keeps the line out of most shells' history.
Result<std::string> typed_line(const Opening& opening) {
  const auto command = shell_line(opening.command);
  for (auto line :
       {fmt::format(" cd {}; {}", shell_line({opening.folder}), command), ' ' + command})
    if (line.size() <= typed_line_bytes && printable(line) == line)
      return line;
  return fail(Code::invalid, "cannot type a command with controls or over {} bytes: {:.200}",
              typed_line_bytes, printable(command));
}

/// Ghostty has bash run its `command`. Its dictionary came with 1.3.
std::vector<Words> ghostty_launches(const Opening& opening) {
  const auto line = shell_line(opening.command);
  // AppleScript's text is Unicode.
  const std::string folder = is_utf8(opening.folder.native()) ? opening.folder.native() : "/";
  const auto script = [&](const char* kind) {
    return osascript_command(R"(set {folderPath, commandLine, surfaceKind} to argv
tell application id "com.mitchellh.ghostty"
  set surfaceSettings to new surface configuration
  set initial working directory of surfaceSettings to folderPath
  set command of surfaceSettings to commandLine
  if surfaceKind is "tab" then
    new tab in front window with configuration surfaceSettings
  else
    new window with configuration surfaceSettings
  end if
end tell)",
                             {folder, line, kind});
  };
  return {script("tab"),
          script("window"),
          {"open", "-na", "Ghostty.app", "--args", "--working-directory=" + folder,
           "--initial-command=" + line}};
}

/// iTerm2 splits and interpolates a tab's `command` by rules of its own, so the line is typed.
Words iterm_launch(const std::string& line) {
  return osascript_command(R"(set commandLine to item 1 of argv
tell application id "com.googlecode.iterm2"
  if (count of windows) is 0 then
    set madeTab to current tab of (create window with default profile)
  else
    tell current window to set madeTab to (create tab with default profile)
  end if
  tell current session of madeTab to write text commandLine
end tell)",
                           {line});
}

/// Terminal's dictionary can make a window but no tab.
Words terminal_launch(const std::string& line) {
  return osascript_command(R"(set commandLine to item 1 of argv
tell application id "com.apple.Terminal" to do script commandLine)",
                           {line});
}

} // namespace

Result<std::vector<Words>> mac_launches(std::string_view terminal, const Opening& opening) {
  if (terminal == "ghostty")
    return ghostty_launches(opening);
  std::vector<Words> launches;
  if (terminal == "iterm2")
    launches.push_back(iterm_launch(TRY(typed_line(opening))));
  if (terminal == "apple-terminal")
    launches.push_back(terminal_launch(TRY(typed_line(opening))));
  return launches;
}

} // namespace detach::cli
