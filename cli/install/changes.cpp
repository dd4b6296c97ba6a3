#include "cli/install/changes.hpp"

#include "cli/install/payload.hpp"
#include "core/store/document.hpp"

#include <algorithm>

#include <fcntl.h>

namespace detach::cli::install {
namespace {

namespace fs = std::filesystem;

std::string content_of(const Path& file) {
  return os::read_file(file).value_or("");
}

/// With its line break, if it has one.
std::optional<std::pair<std::size_t, std::size_t>> find_line(std::string_view text,
                                                             std::string_view line) {
  for (const auto candidate : split(text, '\n'))
    if (trim(candidate) == line)
      return std::pair{candidate.data() - text.data(), candidate.size() + 1};
  return std::nullopt;
}

/// In place, because the file may be a link into someone's dotfiles.
Result<> append_line(const Path& file, const std::string& line) {
  const auto before = TRY(os::read_file_if_present(file));
  const auto end = TRY(os::open_file(file, O_WRONLY | O_CREAT | O_APPEND));
  return os::write_all(end.get(),
                       (before.empty() || before.ends_with('\n') ? "" : "\n") + line + '\n');
}

Result<> remove_line(const Change& change) {
  auto text = TRY(os::read_file(change.path));
  if (const auto place = find_line(text, change.text))
    text.erase(place->first, place->second);
  if (text.empty() && change.creates)
    return os::remove_tree(change.path);
  std::error_code error;
  const auto file = fs::canonical(change.path, error);
  if (error)
    return fail_with(error, "cannot locate {}", change.path.native());
  const auto mode = fs::status(file, error).permissions();
  TRY(os::replace_file(file, text));
  fs::permissions(file, mode, error);
  return {};
}

} // namespace

bool is_own_unit(const Path& file) {
  const auto text = content_of(file);
  return text.starts_with(unit_mark) || text.substr(text.find('\n') + 1).starts_with(plist_mark);
}

bool Change::is_in_place() const {
  std::error_code ignored;
  switch (kind) {
  case Kind::folder:
    return os::is_folder(path) && !fs::is_symlink(path, ignored);
  case Kind::unit:
  case Kind::file:
    return content_of(path) == text;
  case Kind::line:
    return find_line(content_of(path), text).has_value();
  case Kind::link:
    return fs::read_symlink(path, ignored) == text;
  default:
    return false;
  }
}

std::string Change::describe() const {
  if (kind == Kind::command)
    return fmt::format("  run {}\n", shell_words(command));
  if (kind == Kind::link)
    return fmt::format("  link {} to {}\n", path.native(), text);
  if (kind == Kind::folder)
    return fmt::format("  make the folder {}\n", path.native());
  auto lines = fmt::format("  {} {}:\n", kind == Kind::line ? "add to" : "write", path.native());
  for (const auto line : split(text, '\n'))
    lines += fmt::format("    | {}\n", line);
  return lines;
}

Result<> Change::make(const Environment& environment) const {
  if (kind == Kind::command) {
    TRY(output_of(command, environment));
    return {};
  }
  if (kind == Kind::folder)
    return os::make_folders(path);
  TRY(os::make_folders(path.parent_path()));
  if (kind == Kind::link)
    return os::replace_link(path, text);
  if (kind == Kind::line)
    return append_line(path, text);
  TRY(os::replace_file(path, text));
  // A service manager may warn of a unit that others cannot read.
  std::error_code ignored;
  fs::permissions(path, fs::perms{0644}, ignored);
  return {};
}

Result<std::optional<std::string>> Change::take_back(const Environment& environment) const {
  if (!undo.empty()) {
    TRY(output_of(undo, environment));
    return "Ran " + shell_words(undo);
  }
  if (kind == Kind::unit ? !is_own_unit(path) : !is_in_place())
    return std::nullopt;
  TRY(kind == Kind::line ? remove_line(*this) : os::remove_tree(path));
  return fmt::format("Removed {}{}", kind == Kind::line ? "its line from " : "", path.native());
}

Result<Ledger> Ledger::load(const Paths& paths) {
  if (!os::exists(file(paths)))
    return Ledger{};
  auto ledger = load_document<Ledger>(file(paths));
  if (!ledger)
    ledger.error().message += "; delete it, and detach forgets what 'setup' has added";
  return ledger;
}

Result<> Ledger::save(const Paths& paths) const {
  if (changes.empty())
    return os::remove_tree(file(paths));
  TRY(os::make_folders(paths.config_root));
  return os::replace_file(file(paths), json::dump(*this) + '\n');
}

void Ledger::add(Change change) {
  const auto earlier = std::ranges::find_if(changes, [&](const Change& other) {
    return other.path == change.path && other.command == change.command &&
           (change.kind != Change::Kind::line || other.text == change.text);
  });
  if (earlier != changes.end())
    *earlier = std::move(change);
  else
    changes.push_back(std::move(change));
}

Path home_of(const Context& context) {
  return context.environment.get("HOME").value_or("/");
}

Path config_home(const Context& context) {
  const auto given = context.environment.get("XDG_CONFIG_HOME").value_or("");
  return given.starts_with('/') ? Path{given} : home_of(context) / ".config";
}

} // namespace detach::cli::install
