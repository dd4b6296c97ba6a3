#include "transports/pty/pty_transport.hpp"

#include "core/platform/socket.hpp"
#include "core/protocol/envelope.hpp"

#include <csignal>

namespace detach {

Result<Run> PtyTransport::launch(const holder::Launch& launch, const Placement& place) const {
  return start_holder(launch, place, -1);
}

Result<Run> PtyTransport::start_holder(const holder::Launch& launch, const Placement& place,
                                       int pane) const {
  // The launch holds the caller's environment, so it goes through no file and no command line.
  auto input = TRY(os::make_pipe());
  auto answer = TRY(os::make_pipe());
  os::Command command{{holder_program_, launch.session_name}, Environment::current()};
  command.environment.unset(holder::session_variable);
  launch.paths.export_to(command.environment);
  std::vector descriptors{input.reader.get(), answer.writer.get(), -1};
  if (pane >= 0) {
    command.arguments.emplace(command.arguments.begin() + 1, holder::beside_pane_flag);
    descriptors.push_back(pane);
  }
  const int pid = TRY(os::spawn(command, descriptors));
  input.reader = {};
  answer.writer = {};
  // The holder does nothing until it has read all of its input.
  if (place)
    place(pid);
  best_effort(os::write_all(input.writer.get(), json::dump(launch)));
  input.writer = {};
  os::reap(pid);
  return read_launch_outcome(answer.reader);
}

Result<Run> PtyTransport::read_launch_outcome(const os::Fd& from) {
  const auto line =
      TRY(within("the holder", os::read_all(from.get(), limits::small_file_bytes, after(20s))));
  json::Parser parser;
  if (const auto body = TRY(protocol::outcome_in(parser.parse(line).value_or(json::View{}))))
    return json::decode<Run>(*body);
  return fail(Code::failed, "detach-holder ended without an answer; see 'detach doctor'");
}

Result<Channel> PtyTransport::connect(const Paths& paths, std::string_view identifier) const {
  return Channel{TRY(os::connect_to(paths.holder_socket(identifier)))};
}

void PtyTransport::revive(const Run& run) const {
  os::signal_process(run.holder, SIGCONT);
  os::signal_process(run.holder, SIGUSR1);
}

} // namespace detach
