#include "core/platform/fd.hpp"

#include "core/platform/posix/native.hpp"
#include "core/platform/retry.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace detach::os {

Fd::~Fd() {
  if (number_ >= 0)
    close(number_);
}

Fd duplicate(int fd) {
  return Fd{fcntl(fd, F_DUPFD_CLOEXEC, 0)};
}

Fd adopt(int fd) {
  return Fd{fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 ? fd : -1};
}

bool is_same_file(int first, int second) {
  struct stat one{};
  struct stat other{};
  return fstat(first, &one) == 0 && fstat(second, &other) == 0 && one.st_dev == other.st_dev &&
         one.st_ino == other.st_ino;
}

Result<> write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = write(fd, bytes.data(), bytes.size());
    if (written >= 0)
      bytes.remove_prefix(written);
    else if (errno == EAGAIN)
      wait_for(fd, POLLOUT, {});
    else if (errno != EINTR)
      return fail_errno("cannot write");
  }
  return {};
}

Result<std::string> read_all(int fd, std::size_t limit, Deadline deadline) {
  std::string content;
  std::array<char, 16384> buffer;
  while (true) {
    if (deadline && !wait_for(fd, POLLIN, deadline))
      return fail(Code::timed_out, "no answer in time");
    const auto count = read(fd, buffer.data(), buffer.size());
    if (count == 0)
      return content;
    if (count > 0)
      content.append(buffer.data(), count);
    else if (errno != EINTR)
      return fail_errno("cannot read");
    if (content.size() > limit)
      return fail(Code::invalid, "larger than the limit of {} bytes", limit);
  }
}

bool wait_for(int fd, short events, Deadline deadline) {
  pollfd request{fd, events, 0};
  return retry_interrupted(
             [&] { return native::poll_descriptors({&request, 1}, poll_timeout(deadline)); }) > 0;
}

} // namespace detach::os
