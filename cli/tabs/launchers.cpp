#include "cli/tabs/launchers.hpp"

#include "cli/tabs/mac_terminals.hpp"
#include "cli/tabs/split_words.hpp"
#include "core/platform/system.hpp"
#include "core/tabs/locate.hpp"

#include <algorithm>

namespace detach::cli {
namespace {

struct Launcher {
  std::string_view name;
  std::array<std::string_view, 3> templates;
};

// clang-format off
constexpr std::array launchers{
  Launcher{"ghostty", {"ghostty +new-tab --working-directory={dir} -e {command}",
                       "ghostty +new-window --working-directory={dir} -e {command}",
                       "ghostty --working-directory={dir} -e {command}"}},
  Launcher{"kitty", {"kitty @ launch --type=tab --cwd {dir} {command}",
                     "kitty --detach --directory {dir} {command}"}},
  Launcher{"wezterm", {"wezterm cli spawn --cwd {dir} -- {command}",
                       "wezterm start --cwd {dir} -- {command}"}},
  Launcher{"gnome-terminal", {"gnome-terminal --tab --working-directory={dir} -- {command}"}},
  Launcher{"konsole", {"konsole --new-tab --workdir {dir} -e {command}"}},
  Launcher{"foot", {"foot --working-directory={dir} {command}"}},
  Launcher{"alacritty", {"alacritty msg create-window --working-directory {dir} -e {command}",
                         "alacritty --working-directory {dir} -e {command}"}},
  Launcher{"xterm", {"xterm -e {command}"}},
  Launcher{"xdg-terminal-exec", {"xdg-terminal-exec --dir={dir} {command}"}},
};
// clang-format on

/// In one pass, so that a folder called "{command}" stays a folder.
std::string fill(std::string_view word, const Opening& opening) {
  const std::array<std::pair<std::string_view, std::string>, 3> values{
      {{"{dir}", opening.folder},
       {"{title}", opening.title},
       {"{command}", shell_line(opening.command)}}};
  std::string filled;
  while (!word.empty()) {
    const auto* found = std::ranges::find_if(
        values, [&](const auto& value) { return word.starts_with(value.first); });
    filled += found != values.end() ? found->second : word.substr(0, 1);
    word.remove_prefix(found != values.end() ? found->first.size() : 1);
  }
  return filled;
}

/// Such as "1.2.3": of the Ghostty that this runs in, or else of the one in PATH.
std::string ghostty_release(const Environment& environment) {
  if (const auto own = environment.get("TERM_PROGRAM_VERSION");
      own && environment.get("TERM_PROGRAM") == "ghostty")
    return *own;
  const auto printed = ask_terminal({"ghostty", "--version"}, environment).value_or("");
  return printed.substr(std::min(printed.find_first_of("0123456789"), printed.size()));
}

/// Before 1.3, `+new-window` ignores the command, opens an empty window and reports success.
bool ghostty_actions_run_commands(const Environment& environment) {
  const auto release = ghostty_release(environment);
  const auto parts = split(release, '.');
  return parts.size() >= 2 && std::pair{parse_number<int>(parts[0]).value_or(0),
                                        parse_number<int>(parts[1]).value_or(0)} >= std::pair{1, 3};
}

Words templates_of(std::string_view name, const Environment& environment) {
  Words templates;
  for (const auto& launcher : launchers)
    for (const auto text : launcher.templates)
      if (launcher.name == name && !text.empty())
        templates.emplace_back(text);
  if (name == "ghostty" && !ghostty_actions_run_commands(environment))
    std::erase_if(templates, [](const auto& text) { return text.starts_with("ghostty +"); });
  return templates;
}

} // namespace

Result<Words> expand_template(std::string_view text, const Opening& opening) {
  Words expanded;
  for (const auto& word : TRY(split_words(text))) {
    if (word == "{command}")
      expanded.insert(expanded.end(), opening.command.begin(), opening.command.end());
    else
      expanded.push_back(fill(word, opening));
  }
  return expanded;
}

Result<std::vector<Words>> launches_of(const std::string& launcher, const Opening& opening,
                                       const Environment& environment) {
  // Ghostty's command line on Linux is not the one on macOS.
  auto launches = launcher != "ghostty" || os::is_macos ? TRY(mac_launches(launcher, opening))
                                                        : std::vector<Words>{};
  if (!launches.empty())
    return launches;
  for (const auto& text :
       launcher.contains("{command}") ? Words{launcher} : templates_of(launcher, environment))
    launches.push_back(TRY(within("tab-launcher", expand_template(text, opening))));
  return launches;
}

Words launcher_names() {
  Words names{"tmux", "cmux", "iterm2", "apple-terminal"};
  for (const auto& launcher : launchers)
    names.emplace_back(launcher.name);
  return names;
}

std::string shell_line(const Words& command) {
  Words quoted;
  for (const auto& word : command) {
    // Within single quotes a backslash is special to fish alone, so it goes outside them.
    Words parts;
    const auto closed = word + '\\';
    for (const auto part : split(closed, '\\'))
      parts.push_back(shell_quote(part));
    quoted.push_back(join(parts, R"(\\'')"));
  }
  return join(quoted, " ");
}

} // namespace detach::cli
