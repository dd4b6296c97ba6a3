#include "core/tabs/locate.hpp"

#include "core/base/json.hpp"
#include "core/platform/process_table.hpp"
#include "core/platform/spawn.hpp"

#include <algorithm>

namespace detach {
namespace {

constexpr Duration answer_time = 5s;

struct Mark {
  std::string_view terminal;
  /// How the name of its process starts.
  std::string_view owner;
  /// How an entry of its children's environment starts.
  std::string_view variable;
};

/// Multiplexers come first, since they run inside the others, and Cmux before Ghostty, whose
/// variables it sets too.
constexpr std::array marks{
    Mark{"tmux", "tmux", "TMUX=/"},
    Mark{"cmux", "cmux", "CMUX_WORKSPACE_ID="},
    Mark{"cmux", "cmux", "__CFBundleIdentifier=com.cmuxterm.app"},
    Mark{"ghostty", "ghostty", "TERM_PROGRAM=ghostty"},
    Mark{"iterm2", "iTerm", "TERM_PROGRAM=iTerm.app"},
    Mark{"apple-terminal", "Terminal", "TERM_PROGRAM=Apple_Terminal"},
    Mark{"kitty", "kitty", "KITTY_WINDOW_ID="},
    Mark{"wezterm", "wezterm", "WEZTERM_PANE="},
    Mark{"gnome-terminal", "gnome-terminal", "GNOME_TERMINAL_SCREEN="},
    Mark{"konsole", "konsole", "KONSOLE_"},
    Mark{"alacritty", "alacritty", "ALACRITTY_"},
    Mark{"foot", "foot", "TERM=foot"},
    Mark{"xterm", "xterm", "XTERM_VERSION="},
};

const Mark* mark_of_owner(std::string_view owner) {
  const auto* found =
      std::ranges::find_if(marks, [&](const Mark& mark) { return owner.starts_with(mark.owner); });
  return found != marks.end() ? found : nullptr;
}

std::vector<CmuxItem> cmux_list(Words command, std::string_view key,
                                const Environment& environment) {
  command.insert(command.begin(), {"cmux", "--json", "--id-format", "uuids"});
  const auto answer = ask_terminal(std::move(command), environment).value_or("");
  json::Parser parser;
  std::vector<CmuxItem> items;
  // Cmux may print a notice before or after the answer.
  const auto start = std::min(answer.find('{'), answer.size());
  const auto document = std::string_view{answer}.substr(start, answer.rfind('}') + 1 - start);
  for (const auto item : parser.parse(document).value_or(json::View{})[key].items())
    if (item["type"].string().value_or("terminal") == "terminal")
      items.emplace_back(std::string{item["id"].text()}, std::string{item["title"].text()});
  return items;
}

void name_tmux_session(Place& place, const Environment& environment) {
  const auto answer =
      ask_terminal({"tmux", "-u", "-S", *place.workspace_id, "display-message", "-p", "-t",
                    *place.surface_id, "#{window_index} #{session_name}"},
                   environment)
          .value_or("");
  const auto space = answer.find(' ');
  if (const auto index = parse_number<int>(answer.substr(0, space));
      index && answer.ends_with('\n')) {
    place.surface_index = index;
    place.workspace = answer.substr(space + 1, answer.size() - space - 2);
  }
}

} // namespace

std::optional<std::string> identify_terminal(std::string_view owner,
                                             const Environment& environment) {
  if (const auto* mark = mark_of_owner(owner))
    return std::string{mark->terminal};
  for (const auto& mark : marks)
    for (const auto& entry : environment.entries())
      if (entry.starts_with(mark.variable))
        return std::string{mark.terminal};
  return owner.empty() ? std::nullopt : std::optional{std::string{owner}};
}

Place locate(const os::Process& process, const Environment& environment) {
  const auto leader = os::find_process(process.session).value_or(process);
  const auto owner = os::find_process(leader.parent).value_or(os::Process{});
  Place place{.terminal = identify_terminal(owner.name, environment),
              .leader = leader.id,
              .opened_at = os::start_time(leader.id)};
  if (mark_of_owner(owner.name) != nullptr)
    place.host = owner.id;
  if (const auto server = environment.get("TMUX"); server && place.terminal == "tmux") {
    place.workspace_id = server->substr(0, server->find(','));
    place.surface_id = environment.get("TMUX_PANE");
  } else if (place.terminal == "cmux") {
    place.workspace_id = environment.get("CMUX_WORKSPACE_ID");
    place.surface_id = environment.get("CMUX_SURFACE_ID");
  }
  return place;
}

void name_workspace(Place& place, const Environment& environment) {
  if (!place.workspace_id)
    return;
  if (place.terminal == "tmux" && place.surface_id)
    name_tmux_session(place, environment);
  if (place.terminal != "cmux")
    return;
  for (const auto& [id, title] : cmux_workspaces(environment))
    if (id == place.workspace_id)
      place.workspace = title;
  for (int index = 0; const auto& surface : cmux_surfaces(*place.workspace_id, environment)) {
    if (surface.id == place.surface_id)
      place.surface_index = index;
    ++index;
  }
}

Result<std::string> ask_terminal(Words command, const Environment& environment,
                                 const Path& folder) {
  const auto name = command.front();
  command.front() = TRY(os::find_program(name, environment, folder));
  auto ran = TRY(os::run({std::move(command), environment, folder}, "", answer_time));
  if (ran.status != 0)
    return fail(Code::failed, "{} failed with status {}: {}", name, ran.status, ran.complaint());
  return std::move(ran.output);
}

std::vector<CmuxItem> cmux_workspaces(const Environment& environment) {
  return cmux_list({"list-workspaces"}, "workspaces", environment);
}

std::vector<CmuxItem> cmux_surfaces(const std::string& workspace, const Environment& environment) {
  return cmux_list({"list-panels", "--workspace", workspace}, "surfaces", environment);
}

} // namespace detach
