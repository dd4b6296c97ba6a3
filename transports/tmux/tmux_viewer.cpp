// One attached user under tmux: a tmux client on a pty, behind the same mirror and frames as a
// program of the native transport. So it works over any socket, outlives the supervisor, and gives
// the terminal back as it was however it ends.
#include "core/protocol/envelope.hpp"
#include "transports/pty/viewers.hpp"
#include "transports/tmux/language.hpp"
#include "transports/tmux/pane.hpp"

#include <sys/socket.h>
#include <unistd.h>

namespace detach::tmux {
namespace {

constexpr Duration request_time = 10s;

class TmuxViewer {
public:
  TmuxViewer(Channel client, const protocol::Attach& request, os::Fd pty, int tmux)
      : pty_(std::move(pty)), tmux_(tmux), window_{request.size, request.pixels},
        terminal_(request.size, 0) {
    viewers_.add(std::move(client), request);
  }

  void serve() {
    for (os::PollSet poll; !viewers_.empty(); poll.wait()) {
      if (pty_ && poll.readable(pty_.get()) && !viewers_.is_pacing())
        read_output();
      viewers_.advance(poll);
      input_.write_to(pty_.get());
      if (const auto wanted = viewers_.wanted_size(); wanted && wanted != window_) {
        window_ = *wanted;
        terminal_.resize(window_.size, effects_);
        os::set_terminal_size(pty_.get(), window_.size, window_.pixels);
      }
      if (viewers_.empty())
        return;
      poll.clear();
      viewers_.prepare(poll);
      const int events =
          (viewers_.is_pacing() ? 0 : POLLIN) | (input_.is_waiting_for_room() ? POLLOUT : 0);
      poll.watch(pty_.get(), static_cast<short>(pty_ ? events : 0));
    }
  }

private:
  void read_output() {
    std::array<char, 64 * limits::kib> buffer;
    const auto count = read(pty_.get(), buffer.data(), buffer.size());
    if (count > 0) {
      effects_ = {};
      terminal_.feed({buffer.data(), static_cast<std::size_t>(count)}, effects_);
      viewers_.show(effects_);
    } else if (errno != EAGAIN) {
      viewers_.dismiss_all({os::reap(tmux_) == kicked_status ? "kicked" : "detached"});
      pty_ = {};
    }
  }

  os::Fd pty_;
  int tmux_;
  protocol::WindowSize window_;
  vt::Terminal terminal_;
  vt::Effects effects_;
  holder::InputQueue input_;
  holder::Viewers viewers_{terminal_, input_};
};

Result<std::string> read_request(Channel& supervisor) {
  while (os::wait_for(supervisor.fd(), POLLIN, after(request_time))) {
    TRY(supervisor.receive());
    if (const auto line = TRY(supervisor.next_line()))
      return std::string{*line};
  }
  return fail(Code::timed_out, "no request came");
}

Result<> attach(Channel& client, std::string_view line, const std::string& identifier, Words tmux) {
  const auto request = TRY(json::parse<protocol::Attach>(line));
  TRY(protocol::check_size(request.size));
  if (request.read_only)
    tmux.insert(tmux.end(), {"-f", "read-only,ignore-size"});
  auto pty = TRY(os::open_pty(request.size, request.pixels));
  // Keys that come before tmux has set its terminal up must be neither echoed nor edited.
  const os::RawMode raw{pty.master.get()};
  const int pid = TRY(os::spawn_on_pty(pty, tmux.front(), {tmux, Environment::current(), "."}, {}));
  pty.slave = {};
  client.queue_line(protocol::ok_line(protocol::Attached{identifier}));
  TmuxViewer{std::move(client), request, std::move(pty.master), pid}.serve();
  return {};
}

} // namespace

Result<> serve_tmux_client(const std::string& identifier, Words tmux) {
  TRY(os::leave_parent());
  Channel supervisor{os::Fd{STDIN_FILENO}};
  const auto line = TRY(read_request(supervisor));
  Channel client{supervisor.take_passenger()};
  // The supervisor may keep its copy of the client's connection until this one has ended.
  shutdown(supervisor.fd(), SHUT_RDWR);
  if (const auto served = attach(client, line, identifier, std::move(tmux)); !served) {
    client.queue_line(protocol::error_line(served.error()));
    TRY(client.flush());
  }
  return {};
}

} // namespace detach::tmux
