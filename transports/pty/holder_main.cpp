// detach-holder: owns one session's terminal. The supervisor starts it with a `Launch` on standard
// input, and reads the outcome from standard output.
#include "core/os/socket.hpp"
#include "core/protocol/envelope.hpp"
#include "core/version.hpp"
#include "transports/pty/holder.hpp"
#include "transports/pty/keeper.hpp"
#include "transports/tmux/pane.hpp"

#include <csignal>

#include <fcntl.h>
#include <unistd.h>

namespace detach::holder {
namespace {

void report(const std::string& outcome) {
  best_effort(os::write_all(STDOUT_FILENO, outcome));
  // The supervisor reads to the end, and the launch on standard input holds secrets.
  if (const auto null = os::open_file("/dev/null", O_RDWR))
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO})
      dup2(null->get(), stream);
}

/// Returns the program's status, for tmux to show.
Result<int> hold(Channel pane) {
  auto launch =
      TRY(json::parse<Launch>(TRY(os::read_all(STDIN_FILENO, limits::message_bytes, after(1min)))));
  const bool is_in_pane = static_cast<bool>(pane);
  if (is_in_pane)
    launch.environment = tmux::in_this_pane(Environment{launch.environment}).entries();
  else
    TRY(os::leave_parent());
  auto resources = TRY(Holder::acquire(launch));
  report(protocol::ok_line(resources.run));
  auto end = Holder{launch, std::move(resources), std::move(pane)}.serve();
  if (end.keeper)
    keep_launch(launch, std::move(end.keeper));
  return end.status;
}

Result<int> hold_in_pane(const Path& meeting) {
  auto [viewer, pane] = TRY(tmux::fork_pane_viewer());
  for (const auto supervisor = TRY(os::connect_to(meeting));
       const int stream : {STDIN_FILENO, STDOUT_FILENO})
    dup2(supervisor.get(), stream);
  const int status = TRY(hold(std::move(pane)));
  // tmux takes no more output once the pane's command has ended.
  if (viewer)
    os::wait_for(viewer.get(), POLLIN, after(5s));
  return status;
}

Result<int> run(const Words& words) {
  if (words.size() == 2 && words[0] == shell_flag) {
    fmt::print(stderr, "detach: {}\n", tmux::become_shell(words[1]).error().message);
    return 1;
  }
  // A closed connection, a file size limit and a stray hang-up are errors at most, never deaths.
  for (const int signal : {SIGPIPE, SIGXFSZ, SIGHUP})
    std::signal(signal, SIG_IGN);
  if (words.size() == 1 && !words[0].starts_with('-'))
    return hold({});
  if (words.size() == 2 && words[0] == pane_flag)
    return hold_in_pane(words[1]);
  if (words.size() > 2 && words[0] == viewer_flag) {
    TRY(tmux::serve_tmux_client(words[1], {words.begin() + 2, words.end()}));
    return 0;
  }
  fmt::print("detach-holder {}: started by detachd, once for each session\n", version);
  return words == Words{"--version"} ? 0 : 1;
}

} // namespace
} // namespace detach::holder

int main(int count, char** arguments) {
  using namespace detach;
  const auto status = holder::run({arguments + std::min(count, 1), arguments + count});
  if (!status)
    holder::report(protocol::error_line(status.error()));
  return status.value_or(1);
}
