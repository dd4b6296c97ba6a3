// Trials of the sockets between detach's programs.
#include "cli/trials/trial.hpp"
#include "core/platform/socket.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

namespace detach::cli::trials {
namespace {

Result<std::string> try_long_socket(const Path& folder) {
  const auto path = folder / std::string(os::socket_path_bytes, 'x') / "socket";
  TRY(os::make_folders(path.parent_path()));
  const auto listener = TRY(os::listen_at(path));
  struct stat status{};
  TRY(expect(stat(path.c_str(), &status) == 0 && (status.st_mode & 077) == 0, "it is private"));
  const auto client = TRY(os::connect_to(path));
  TRY(expect(os::wait_for(listener.get(), POLLIN, after(patience)), "a connection is announced"));
  const auto server = TRY(os::accept_own_user(listener.get()));
  TRY(expect(os::peer_is_own_user(server.get()), "the peer is this user"));
  TRY(expect(os::peer_pid(server.get()) == getpid() && os::peer_pid(client.get()) == getpid(),
             "each end knows the other's pid"));
  return fmt::format("a path of {} bytes, where an address holds {}, with the peer's user and pid",
                     path.native().size(), os::socket_path_bytes);
}

Result<std::string> try_passenger(const Path& /*folder*/) {
  const auto [sender, receiver] = TRY(os::socket_pair());
  const auto pipe = TRY(os::make_pipe());
  TRY(os::send_some(sender.get(), "x", pipe.writer));
  os::wait_for(receiver.get(), POLLIN, after(patience));
  std::string bytes;
  os::Fd arrived;
  TRY(os::receive_some(receiver.get(), bytes, limits::kib, arrived));
  TRY(expect(bytes == "x" && os::write_all(arrived.get(), "y") &&
                 os::wait_for(pipe.reader.get(), POLLIN, after(patience)),
             "a descriptor arrives"));
  TRY(expect(fcntl(arrived.get(), F_GETFD) == FD_CLOEXEC, "no child would inherit it"));
  return "a descriptor travels with a message";
}

Result<std::string> try_hang_up(const Path& /*folder*/) {
  auto [ours, theirs] = TRY(os::socket_pair());
  TRY(os::write_all(theirs.get(), "x"));
  TRY(expect(!os::wait_for(ours.get(), os::peer_stopped_sending, after(0ms)), "input is no end"));
  shutdown(theirs.get(), SHUT_WR);
  TRY(expect(os::wait_for(ours.get(), os::peer_stopped_sending, after(patience)),
             "the end of input is seen"));
  TRY(expect(!os::wait_for(ours.get(), 0, after(0ms)), "the end of input is no hang-up"));
  theirs = {};
  TRY(expect(os::wait_for(ours.get(), 0, after(patience)), "a hang-up is seen"));
  TRY(expect(!os::send_some(ours.get(), "x", {}), "sending then fails, with no SIGPIPE"));
  return "input, its end and a hang-up are told apart";
}

} // namespace

Trials socket_trials() {
  return {{"socket", "Socket", try_long_socket},
          {"descriptors", "Descriptors", try_passenger},
          {"hang_up", "Hang-up", try_hang_up}};
}

} // namespace detach::cli::trials
