// relay: a supervisor's socket on standard input and output.
#include "cli/remote/verbs.hpp"

#include <csignal>
#include <thread>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace detach::cli::remote {
namespace {

/// Until either end closes.
void copy(int from, int to, bool skips_a_line) {
  std::array<char, 64 * limits::kib> buffer;
  while (os::wait_for(from, POLLIN, {})) {
    const auto count = read(from, buffer.data(), buffer.size());
    if (count < 0 && (errno == EAGAIN || errno == EINTR))
      continue;
    if (count <= 0)
      return;
    std::string_view bytes{buffer.data(), static_cast<std::size_t>(count)};
    if (skips_a_line) {
      skips_a_line = !bytes.contains('\n');
      bytes.remove_prefix(skips_a_line ? bytes.size() : bytes.find('\n') + 1);
    }
    if (!os::write_all(to, bytes))
      return;
  }
}

[[noreturn]] void pass_both_ways(int socket, bool is_greeted) {
  // A supervisor that stops reading may still have its reason to give.
  signal(SIGPIPE, SIG_IGN);
  std::thread{[=] {
    copy(STDIN_FILENO, socket, is_greeted);
    shutdown(socket, SHUT_RDWR);
  }}.detach();
  copy(socket, STDOUT_FILENO, false);
  _exit(0); // The other thread may be in the middle of a read.
}

} // namespace

Result<> relay(Context& context) {
  if (!context.link)
    pass_both_ways(TRY(context.client.connect()).get(), false);

  // Only a greeting shows that a link works, so this gets one in place of its client.
  const auto hello = context.client.greet();
  TRY(print_line(json::dump(hello.value_or(protocol::Hello{}))));
  if (!hello)
    return print_line(protocol::error_line(hello.error()));
  const auto channel = context.client.take_channel();
  pass_both_ways(channel.fd(), true);
}

} // namespace detach::cli::remote
