// What `setup` does to a user's account, as data: shown first, then recorded and made, so that
// `uninstall` takes back exactly that.
#pragma once

#include "cli/command.hpp"
#include "core/store/paths.hpp"

namespace detach::cli::install {

struct Change {
  enum class Kind : std::uint8_t { unit, line, link, command, folder, file };
  friend constexpr auto names(Kind) {
    return spelled("unit", "line", "link", "command", "folder", "file");
  }

  Kind kind = Kind::command;
  Path path;
  /// A unit's or a file's content, the line, or the link's target.
  std::string text;
  Words command;
  /// Empty if there is nothing to take back.
  Words undo;
  /// The file of a line did not exist.
  bool creates = false;

  /// For a command, only its caller can tell.
  bool is_in_place() const;
  std::string describe() const;
  Result<> make(const Environment& environment) const;
  /// Says what it did. What the user has replaced since stays.
  Result<std::optional<std::string>> take_back(const Environment& environment) const;

  static void fields(auto& self, auto&& field) {
    field("kind", self.kind);
    field("path", self.path);
    field("text", self.text);
    field("command", self.command);
    field("undo", self.undo);
    field("creates", self.creates);
  }
};

using Changes = std::vector<Change>;

/// How the units that `setup` writes begin.
inline constexpr std::string_view unit_mark = "# Written by 'detach setup'.";
/// The second line of a property list, whose first is XML's.
inline constexpr std::string_view plist_mark = "<!-- Written by 'detach setup'. -->";
/// Whether the file has one of those marks.
bool is_own_unit(const Path& file);

/// The changes that have been made, oldest first.
struct Ledger {
  int schema = store_schema;
  std::vector<Change> changes;

  static Path file(const Paths& paths) { return paths.config_root / "setup.json"; }
  static Result<Ledger> load(const Paths& paths);
  /// An empty one leaves no file.
  Result<> save(const Paths& paths) const;
  void add(Change change);

  static void fields(auto& self, auto&& field) {
    field("schema", self.schema);
    field("changes", self.changes);
  }
};

Path home_of(const Context& context);
/// Where other programs keep their settings: XDG_CONFIG_HOME, or ~/.config.
Path config_home(const Context& context);

} // namespace detach::cli::install
