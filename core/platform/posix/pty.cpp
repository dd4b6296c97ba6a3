#include "core/platform/pty.hpp"

#include "core/platform/posix/native.hpp"
#include "core/platform/process_table.hpp"

#include <csignal>

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

// The headers of macOS do not declare it.
extern char** environ; // NOLINT(readability-redundant-declaration)

namespace detach::os {
namespace {

void restore_signals() {
  for (int number = 1; number < NSIG; ++number)
    std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

/// Runs in the child, and returns only if something failed.
Failure become(const Pty& pty, const Path& program, const Command& command,
               const Inheritance& inheritance) {
  restore_signals();
  if (setsid() < 0 || ioctl(pty.slave.get(), TIOCSCTTY, 0) != 0)
    return fail_errno("cannot take the terminal");
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    dup2(pty.slave.get(), stream);
  if (chdir(command.folder.c_str()) != 0)
    return fail_errno("cannot enter {}", command.folder.native());
  auto arguments = c_strings(command.arguments);
  auto environment = c_strings(command.environment.entries());
  inherit(inheritance);
  environ = environment.data();
  execvp(program.c_str(), arguments.data());
  return fail_errno("cannot run {}", program.native());
}

} // namespace

Result<Pty> open_pty(Size size, Pixels pixels) {
  Pty pty{Fd{posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)}, {}};
  if (pty.master && grantpt(pty.master.get()) == 0 && unlockpt(pty.master.get()) == 0)
    pty.slave = native::open_slave(pty.master.get());
  // macOS takes no settings on the master before the slave is open.
  if (!pty.slave || fcntl(pty.master.get(), F_SETFL, O_NONBLOCK) != 0)
    return fail_errno("cannot open a pty");
  termios settings{};
  tcgetattr(pty.slave.get(), &settings);
  settings.c_iflag |= IUTF8;
  tcsetattr(pty.slave.get(), TCSANOW, &settings);
  set_terminal_size(pty.master.get(), size, pixels);
  return pty;
}

void set_terminal_size(int fd, Size size, Pixels pixels) {
  const winsize window{.ws_row = static_cast<unsigned short>(size.rows),
                       .ws_col = static_cast<unsigned short>(size.columns),
                       .ws_xpixel = pixels.width,
                       .ws_ypixel = pixels.height};
  ioctl(fd, TIOCSWINSZ, &window);
}

std::optional<Size> terminal_size(int fd) {
  winsize window{};
  if (ioctl(fd, TIOCGWINSZ, &window) != 0 || window.ws_col == 0 || window.ws_row == 0)
    return std::nullopt;
  return Size{window.ws_col, window.ws_row};
}

Pixels terminal_pixels(int fd) {
  winsize window{};
  ioctl(fd, TIOCGWINSZ, &window);
  return {window.ws_xpixel, window.ws_ypixel};
}

std::size_t unread_input(int fd) {
  // What has just been written reaches the count only after a moment, or when someone polls.
  int count = 0;
  if (wait_for(fd, POLLIN, after(0ms)))
    ioctl(fd, FIONREAD, &count);
  return count;
}

std::optional<Time> last_input_at(int fd) {
  struct stat status{};
  if (fstat(fd, &status) != 0)
    return std::nullopt;
  return Time{std::chrono::seconds{status.st_atime}};
}

bool is_raw(int fd) {
  termios settings{};
  return tcgetattr(fd, &settings) == 0 && (settings.c_lflag & ISIG) == 0;
}

Result<int> spawn_on_pty(const Pty& pty, const Path& program, const Command& command,
                         const Inheritance& inheritance) {
  // A successful exec closes this pipe; a failure is written to it.
  auto complaint = TRY(make_pipe());
  const auto pid = fork();
  if (pid < 0)
    return fail_errno("cannot fork");
  if (pid == 0) {
    const auto failure = become(pty, program, command, inheritance);
    best_effort(write_all(complaint.writer.get(), failure.error().message));
    _exit(127);
  }
  complaint.writer = {};
  const auto message = TRY(read_all(complaint.reader.get(), limits::small_file_bytes));
  if (message.empty())
    return pid;
  reap(pid);
  return fail(Code::failed, "{}", message);
}

RawMode::RawMode(int fd) : fd_(fd) {
  tcgetattr(fd_, &original_);
  renew();
}

void RawMode::renew() const {
  auto raw = original_;
  cfmakeraw(&raw);
  tcsetattr(fd_, TCSANOW, &raw);
}

RawMode::~RawMode() {
  tcsetattr(fd_, TCSANOW, &original_);
}

} // namespace detach::os
