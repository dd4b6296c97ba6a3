#include "cli/install/mac/trials.hpp"

#include "cli/install/mac/launchd.hpp"
#include "cli/install/payload.hpp"
#include "cli/install/rootless.hpp"
#include "cli/tabs/mac_terminals.hpp"
#include "core/base/applescript.hpp"
#include "core/platform/spawn.hpp"

namespace detach::cli::install::mac {
namespace {

Result<std::string> try_script_text(const Environment& environment) {
  const std::string awkward = "-e \"é\" & \\ 'ж' $HOME";
  const auto echoed =
      TRY(output_of(osascript_command("return item 1 of argv", {awkward}), environment));
  if (echoed != awkward)
    return fail(Code::failed, "osascript turns {} into {}", awkward, echoed);
  return "text passes through osascript unchanged";
}

Result<std::string> try_notification(const Environment& environment) {
  TRY(output_of(notice_command("detach", "Notifications work."), environment));
  return "one was sent; if none showed, allow them for Script Editor";
}

Result<std::string> try_launchd(const Paths& paths, const Environment& environment) {
  const auto plutil = TRY(os::find_program("plutil", environment, "/"));
  const auto text = TRY(plist_text(LaunchAgent::supervisor, lasting_command(), paths));
  if (const auto ran = TRY(os::run({{plutil, "-lint", "-"}, environment}, text, 10s));
      ran.status != 0)
    return fail(Code::failed, "plutil refuses the agent's file: {}", ran.complaint());
  TRY(output_of({"launchctl", "print", login_domain()}, environment));
  return "launchd answers, and plutil accepts the agent's file";
}

/// osascript compiles all of a script, against the terminal's dictionary, before it runs any.
Result<std::string> try_terminal_script(std::string_view terminal, const Environment& environment) {
  auto command = TRY(mac_launches(terminal, {{"true"}, "/"})).front();
  auto& script = command[2];
  script.insert(script.find('\n'), "\nreturn");
  TRY(output_of(command, environment));
  return "its script compiles";
}

} // namespace

Checks try_apple_tools(const Paths& paths, const Environment& environment) {
  Checks checks;
  const auto add = [&](const char* id, const char* label, const Result<std::string>& outcome,
                       const char* advice) {
    const Check check{.id = id, .label = label, .section = "desktop"};
    checks.push_back(outcome ? check.passes(*outcome)
                             : check.fails(outcome.error().message, advice));
  };
  constexpr const char* at_desktop = "try it at the desktop rather than over ssh";
  add("applescript", "AppleScript", try_script_text(environment), at_desktop);
  add("notification", "Notifications", try_notification(environment), at_desktop);
  add("launchd", "launchd", try_launchd(paths, environment), at_desktop);
  add("ghostty", "Ghostty", try_terminal_script("ghostty", environment),
      "none is needed without Ghostty 1.3 or later");
  add("iterm2", "iTerm2", try_terminal_script("iterm2", environment),
      "none is needed without iTerm2");
  add("apple-terminal", "Terminal", try_terminal_script("apple-terminal", environment), at_desktop);
  return checks;
}

} // namespace detach::cli::install::mac
