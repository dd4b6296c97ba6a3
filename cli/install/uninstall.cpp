// uninstall: takes back what setup recorded and what the manifest lists, and nothing else.
#include "cli/install/changes.hpp"
#include "cli/install/rootless.hpp"
#include "cli/install/system.hpp"
#include "cli/install/verbs.hpp"
#include "cli/verbs/verbs.hpp"
#include "core/git/discarded.hpp"
#include "core/platform/socket.hpp"
#include "core/store/programs.hpp"
#include "providers/catalog.hpp"

#include <algorithm>
#include <csignal>

#include <unistd.h>

namespace detach::cli::verbs {
namespace {

Result<> say(std::string_view what, const Path& path) {
  return print_line(printable(fmt::format("{} {}", what, path.native())));
}

Result<> check_nothing_runs(Context& context) {
  const auto sessions = context.list();
  // An installation too broken to list them can still be removed, if no holder listens.
  if (!sessions)
    for (const auto& file : os::list_folder(context.client.paths().run()))
      if (file.extension() == ".holder" && os::connect_to(file))
        return fail(Code::refused, "a session is live, but {}", sessions.error().message);
  Words live;
  for (const auto& session : sessions.value_or(std::vector<protocol::Listing>{}))
    if (session.record.is_live())
      live.push_back(session.record.session_name);
    else if (session.record.health_reason == "other_host" && context.arguments.has("purge-state"))
      return fail(Code::refused,
                  "{} runs on {}, which shares this state; end it there, or keep the state",
                  session.record.session_name, session.record.host.value_or("?"));
  if (!live.empty())
    return fail(Code::refused, "still live: {}; end them with 'detach stop --all'",
                join(live, ", "));
  return {};
}

Result<> take_back_setup(const Context& context) {
  const auto& paths = context.client.paths();
  auto ledger = TRY(install::Ledger::load(paths));
  while (!ledger.changes.empty()) {
    const auto& change = ledger.changes.back();
    const auto done = change.take_back(context.environment);
    // A user manager that is gone must not make detach impossible to remove.
    if (!done)
      remark(fmt::format("{}; see to that yourself", done.error().message));
    else if (*done)
      TRY(print_line(printable(**done)));
    if (change.kind == install::Change::Kind::unit)
      install::reload_units(context.environment);
    ledger.changes.pop_back();
    TRY(ledger.save(paths));
  }
  rmdir(paths.config_root.c_str());
  return {};
}

/// The private tmux server outlives its sessions and the supervisor.
void end_tmux_server(const Paths& paths) {
  if (const auto connection = os::connect_to(paths.tmux_socket()))
    if (const auto server = os::find_process(os::peer_pid(connection->get())))
      os::signal_process(server->id, SIGTERM);
}

/// By name, since the state root may be a folder that holds more than detach's own.
Result<> purge(const Paths& paths) {
  std::vector<Path> folders;
  for (const auto& provider : known_providers())
    folders.insert(folders.end(), {paths.sessions(provider), paths.backups(provider)});
  folders.insert(folders.end(), {paths.outsiders(), paths.tabs(), paths.run()});
  for (const auto& folder : folders) {
    TRY(os::remove_tree(folder));
    rmdir(folder.parent_path().c_str());
  }
  TRY(os::remove_tree(repository_notes(paths.state_root)));
  rmdir(paths.state_root.c_str());
  return say(os::exists(paths.state_root) ? "Removed detach's state, and kept the rest, in"
                                          : "Removed",
             paths.state_root);
}

Result<> remove_programs(const install::Payload& payload) {
  if (const auto rootless = install::Rootless::around(payload)) {
    TRY(rootless->remove());
    return say("Removed all versions of", rootless->command());
  }
  if (const auto package = payload.npm_package())
    return print_line(printable(
        fmt::format("The programs are npm's; finish with 'npm uninstall -g {}'", *package)));
  if (payload.is_packaged())
    return print_line("The programs are a package's; finish with 'sudo apt remove detach'");
  if (!os::exists(payload.manifest()))
    return say("Kept the programs, which no installer put in", payload.prefix / "bin");
  if (access((payload.prefix / "bin").c_str(), W_OK) != 0)
    return say("Only their owner can remove the programs; finish with 'sudo detach uninstall' for",
               payload.prefix);
  for (const auto& [file, digest] : TRY(payload.files()))
    if (unlink((payload.prefix / file).c_str()) != 0 && errno != ENOENT)
      return fail_errno("cannot remove {}", (payload.prefix / file).native());
  TRY(os::remove_tree(payload.manifest()));
  for (const auto* own : {"share/detach", "share/doc/detach/notices", "share/doc/detach"})
    rmdir((payload.prefix / own).c_str());
  return say("Removed detach from", payload.prefix);
}

} // namespace

Result<> uninstall(Context& context) {
  const bool purges = context.arguments.has("purge-state");
  if (purges && context.arguments.has("keep-state"))
    return fail(Code::invalid, "give --keep-state or --purge-state, not both");
  TRY(install::check_is_local(context));
  const auto& paths = context.client.paths();
  TRY(check_nothing_runs(context));
  TRY(take_back_setup(context));
  context.arguments.operands = {"stop"};
  TRY(daemon(context));
  end_tmux_server(paths);
  TRY(os::remove_tree(program_copies(paths)));
  TRY(purges ? purge(paths)
             : say("Kept the sessions' records and checkpoints in", paths.state_root));
  return remove_programs(install::Payload::running());
}

} // namespace detach::cli::verbs
