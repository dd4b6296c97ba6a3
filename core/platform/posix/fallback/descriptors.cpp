// Descriptors that become close-on-exec only after they were made. No child gets one in between:
// `spawn` closes all that it is not given, and whoever forks has one thread.
#include "core/platform/memory_file.hpp"
#include "core/platform/own_process.hpp"
#include "core/platform/posix/native.hpp"

#include <climits>

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

namespace detach::os {

Result<Pipe> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0)
    return fail_errno("cannot make a pipe");
  return Pipe{adopt(ends[0]), adopt(ends[1])};
}

/// Only a terminal has a name to be opened by. /dev/fd would give a mere duplicate.
Result<Fd> reopen(int fd, int flags) {
  std::array<char, PATH_MAX> name{};
  if (ttyname_r(fd, name.data(), name.size()) != 0)
    return fail(Code::failed, "opening anew what is no terminal is not supported here");
  return open_file(name.data(), flags);
}

void close_descriptors_from(int first) {
  for (const auto& entry : list_folder("/dev/fd"))
    if (const auto fd = parse_number<int>(entry.filename().native()); fd >= first)
      close(*fd);
}

/// The file loses its name before anything is written to it.
Result<Fd> memory_file(std::string_view content) {
  const auto preferred = Environment::current().get("TMPDIR").value_or("/tmp");
  for (const auto& folder : {preferred, std::string{"/tmp"}}) {
    auto name = folder + "/detach-XXXXXX";
    auto file = adopt(mkstemp(name.data()));
    if (!file)
      continue;
    unlink(name.c_str());
    TRY(write_all(file.get(), content));
    lseek(file.get(), 0, SEEK_SET);
    return file;
  }
  return fail_errno("cannot make a temporary file in {}", preferred);
}

namespace native {

const int stream_socket_type = SOCK_STREAM;
const int receive_flags = 0;

Fd prepared_socket(Fd socket) {
  // The 8 KiB that macOS gives would cut a screenful of output into many turns.
  constexpr int buffer_bytes = 128 * limits::kib;
  if (!socket)
    return socket;
  fcntl(socket.get(), F_SETFD, FD_CLOEXEC);
  fcntl(socket.get(), F_SETFL, O_NONBLOCK);
  for (const int buffer : {SO_SNDBUF, SO_RCVBUF})
    setsockopt(socket.get(), SOL_SOCKET, buffer, &buffer_bytes, sizeof buffer_bytes);
  return socket;
}

Fd open_slave(int master) {
  std::array<char, PATH_MAX> name{};
  if (ptsname_r(master, name.data(), name.size()) != 0)
    return {};
  return Fd{open(name.data(), O_RDWR | O_NOCTTY | O_CLOEXEC)};
}

Fd accept_connection(int listener) {
  return prepared_socket(Fd{accept(listener, nullptr, nullptr)});
}

} // namespace native
} // namespace detach::os
