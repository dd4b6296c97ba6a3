// setup: offers each optional part, as the changes that it still needs.
#include "cli/asking.hpp"
#include "cli/install/changes.hpp"
#include "cli/install/rootless.hpp"
#include "cli/install/system.hpp"
#include "cli/install/verbs.hpp"
#include "core/platform/system.hpp"
#include "providers/catalog.hpp"

#include <algorithm>
#include <functional>

#include <unistd.h>

namespace detach::cli::verbs {
namespace {

using install::Change;
using install::Changes;
using install::config_home;
using install::home_of;
using install::output_of;

Result<Changes> plan_setting(const Context& context, const std::string& key) {
  Words command{install::lasting_command(), "config", key};
  if (TRY(output_of(command, context.environment)) == "on")
    return Changes{};
  command.emplace_back("on");
  return Changes{{.command = command}};
}

/// bash reads only the first of these that exists, so a new .bash_profile would hide the others.
const char* bash_login_file(const Path& home) {
  for (const auto* name : {".bash_profile", ".bash_login", ".profile"})
    if (os::exists(home / name))
      return name;
  return ".bash_profile";
}

Result<Changes> plan_shell(Context& context) {
  auto environment = context.environment;
  const std::string shell = Path{environment.get("SHELL").value_or("sh")}.filename();
  const std::map<std::string, Path> files{
      // macOS's terminals start login shells, which do not read .bashrc.
      {"bash", home_of(context) / (os::is_macos ? bash_login_file(home_of(context)) : ".bashrc")},
      {"zsh", Path{environment.get("ZDOTDIR").value_or(home_of(context))} / ".zshrc"},
      {"fish", config_home(context) / "fish/conf.d/detach.fish"}};
  if (!files.contains(shell))
    return fail(Code::not_found, "your shell, {}, is none of bash, zsh and fish", shell);
  // The line names the `detach` in PATH, which must be the one that outlives an update.
  const auto program = install::lasting_command();
  environment.set("PATH", program.parent_path().native());
  auto shell_line = TRY(output_of({program, "shell-init", shell}, environment));
  const Change line{.kind = Change::Kind::line,
                    .path = files.at(shell),
                    .text = std::move(shell_line),
                    .creates = !os::exists(files.at(shell))};
  return line.is_in_place() ? Changes{} : Changes{line};
}

Result<Changes> plan_dch(Context& context) {
  const Change link{Change::Kind::link, home_of(context) / ".local/bin/dch",
                    install::lasting_command()};
  if (link.is_in_place())
    return Changes{};
  if (os::exists(link.path))
    return fail(Code::not_found, "{} exists; move it away first", link.path.native());
  if (const auto other = os::find_program("dch", context.environment, "/"))
    remark(fmt::format("{} is called dch too; the order of PATH decides", other->native()));
  return Changes{link};
}

Result<Changes> plan_extension(const CatalogEntry& agent, Context& context) {
  const auto home = TRY(current_folder()) / agent.home_in(context.environment);
  if (!os::is_folder(home))
    return fail(Code::not_found, "{} has never run, since {} is missing", agent.title,
                home.native());
  const auto folder = home / agent.extension.folder;
  Changes changes;
  for (const auto& [path, text] : agent.extension.files)
    if (Change file{Change::Kind::file, folder / path, std::string{text}}; !file.is_in_place())
      changes.push_back(std::move(file));
  const auto ledger = TRY(install::Ledger::load(context.client.paths()));
  if (!os::exists(folder))
    changes.insert(changes.begin(), {Change::Kind::folder, folder});
  else if (!changes.empty() && std::ranges::count(ledger.changes, folder, &Change::path) == 0)
    return fail(Code::not_found, "{} exists; move it away first", folder.native());
  return changes;
}

struct Part {
  std::string_view name;
  std::string_view purpose;
  bool by_default;
  /// No changes if it is set up, and `not_found` if it does not apply here.
  std::function<Result<Changes>(Context&)> plan;
};

std::vector<Part> optional_parts() {
  std::vector<Part> parts{
      {"service", "Start the supervisor at login", true, install::plan_supervisor_service},
      {"linger", "Keep sessions running after you log out", true, install::plan_linger},
      {"restore", "Bring back what a reboot took, at login", true, install::plan_restore_service},
      {"watch", "Keep a record of agents that you start without detach", false,
       [](Context& context) { return plan_setting(context, "watch"); }},
      {"notifications", "Notify the desktop when an agent answers or asks", true,
       [](Context& context) { return plan_setting(context, "notify-desktop"); }},
      {"shell", "Reopen lost tabs when the first shell starts", false, plan_shell},
      {"dch", "Take dch's command line under that name", false, plan_dch},
  };
  if (os::is_macos)
    std::erase_if(parts, [](const Part& part) { return part.name == "linger"; });
  for (const auto& agent : known_agents())
    if (!agent.extension.files.empty())
      parts.push_back(
          {agent.name, agent.extension.purpose, false, std::bind_front(plan_extension, agent)});
  return parts;
}

Result<bool> agrees(bool by_default) {
  TRY(print(by_default ? "  Do this? [Y/n] " : "  Do this? [y/N] "));
  const auto line = read_answer();
  if (!line)
    return fail(Code::refused, "the input has ended, so setup stops here");
  return line->empty() ? by_default : line == "y" || line == "Y" || line == "yes";
}

Result<> make(const Context& context, const Changes& changes) {
  const auto& paths = context.client.paths();
  auto ledger = TRY(install::Ledger::load(paths));
  for (const auto& change : changes) {
    TRY(change.make(context.environment));
    if (change.kind != Change::Kind::command || !change.undo.empty())
      ledger.add(change);
    TRY(ledger.save(paths));
  }
  return {};
}

/// Gives the last word on the part.
Result<std::string> offer(Context& context, const Part& part, bool by_default) {
  const auto changes = part.plan(context);
  if (!changes && changes.error().code == Code::not_found)
    return "Skipped: " + changes.error().message;
  if (TRY(changes).empty())
    return "Already set up";
  if (context.arguments.has("yes") && !by_default)
    return fmt::format("Left out; 'detach setup {}' adds it", part.name);
  for (const auto& change : *changes)
    TRY(print(printable_lines(change.describe())));
  if (context.arguments.has("dry-run"))
    return "Not done: this is a dry run";
  if (!context.arguments.has("yes") && !TRY(agrees(by_default)))
    return "Left out";
  TRY(make(context, *changes));
  return "Done";
}

} // namespace

Result<> setup(Context& context) {
  const auto& arguments = context.arguments;
  const auto& named = arguments.operands;
  TRY(install::check_is_local(context));
  const auto parts = optional_parts();
  Words known;
  for (const auto& part : parts)
    known.emplace_back(part.name);
  for (const auto& name : named)
    if (std::ranges::count(known, name) == 0)
      return fail(Code::invalid, "'{}' is none of {}", name, join(known, ", "));
  if (!arguments.has("yes") && !arguments.has("dry-run") && isatty(STDIN_FILENO) != 1)
    return fail(Code::refused, "there is no terminal to ask on; pass --yes for the defaults");

  Words failed;
  for (const auto& part : parts) {
    if (!named.empty() && std::ranges::count(named, part.name) == 0)
      continue;
    TRY(print_line(fmt::format("{}: {}", part.name, part.purpose)));
    const auto outcome = offer(context, part, part.by_default || !named.empty());
    if (!outcome && outcome.error().code == Code::refused)
      return Failure{outcome.error()};
    if (!outcome)
      failed.emplace_back(part.name);
    TRY(print_line("  " + printable(outcome ? *outcome : "Failed: " + outcome.error().message)));
  }
  if (!failed.empty())
    return fail(Code::failed, "not all was set up; mend the cause and run 'detach setup {}'",
                join(failed, " "));
  return {};
}

} // namespace detach::cli::verbs
