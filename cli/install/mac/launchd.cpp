#include "cli/install/mac/launchd.hpp"

#include "cli/install/payload.hpp"

#include <unistd.h>

namespace detach::cli::install::mac {
namespace {

/// launchd's own PATH lacks Homebrew's git and tmux.
constexpr std::string_view agent_path =
    "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";

/// Each job runs one command and ends: any command or holder may start detachd, so launchd cannot
/// follow its pid, and there is no KeepAlive. AbandonProcessGroup spares what the command leaves
/// running. Without ProcessType, launchd would throttle the agents' CPU and disk.
constexpr std::string_view agent_plist = R"(<?xml version="1.0" encoding="UTF-8"?>
{}
<plist version="1.0">
<dict>
  <key>Label</key><string>{}</string>
  <key>ProgramArguments</key>
  <array>
{}  </array>
  <key>EnvironmentVariables</key>
  <dict>
{}  </dict>
  <key>RunAtLoad</key><true/>
  <key>AbandonProcessGroup</key><true/>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
)";

std::string label_of(LaunchAgent agent) {
  return agent == LaunchAgent::supervisor ? "detach.supervisor" : "detach.restore";
}

Path plist_of(LaunchAgent agent, const Environment& environment) {
  return Path{environment.get("HOME").value_or("/")} / "Library/LaunchAgents" /
         (label_of(agent) + ".plist");
}

std::string service_of(LaunchAgent agent) {
  return login_domain() + '/' + label_of(agent);
}

Result<std::string> plist_string(std::string_view text) {
  if (printable(text) != text)
    return fail(Code::not_found, "launchd takes only printable UTF-8, unlike {}", text);
  return fmt::format("<string>{}</string>", escape_markup(text));
}

} // namespace

std::string login_domain() {
  return fmt::format("gui/{}", getuid());
}

Result<std::string> plist_text(LaunchAgent agent, const Path& program, const Paths& paths) {
  std::string arguments;
  for (const auto& word : agent == LaunchAgent::supervisor ? Words{program, "daemon", "start"}
                                                           : Words{program, "restore"})
    arguments += fmt::format("    {}\n", TRY(plist_string(word)));
  Environment given;
  given.set("PATH", agent_path);
  paths.export_to(given);
  std::string variables;
  for (const std::string_view entry : given.entries()) {
    const auto equals = entry.find('=');
    variables += fmt::format("    <key>{}</key>{}\n", entry.substr(0, equals),
                             TRY(plist_string(entry.substr(equals + 1))));
  }
  return fmt::format(agent_plist, plist_mark, label_of(agent), arguments, variables);
}

Result<Changes> plan_agent(LaunchAgent agent, const Path& program, const Paths& paths,
                           const Environment& environment) {
  auto text = TRY(plist_text(agent, program, paths));
  const Change file{Change::Kind::unit, plist_of(agent, environment), std::move(text)};
  if (os::exists(file.path) && !is_own_unit(file.path))
    return fail(Code::not_found, "{} is your own", file.path.native());
  auto changes = file.is_in_place() ? Changes{} : Changes{file};
  const auto exists = [&](const std::string& target) {
    return output_of({"launchctl", "print", target}, environment).has_value();
  };
  // Loading runs the job, so `restore` is left for the next login. Over ssh alone there is no
  // desktop's domain to load into.
  if (agent == LaunchAgent::supervisor && !exists(service_of(agent)) && exists(login_domain()))
    changes.push_back({.command = {"launchctl", "bootstrap", login_domain(), file.path}});
  return changes;
}

void forget_removed_agents(const Environment& environment) {
  for (const auto agent : {LaunchAgent::supervisor, LaunchAgent::restore})
    if (!os::exists(plist_of(agent, environment)))
      best_effort(output_of({"launchctl", "bootout", service_of(agent)}, environment));
}

} // namespace detach::cli::install::mac
