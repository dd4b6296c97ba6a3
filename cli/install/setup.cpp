// setup: offers each optional part, as the changes that it still needs.
#include "cli/asking.hpp"
#include "cli/install/changes.hpp"
#include "cli/install/rootless.hpp"
#include "cli/install/verbs.hpp"

#include <algorithm>

#include <unistd.h>

namespace detach::cli::verbs {
namespace {

using install::Change;
using install::output_of;
using Changes = std::vector<Change>;

constexpr std::string_view supervisor_unit =
#include "packaging/detachd.service.inc"
    ;
constexpr std::string_view restore_unit =
#include "packaging/detach-restore.service.inc"
    ;

Path home_of(const Context& context) {
  return context.environment.get("HOME").value_or("/");
}

Path config_home(const Context& context) {
  const auto given = context.environment.get("XDG_CONFIG_HOME").value_or("");
  return given.starts_with('/') ? Path{given} : home_of(context) / ".config";
}

/// One word of a unit file (systemd.syntax(7)).
Result<std::string> unit_word(std::string_view text) {
  if (text.find_first_of("\"'\\") != std::string_view::npos || printable(text) != text)
    return fail(Code::not_found, "systemd takes no quote, backslash or control in {}", text);
  std::string word = "\"";
  for (const char byte : text)
    word.append(byte == '%' ? 2 : 1, byte);
  return word + '"';
}

/// The packaged unit, tied to this installation and this state: systemd has not the shell's PATH.
Result<std::string> own_unit(const Context& context, std::string_view packaged) {
  auto unit = fmt::format("{} Change it with 'systemctl --user edit'.\n", install::unit_mark);
  const auto program = TRY(unit_word(install::lasting_command().native()));
  Environment roots;
  context.client.paths().export_to(roots);
  for (const auto line : split(packaged, '\n')) {
    if (line.starts_with("Exec")) // With the colon, a $ is only a character.
      unit += fmt::format("{}=:{}{}\n", line.substr(0, line.find('=')), program,
                          line.substr(line.find(' ')));
    else
      unit += fmt::format("{}\n", line);
    for (const auto& root : line == "[Service]" ? roots.entries() : Words{})
      unit += fmt::format("Environment={}\n", TRY(unit_word(root)));
  }
  return unit;
}

Result<Changes> plan_unit(const Context& context, const std::string& name, std::string_view text,
                          bool starts_now) {
  const auto& environment = context.environment;
  if (!output_of({"systemctl", "--user", "show-environment"}, environment))
    return fail(Code::not_found, "no systemd user manager answers");
  auto unit = TRY(own_unit(context, text));
  const Change file{Change::Kind::unit, config_home(context) / "systemd/user" / name,
                    std::move(unit)};
  if (os::exists(file.path) &&
      !os::read_file(file.path).value_or("").starts_with(install::unit_mark))
    return fail(Code::not_found, "{} is your own", file.path.native());
  Changes changes;
  if (!file.is_in_place())
    changes = {file, {.command = {"systemctl", "--user", "daemon-reload"}}};
  if (!output_of({"systemctl", "--user", "is-enabled", name}, environment)) {
    changes.push_back({.command = {"systemctl", "--user", "enable", name},
                       .undo = {"systemctl", "--user", "disable", "--now", name}});
    if (starts_now)
      changes.push_back({.command = {"systemctl", "--user", "start", name}});
  }
  return changes;
}

Result<Changes> plan_linger(Context& context) {
  const auto user = std::to_string(getuid());
  if (!output_of({"loginctl", "list-users"}, context.environment))
    return fail(Code::not_found, "there is no logind, and so no logout to outlive");
  if (output_of({"loginctl", "show-user", user, "--property=Linger", "--value"},
                context.environment) == "yes")
    return Changes{};
  return Changes{{.command = {"loginctl", "enable-linger", user},
                  .undo = {"loginctl", "disable-linger", user}}};
}

Result<Changes> plan_setting(const Context& context, const std::string& key) {
  Words command{install::lasting_command(), "config", key};
  if (TRY(output_of(command, context.environment)) == "on")
    return Changes{};
  command.emplace_back("on");
  return Changes{{.command = command}};
}

Result<Changes> plan_shell(Context& context) {
  auto environment = context.environment;
  const std::string shell = Path{environment.get("SHELL").value_or("sh")}.filename();
  const std::map<std::string, Path> files{
      {"bash", home_of(context) / ".bashrc"},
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

struct Part {
  std::string_view name;
  std::string_view purpose;
  bool by_default;
  /// No changes if it is set up, and `not_found` if it does not apply here.
  Result<Changes> (*plan)(Context&);
};

constexpr std::array<Part, 7> parts{{
    {"service", "Start the supervisor at login", true,
     [](Context& context) { return plan_unit(context, "detachd.service", supervisor_unit, true); }},
    {"linger", "Keep sessions running after you log out", true, plan_linger},
    {"restore", "Bring back what a reboot took, at login", true,
     [](Context& context) {
       return plan_unit(context, "detach-restore.service", restore_unit, false);
     }},
    {"watch", "Keep a record of agents that you start without detach", false,
     [](Context& context) { return plan_setting(context, "watch"); }},
    {"notifications", "Notify the desktop when an agent answers or asks", true,
     [](Context& context) { return plan_setting(context, "notify-desktop"); }},
    {"shell", "Reopen lost tabs when the first shell starts", false, plan_shell},
    {"dch", "Take dch's command line under that name", false, plan_dch},
}};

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
