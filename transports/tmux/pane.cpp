#include "transports/tmux/pane.hpp"

#include "core/platform/exit_watch.hpp"
#include "core/platform/own_process.hpp"
#include "core/platform/socket.hpp"
#include "core/protocol/attach/attachment.hpp"
#include "core/protocol/envelope.hpp"

#include <thread>

#include <unistd.h>

namespace detach::tmux {
namespace {

os::ProcessId id_of(int pid) {
  return os::find_process(pid).value_or(os::Process{}).id;
}

} // namespace

Result<std::pair<holder::PaneHost, Channel>> fork_pane_viewer() {
  auto [holders, viewers] = TRY(os::socket_pair());
  const auto child = fork();
  if (child < 0)
    return fail_errno("cannot fork");
  if (child > 0)
    return std::pair{holder::PaneHost{id_of(getppid()), id_of(child)}, Channel{std::move(holders)}};
  // Its copies of the holder's other descriptors would keep those open.
  dup2(viewers.get(), 3);
  os::close_descriptors_from(4);
  best_effort(relay(Channel{os::Fd{3}}, {.is_in_pane = true}));
  _exit(0);
}

Result<int> show_in_pane(const Path& meeting) {
  const auto parting = TRY(relay(Channel{TRY(os::connect_to(meeting))}, {.is_in_pane = true}));
  outlast_own_exit();
  return parting.exit_status.value_or(1);
}

holder::PaneHost pane_behind(const Channel& viewer) {
  const auto pane = os::find_process(os::peer_pid(viewer.fd())).value_or(os::Process{});
  return {id_of(pane.parent), pane.id};
}

void outlast_own_exit() {
  constexpr Duration reaping_time = 100ms;
  const auto parent = id_of(getpid());
  if (fork() != 0)
    return;
  os::ExitWatch{parent}.wait({});
  std::this_thread::sleep_for(reaping_time);
  _exit(0);
}

Environment in_pane(Environment environment, const Environment& pane) {
  for (const auto* name : {"TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE"})
    environment.set(name, pane.get(name).value_or(""));
  return environment;
}

Failure become_shell(const Path& socket) {
  const auto connection = os::connect_to(socket);
  const auto launch =
      connection ? holder::recall_launch(connection->get(), 2s) : Failure{connection.error()};
  auto environment = launch ? in_pane(Environment{launch->environment}, Environment::current())
                            : Environment::current();
  environment.unset(holder::tmux_server_variable);
  // tmux starts a pane in the server's own folder unless it was told another.
  if (std::error_code ignored; launch && equivalent(launch->paths.state_root, ".", ignored))
    std::ignore = chdir(launch->cwd.c_str());
  if (launch)
    os::inherit(launch->inheritance);
  const Words shell{environment.get("SHELL").value_or("/bin/sh")};
  execve(shell.front().c_str(), os::c_strings(shell).data(),
         os::c_strings(environment.entries()).data());
  return fail_errno("cannot run {}", shell.front());
}

} // namespace detach::tmux
