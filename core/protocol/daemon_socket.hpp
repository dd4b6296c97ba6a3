// Starting the supervisor exactly once.
//
// Whoever takes the lock binds the socket and passes both to a new detachd. Callers can therefore
// connect at once, and those that lose the race find the winner's socket.
#pragma once

#include "core/store/paths.hpp"

namespace detach {

struct DaemonClaim {
  os::Fd lock;
  os::Fd listener;
};

/// Tells detachd that it has a claim's lock and listener as descriptors 3 and 4.
inline constexpr std::string_view inherit_claim_flag = "--inherit-socket";

/// `refused` if a supervisor runs or is starting.
Result<DaemonClaim> claim_daemon_socket(const Paths& paths);
/// Succeeds too when another process is first.
Result<> start_daemon(const Paths& paths, const Path& program);
Result<os::Fd> connect_or_start_daemon(const Paths& paths);

} // namespace detach
