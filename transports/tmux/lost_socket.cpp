#include "transports/tmux/lost_socket.hpp"

#include "core/platform/process_table.hpp"
#include "core/platform/socket.hpp"
#include "transports/holder_protocol.hpp"

#include <algorithm>
#include <csignal>
#include <thread>

namespace detach::tmux {
namespace {

constexpr Duration socket_time = 5s;
constexpr Duration socket_interval = 10ms;

/// A server has the arguments and variables of the client that started it. Where it has that one's
/// name too, our clients count as well. They ignore the signal.
bool is_server_of(const os::Process& process, const Paths& paths, const Path& address) {
  if (!process.name.starts_with("tmux") || process.name.ends_with("client"))
    return false;
  const auto environment = os::environment_of(process.id.pid);
  const auto arguments = os::arguments_of(process.id.pid);
  return environment.get(holder::tmux_server_variable) &&
         environment.get("DETACH_STATE_ROOT") == paths.state_root.native() &&
         !std::ranges::search(arguments, Words{"-S", address}).empty();
}

} // namespace

void recover_socket(const Paths& paths, const Path& address) {
  std::vector<os::ProcessId> servers;
  for (const int pid : os::all_pids())
    if (const auto process = os::find_process(pid); process &&
                                                    is_server_of(*process, paths, address) &&
                                                    os::signal_process(process->id, SIGUSR1))
      servers.push_back(process->id);
  // No event tells that a socket has begun to listen.
  for (const auto deadline = after(socket_time); std::ranges::any_of(servers, os::is_alive) &&
                                                 !os::connect_to(paths.tmux_socket()) &&
                                                 !is_due(deadline);)
    std::this_thread::sleep_for(socket_interval);
}

} // namespace detach::tmux
