#include "cli/tabs/tabs.hpp"

#include "cli/remote/link.hpp"
#include "cli/tabs/launchers.hpp"
#include "core/platform/exit_watch.hpp"
#include "core/platform/memory_file.hpp"
#include "core/store/config.hpp"
#include "core/store/programs.hpp"
#include "core/tabs/locate.hpp"

#include <algorithm>

#include <unistd.h>

namespace detach::cli {
namespace {

/// After this, a terminal that still runs is taken to be on its way.
constexpr Duration launch_time = 5s;
/// AppleScript gives up on an application after two minutes.
constexpr Duration script_time = 150s;
constexpr Duration launch_check_interval = 25ms;
constexpr std::size_t complaint_bytes = 300;

Place own_place(const Environment& environment) {
  return locate(os::find_process(getpid()).value_or(os::Process{}), environment);
}

bool is_local(const Context& context) {
  return !context.link && context.client.socket() == context.client.paths().daemon_socket();
}

/// A terminal that runs as a server gives the tab its own environment rather than the caller's.
Words attach_command(const Context& context, const std::string& session_name) {
  const auto& environment = context.environment;
  Words command{own_program(environment), "attach", session_name};
  if (context.link)
    command.insert(command.begin() + 1, {"--host", context.link->host()});
  else if (!is_local(context))
    command.insert(command.begin() + 1, {"--socket", context.client.socket()});
  else if (environment.get("DETACH_STATE_ROOT") || environment.get("XDG_STATE_HOME"))
    command.insert(command.begin(),
                   {"env", "DETACH_STATE_ROOT=" + context.client.paths().state_root.native()});
  return command;
}

/// The name of a launcher, or a template.
Result<std::string> choose_launcher(const Config& config, const Place& old,
                                    const Environment& environment) {
  const auto names = launcher_names();
  const auto is_known = [&](const auto& name) { return std::ranges::count(names, name) > 0; };
  const auto& chosen = config.tab_launcher;
  if (!chosen.empty() && !is_known(chosen) && !chosen.contains("{command}"))
    return fail(Code::invalid, "tab-launcher: '{}' is no template with {{command}}, and none of {}",
                chosen, join(names, ", "));
  if (!chosen.empty())
    return chosen;
  if (old.terminal == "tmux" && old.workspace)
    return "tmux";
  for (const auto& terminal : {own_place(environment).terminal, old.terminal})
    if (is_known(terminal))
      return *terminal;
  if (os::find_program("xdg-terminal-exec", environment, "/"))
    return "xdg-terminal-exec";
  return fail(Code::not_found, "cannot tell how to open a tab in this terminal; say it with "
                               "'detach config tab-launcher NAME|TEMPLATE'");
}

Result<Record> record_of(Client& client, const std::string& session_name) {
  return json::decode<Record>(
      TRY(client.call({session_name}, protocol::Inspect{}, {.repeatable = true}))["record"]);
}

/// A new tab is inside no session, even if it is opened from one.
Environment tab_environment(Environment environment) {
  environment.unset("DETACH_SESSION");
  environment.unset("DCH_SESSION");
  return environment;
}

Result<> launch_outcome(const Words& command, int status, std::string_view said) {
  if (status == 0)
    return {};
  return fail(Code::failed, "{} failed with status {}: {}", command.front(), status,
              cut_to_bytes(trim(said), complaint_bytes));
}

} // namespace

Result<protocol::Parting> in_noted_tab(const Context& context, std::string_view session_name,
                                       const std::function<Result<protocol::Parting>()>& relay) {
  // Inside a session, it is the outer one that has the tab.
  if (!is_local(context) || context.environment.get("DETACH_SESSION") ||
      context.arguments.has("read-only"))
    return relay();
  const auto& paths = context.client.paths();
  const auto self = os::find_process(getpid()).value_or(os::Process{});
  Tab tab{store_schema, std::string{session_name}, self.id, locate(self, context.environment)};
  name_workspace(tab.place, context.environment);
  remove_lost_tabs(paths, session_name);
  best_effort(save_tab(paths, tab));
  auto parting = relay();
  // A shutdown may reach the session before it reaches the terminal.
  if (parting && parting->reason != "signalled" &&
      (parting->reason != "exited" || parting->exit_status < 128))
    remove_tab(paths, tab);
  return parting;
}

Result<> TabOpener::open(const std::string& session_name, const Place& place) {
  const auto environment = tab_environment(context_.environment);
  const auto config = TRY(load_config(context_.client.paths().config_file()));
  const auto launcher = TRY(choose_launcher(config, place, environment));
  const auto session = TRY(record_of(context_.client, session_name));
  const Path project = session.project_dir.value_or("/");
  const Opening opening{attach_command(context_, session_name),
                        os::is_folder(project) ? project : "/", session.name, place};
  if (launcher == "tmux")
    return open_in_tmux(opening, environment);
  if (launcher == "cmux")
    return open_in_cmux(opening, environment, used_surfaces_);
  Result<> outcome;
  for (const auto& command : TRY(launches_of(launcher, opening, environment))) {
    outcome = launch(command, opening.folder, session);
    if (outcome)
      break;
  }
  return outcome;
}

/// Some launchers return at once and some when their window closes, so it waits for the launcher's
/// end or the session's new client, whichever is first.
Result<> TabOpener::launch(const Words& command, const Path& folder, const Record& session) {
  os::Command launcher{command, tab_environment(context_.environment), folder};
  launcher.arguments.front() = TRY(os::find_program(command.front(), launcher.environment, folder));
  // osascript may be waiting for the user's permission, so only its end tells.
  if (command.front() == "osascript") {
    const auto ran = TRY(os::run(launcher, "", script_time));
    return launch_outcome(command, ran.status, ran.complaint());
  }
  const auto complaints = TRY(os::memory_file(""));
  const int pid = TRY(os::spawn(launcher, {-1, -1, complaints.get()}));
  const os::ExitWatch exit{TRY(os::inspect_process(pid)).value_or(os::Process{}).id};
  const auto deadline = after(launch_time);
  while (!exit.wait(after(launch_check_interval)))
    if (is_due(deadline) ||
        TRY(record_of(context_.client, session.session_name)).clients > session.clients)
      return {};
  const int status = os::reap(pid);
  lseek(complaints.get(), 0, SEEK_SET);
  return launch_outcome(command, status,
                        os::read_all(complaints.get(), limits::small_file_bytes).value_or(""));
}

Path own_program(const Environment& environment) {
  const auto& running = own_command();
  const auto installed = os::find_program("detach", environment, "/").value_or("");
  std::error_code ignored;
  return equivalent(installed, running, ignored) ? installed : running;
}

} // namespace detach::cli
