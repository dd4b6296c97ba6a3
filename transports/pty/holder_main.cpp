// detach-holder: owns one session's terminal. The supervisor starts it with a `Launch` on standard
// input, and reads the outcome from standard output.
#include "core/protocol/envelope.hpp"
#include "core/version.hpp"
#include "transports/pty/holder.hpp"
#include "transports/pty/keeper.hpp"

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

Result<> run() {
  const auto launch =
      TRY(json::parse<Launch>(TRY(os::read_all(STDIN_FILENO, limits::message_bytes))));
  TRY(os::leave_parent());
  auto resources = TRY(Holder::acquire(launch));
  report(protocol::ok_line(resources.run));
  auto parked = Holder{launch, std::move(resources)}.serve();
  if (parked)
    keep_launch(launch, std::move(parked));
  return {};
}

} // namespace
} // namespace detach::holder

int main(int count, char** arguments) {
  using namespace detach;
  if (count != 2 || *arguments[1] == '-') {
    fmt::print("detach-holder {}: started by detachd, once for each session\n", version);
    return count == 2 && std::string_view{arguments[1]} == "--version" ? 0 : 1;
  }
  // A closed connection, a file size limit and a stray hang-up are errors at most, never deaths.
  for (const int signal : {SIGPIPE, SIGXFSZ, SIGHUP})
    std::signal(signal, SIG_IGN);

  const auto outcome = holder::run();
  if (!outcome)
    holder::report(protocol::error_line(outcome.error()));
  return outcome ? 0 : 1;
}
