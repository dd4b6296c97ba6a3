// Where in its user's terminals a process runs, so that a tab can be opened there again.
#pragma once

#include "core/os/process.hpp"

namespace detach {

struct Place {
  /// A launcher's name, such as "kitty"; else the program that owns the tty, such as "sshd".
  std::optional<std::string> terminal;
  /// The terminal's process, if it is one that has a launcher. It may have other tabs.
  std::optional<os::ProcessId> host;
  /// The leader of the tab's session: most often its shell.
  os::ProcessId leader;
  Time opened_at;
  /// The name of the tmux session or the Cmux workspace.
  std::optional<std::string> workspace;
  /// tmux's socket, or Cmux's id of the workspace.
  std::optional<std::string> workspace_id;
  /// tmux's pane, or Cmux's surface.
  std::optional<std::string> surface_id;
  std::optional<int> surface_index;

  bool operator==(const Place&) const = default;
  static void fields(auto& self, auto&& field) {
    field("terminal", self.terminal);
    field("host", self.host);
    field("leader", self.leader);
    field("opened_at", self.opened_at);
    field("workspace", self.workspace);
    field("workspace_id", self.workspace_id);
    field("surface_id", self.surface_id);
    field("surface_index", self.surface_index);
  }
};

/// `owner` is the name of the process that holds the other end of the tty. It outranks variables,
/// which leak into nested terminals.
std::optional<std::string> identify_terminal(std::string_view owner,
                                             const Environment& environment);

/// It reads /proc and nothing else, so the workspace has no name yet.
Place locate(const os::Process& process, const Environment& environment);
/// Asks tmux or Cmux what the workspace is called now. Without an answer, `place` stays as it is.
void name_workspace(Place& place, const Environment& environment);

/// Runs a terminal's own command line tool, and gives its output.
Result<std::string> ask_terminal(Words command, const Environment& environment,
                                 const Path& folder = "/");

/// A workspace or a surface.
struct CmuxItem {
  std::string id;
  std::string title;
};
std::vector<CmuxItem> cmux_workspaces(const Environment& environment);
/// Its terminals only.
std::vector<CmuxItem> cmux_surfaces(const std::string& workspace, const Environment& environment);

} // namespace detach
