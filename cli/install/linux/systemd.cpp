// Starting at login and outliving a logout, with systemd's user manager and logind.
#include "cli/install/rootless.hpp"
#include "cli/install/system.hpp"

#include <unistd.h>

namespace detach::cli::install {
namespace {

constexpr std::string_view supervisor_unit =
#include "packaging/detachd.service.inc"
    ;
constexpr std::string_view restore_unit =
#include "packaging/detach-restore.service.inc"
    ;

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
  auto unit = fmt::format("{} Change it with 'systemctl --user edit'.\n", unit_mark);
  const auto program = TRY(unit_word(lasting_command().native()));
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
  if (os::exists(file.path) && !is_own_unit(file.path))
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

} // namespace

Result<Changes> plan_supervisor_service(Context& context) {
  return plan_unit(context, "detachd.service", supervisor_unit, true);
}

Result<Changes> plan_restore_service(Context& context) {
  return plan_unit(context, "detach-restore.service", restore_unit, false);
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

void reload_units(const Environment& environment) {
  best_effort(output_of({"systemctl", "--user", "daemon-reload"}, environment));
}

} // namespace detach::cli::install
