#include "core/platform/own_process.hpp"
#include "core/platform/posix/native.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

namespace detach::os {

Result<Pipe> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    return fail_errno("cannot make a pipe");
  return Pipe{Fd{ends[0]}, Fd{ends[1]}};
}

Result<Fd> reopen(int fd, int flags) {
  return open_file(fmt::format("/proc/self/fd/{}", fd), flags);
}

void close_descriptors_from(int first) {
  closefrom(first);
}

Result<FolderAlias> alias_folder(const Path& folder) {
  auto handle = TRY(open_file(folder, O_PATH | O_DIRECTORY));
  Path path = fmt::format("/proc/self/fd/{}", handle.get());
  return FolderAlias{std::move(handle), std::move(path)};
}

Result<Path> shared_alias(const Path& /*folder*/, int fd) {
  return fmt::format("/proc/{}/fd/{}", getpid(), fd);
}

namespace native {

const int stream_socket_type = SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK;
const int receive_flags = MSG_CMSG_CLOEXEC;

Fd prepared_socket(Fd socket) {
  return socket;
}

Fd accept_connection(int listener) {
  return Fd{accept4(listener, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)};
}

Fd open_slave(int master) {
  return Fd{ioctl(master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC)};
}

int poll_descriptors(std::span<pollfd> entries, int timeout) {
  return poll(entries.data(), entries.size(), timeout);
}

} // namespace native
} // namespace detach::os
