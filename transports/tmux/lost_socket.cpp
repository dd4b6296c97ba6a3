#include "transports/tmux/lost_socket.hpp"

#include "core/platform/process_table.hpp"
#include "core/platform/socket.hpp"
#include "transports/holder_protocol.hpp"

#include <csignal>
#include <thread>

namespace detach::tmux {
namespace {

constexpr Duration socket_time = 5s;
constexpr Duration socket_interval = 10ms;

/// Where a server is named like its clients, those count too. They ignore the signal.
bool is_server_of(const os::Process& process, const Paths& paths) {
  if (!process.name.starts_with("tmux") || process.name.ends_with("client"))
    return false;
  const auto environment = os::environment_of(process.id.pid);
  return environment.get(holder::tmux_server_variable) &&
         !environment.get(holder::session_variable) &&
         environment.get("DETACH_STATE_ROOT") == paths.state_root.native();
}

} // namespace

void recover_socket(const Paths& paths) {
  const auto is_back = [&] { return os::connect_to(paths.tmux_socket()).has_value(); };
  const auto deadline = after(socket_time);
  for (const int pid : os::all_pids()) {
    const auto process = os::find_process(pid);
    if (!process || !is_server_of(*process, paths) || is_back())
      continue;
    os::signal_process(process->id, SIGUSR1);
    // No event tells that a socket has begun to listen.
    while (!is_back() && os::is_alive(process->id) && !is_due(deadline))
      std::this_thread::sleep_for(socket_interval);
  }
}

} // namespace detach::tmux
