// What a holder asks of the system for its own process.
#pragma once

#include "core/platform/files.hpp"

#include <functional>

namespace detach::os {

/// Sets the name that `ps` shows. On macOS that is always the name of the program's file.
void set_own_name(const char* name);
/// Gives the heap's free pages back to the system.
void trim_heap();
/// Keeps threads that mostly sleep from each growing a heap of their own. Two are left, so that one
/// busy worker need not wait for the main thread. Call it before the first thread starts.
void limit_heaps();
void close_descriptors_from(int first);

/// A short name for a folder, which is valid while `handle` is open.
struct FolderAlias {
  Fd handle;
  Path path;
};
Result<FolderAlias> alias_folder(const Path& folder);
/// A short path by which other processes reach `folder`, which this one keeps open as `fd`.
Result<Path> shared_alias(const Path& folder, int fd);

/// From now on, a descendant whose parent ends becomes this process's child, if the system
/// has that among its `abilities`.
void adopt_orphans();
/// For a process that adopts orphans: runs `start` in a copy of itself, and lets what that leaves
/// running be adopted further up. It forks, so the caller must have one thread.
Result<> start_unadopted(const std::function<Result<>()>& start);

} // namespace detach::os
