// What is stored about things outside detach: watched agents, and the tabs that sessions are
// attached in. Both name processes, so each machine has its own.
#pragma once

#include "core/session/outsider.hpp"
#include "core/store/paths.hpp"

namespace detach {

/// Holds its record and, like a session's folder, its checkpoints.
Path outsider_folder(const Paths& paths, std::string_view key);
std::vector<Outsider> load_outsiders(const Paths& paths);
Result<> save_outsider(const Paths& paths, const Outsider& outsider);

/// A terminal tab that shows a session. One whose process is gone was lost with its terminal.
struct Tab {
  int schema = store_schema;
  std::string session_name;
  os::ProcessId process;
  Place place;
  /// `restore --auto` has had its one try.
  bool was_tried = false;

  static void fields(auto& self, auto&& field) {
    field("schema", self.schema);
    field("session_name", self.session_name);
    field("process", self.process);
    field("place", self.place);
    field("was_tried", self.was_tried);
  }
};

/// In their old order, and one for each session.
std::vector<Tab> load_lost_tabs(const Paths& paths);
Result<> save_tab(const Paths& paths, const Tab& tab);
void remove_tab(const Paths& paths, const Tab& tab);
void remove_lost_tabs(const Paths& paths, std::string_view session_name);

} // namespace detach
