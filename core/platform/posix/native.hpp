// What the sources in posix/ need from each system's own folder. Nothing else includes this.
#pragma once

#include "core/platform/inheritance.hpp"
#include "core/platform/process.hpp"

#include <memory>
#include <span>

#include <poll.h>
#include <spawn.h>
#include <sys/stat.h>

namespace detach::os::native {

/// What `ProcessId::boot` is during this boot; empty while it cannot be read.
std::string boot_id();
/// A descriptor that is tied to the process which has `pid` now, and becomes readable at its end.
/// Empty, with errno set, if the system gives none.
Fd process_descriptor(int pid);
/// False, with errno set, if the signal was not sent.
bool signal_by_descriptor(const Fd& process, int signal);

/// The pids whose parent is `pid`.
std::vector<int> children_of(int pid);

/// Has a spawned child close all descriptors from `first_closed` on, and change to `folder`.
void isolate_child(posix_spawn_file_actions_t& actions, posix_spawnattr_t& attributes,
                   int first_closed, const Path& folder);

/// Reads and applies the parts of an `Inheritance` that POSIX does not know.
void read_confinement(Inheritance& inheritance);
void confine(const Inheritance& inheritance);

/// The other end of an unlocked pty. Empty, with errno set, if it cannot be opened.
Fd open_slave(int master);

/// When the file last changed in any way.
timespec change_time(const struct stat& status);

/// poll(2) as Linux has it: for any descriptor, with POLLHUP reported whether or not it was asked
/// for, and on a socket only once both directions are closed.
int poll_descriptors(std::span<pollfd> entries, int timeout);

/// For socket(2) and socketpair(2), whose results then go through `prepared_socket`.
extern const int stream_socket_type;
/// The same socket, which now does not block and which no child inherits.
Fd prepared_socket(Fd socket);
/// For recvmsg(2). If it is 0, a descriptor that arrives has yet to be made close-on-exec.
extern const int receive_flags;
/// A prepared connection. Empty, with errno set, if there is none.
Fd accept_connection(int listener);

/// A folder with a short path, below which a user may make a folder that lasts.
Path short_folder();

/// A descriptor that is readable while changes to watched files and folders wait to be taken.
Fd change_queue();
/// Reports a file's writes and removal, or a folder's new and lost entries, for as long as the
/// returned key lives. Null if it cannot be watched.
std::shared_ptr<const int> watch_node(int queue, const Path& path);
/// The keys of what has changed; -1 if changes were lost.
std::vector<int> take_changes(int queue);

} // namespace detach::os::native
