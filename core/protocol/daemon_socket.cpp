#include "core/protocol/daemon_socket.hpp"

#include "core/platform/exit_watch.hpp"
#include "core/platform/restrictions.hpp"
#include "core/platform/socket.hpp"
#include "core/platform/spawn.hpp"
#include "core/protocol/client.hpp"
#include "core/store/programs.hpp"

#include <thread>

#include <unistd.h>

namespace detach {
namespace {

constexpr Duration holder_answer_time = 5s;
constexpr Duration daemon_exit_time = 10s;
constexpr int most_replacements = 3;

/// The supervisor outlives its first caller, so it takes none of that caller's secrets.
Environment daemon_environment(const Paths& paths, const Words& starters) {
  constexpr auto wanted = spelled(
      "HOME=", "PATH=", "USER=", "LOGNAME=", "SHELL=", "LANG=", "LC_", "TZ=", "TMPDIR=", "XDG_",
      "DBUS_", "DISPLAY=", "WAYLAND_DISPLAY=", "DETACH_SYSFS_ROOT=", "DETACH_PAUSE_POINTS=",
      "TSAN_OPTIONS=", "LD_LIBRARY_PATH=", "ASAN_OPTIONS=", "UBSAN_OPTIONS=");
  Words kept;
  for (const auto& entry : starters)
    for (const auto prefix : wanted)
      if (entry.starts_with(prefix))
        kept.push_back(entry);
  Environment environment{std::move(kept)};
  paths.export_to(environment);
  return environment;
}

/// The nearest holder above this process.
std::optional<int> enclosing_holder() {
  auto ancestor = os::find_process(getppid());
  while (ancestor && ancestor->name != "detach-holder")
    ancestor = os::find_process(ancestor->parent);
  return ancestor ? std::optional{ancestor->id.pid} : std::nullopt;
}

/// Whatever a command in a session starts is adopted by that session's holder, and shares the
/// sandbox of the agent that ran it. The holder can start the supervisor free of both. False if
/// there is none, or it could not.
bool start_through_holder(const StartDaemon& request) {
  const auto& paths = request.paths;
  const auto holder = enclosing_holder();
  if (!holder)
    return false;
  // The session's variables may have been cleared, so its socket is told by who listens there.
  const auto extension = paths.holder_socket("").extension();
  for (const auto& file : os::list_folder(paths.run())) {
    const auto connection = file.extension() == extension ? os::connect_to(file) : os::Fd{};
    if (!connection || !*connection || os::peer_pid(connection->get()) != *holder)
      continue;
    best_effort(os::write_all(connection->get(), protocol::request_body(request).dump() + '\n'));
    const auto answer =
        os::read_all(connection->get(), limits::small_file_bytes, after(holder_answer_time));
    json::Parser parser;
    return parser.parse(answer.value_or("")).value_or(json::View{})["ok"].is_object();
  }
  return false;
}

} // namespace

Result<DaemonClaim> claim_daemon_socket(const Paths& paths) {
  TRY(os::make_folders(paths.run()));
  auto lock = TRY(os::try_lock(paths.daemon_lock()));
  auto listener = TRY(os::listen_at(paths.daemon_socket()));
  return DaemonClaim{std::move(lock), std::move(listener)};
}

Result<> start_daemon(const StartDaemon& request) {
  const auto& [paths, program, environment] = request;
  TRY(os::claim_private_folder(paths.state_root));
  const auto claim = claim_daemon_socket(paths);
  if (!claim)
    return claim.error().code == Code::refused ? Result<>{} : Failure{claim.error()};
  const os::Command command{{program, std::string{inherit_claim_flag}},
                            daemon_environment(paths, environment)};
  // It forks at once, so this waits only for its first half.
  const int status =
      os::reap(TRY(os::spawn(command, {-1, -1, -1, claim->lock.get(), claim->listener.get()})));
  if (status != 0)
    return fail(Code::failed, "{} failed with status {}; run it by hand to see why",
                program.native(), status);
  return {};
}

Result<os::Fd> connect_or_start_daemon(const Paths& paths) {
  const auto deadline = after(10s);
  for (Duration pause = 0ms;; pause = std::min<Duration>(pause + 1ms, 20ms)) {
    auto connection = os::connect_to(paths.daemon_socket());
    if (connection || connection.error().code != Code::not_found)
      return connection;
    if (is_due(deadline))
      return fail(Code::failed, "a detachd holds {} but does not listen; end it and try again",
                  paths.daemon_lock().native());
    // Between another starter's lock and its bind there is no event to wait for.
    std::this_thread::sleep_for(pause);
    const StartDaemon request{paths, lasting_program(paths, "detachd"),
                              Environment::current().entries()};
    if (pause > 0ms || !start_through_holder(request))
      TRY(start_daemon(request));
  }
}

void replace_restricted_daemon(const Paths& paths) {
  // Another restricted command may be first to start the next one.
  for (int replaced = 0; replaced < most_replacements; ++replaced) {
    Client client{paths, paths.daemon_socket()};
    const auto hello = client.greet();
    // In another namespace of processes, that pid is somebody else's.
    const auto daemon = hello && hello->pid ? os::find_process(*hello->pid) : std::nullopt;
    if (!daemon || daemon->name != "detachd" || !os::is_more_restricted(daemon->id.pid))
      return;
    // On the connection that it greeted, so that a successor cannot get the request.
    auto connection = client.take_channel();
    connection.queue_line(protocol::request_body(protocol::Shutdown{}).dump());
    best_effort(connection.flush());
    if (!os::ExitWatch{daemon->id}.wait(after(daemon_exit_time)) || !connect_or_start_daemon(paths))
      return;
  }
}

} // namespace detach
