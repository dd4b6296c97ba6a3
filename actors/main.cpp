// detachd: the supervisor. It holds all policy and no terminal, so it may die at any moment.
#include "actors/diagnose.hpp"
#include "actors/messages.hpp"
#include "actors/runtime/scheduler.hpp"
#include "core/base/version.hpp"
#include "core/platform/own_process.hpp"
#include "core/platform/restrictions.hpp"
#include "core/platform/signals.hpp"
#include "core/protocol/daemon_socket.hpp"
#include "core/protocol/diagnosis.hpp"
#include "history/serve.hpp"
#include "power/logout.hpp"
#include "transports/transport.hpp"

#include <csignal>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace detach {
namespace {

/// Enough for a thousand live sessions.
constexpr int expected_descriptors = 4096;

Result<DaemonClaim> take_claim(const Paths& paths, bool inherited) {
  if (!inherited) {
    TRY(os::claim_private_folder(paths.state_root));
    return within("a supervisor may already run", claim_daemon_socket(paths));
  }
  TRY(os::leave_parent());
  DaemonClaim claim{os::Fd{3}, os::Fd{4}};
  for (const int fd : {claim.lock.get(), claim.listener.get()})
    fcntl(fd, F_SETFD, FD_CLOEXEC);
  return claim;
}

Result<> serve(bool inherited) {
  const auto paths = TRY(Paths::from(Environment::current()));
  const auto claim = TRY(take_claim(paths, inherited));
  open_log(paths.daemon_log());
  log("detachd {} started as process {}", version, getpid());

  for (const int signal : {SIGPIPE, SIGXFSZ, SIGHUP})
    std::signal(signal, SIG_IGN);
  // Each live session takes a few descriptors. Programs get their caller's limits, not these.
  os::lift_restrictions();
  if (const auto moved = power::shelter_supervisor(); !moved)
    log("cannot move to a scope of its own: {}", moved.error().message);
  transport_named(Config{}.transport); // It notes where its holder is.
  os::limit_heaps();
  // Once there are threads, Linux stalls for tens of milliseconds whenever it enlarges the table of
  // descriptors. A high one, closed at once, has that done now.
  if (const int high = fcntl(claim.lock.get(), F_DUPFD_CLOEXEC, expected_descriptors - 1);
      high >= 0)
    close(high);
  const auto signals = TRY(os::Signals::open({SIGTERM, SIGINT}));
  auto reactor = TRY(Reactor::open());
  const std::function<Subscription(Duration, Task)> start_timer =
      std::bind_front(&Reactor::after, &reactor);

  caf::actor_system_config config;
  use_own_scheduler(config);
  caf::actor_system system{config};
  // Nothing needs saving on the way out, and a worker may be stuck on a dead mount.
  const auto exit = [] { _exit(0); };
  Workers workers;
  AddressBook addresses;
  best_effort(os::remove_tree(paths.scratch()));
  const auto supervisor =
      spawn_supervisor({system, reactor, start_timer, workers, addresses, paths},
                       {claim.listener.get(), claim.lock.get(), signals.fd(), exit});
  supervisor->attach_functor([] {
    log("the supervisor failed; the holders will start another");
    _exit(1);
  });
  run_actors(system, reactor);
}

} // namespace
} // namespace detach

int main(int count, char** arguments) {
  using namespace detach;
  const std::string_view option = count > 1 ? arguments[1] : "";
  if (count == 3 && option == diagnose_flag) {
    fmt::print("{}\n", diagnose(parse_number<int>(arguments[2]).value_or(getpid())));
    return 0;
  }
  // Its client has the answer by then, and must not find it still at work.
  if (option == history::serve_flag || option == history::purge_flag)
    _exit(history::run(option));
  if (count > 1 && option != inherit_claim_flag) {
    fmt::print("detachd {}: the supervisor; 'detach' starts it when it is needed\n", version);
    return option == "--version" || option == "--help" ? 0 : 1;
  }
  fmt::print(stderr, "detachd: {}\n", serve(count > 1).error().message);
  return 1;
}
