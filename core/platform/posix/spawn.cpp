#include "core/platform/spawn.hpp"

#include "core/platform/posix/native.hpp"
#include "core/platform/retry.hpp"

#include <algorithm>
#include <csignal>

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace detach::os {
namespace {

bool is_program(const Path& path) {
  return access(path.c_str(), X_OK) == 0 && !is_folder(path);
}

class SpawnSettings {
public:
  SpawnSettings() {
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  SpawnSettings& operator=(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
  }

  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};
};

} // namespace

Result<Path> find_program(const std::string& name, const Environment& environment,
                          const Path& folder) {
  if (name.contains('/')) {
    if (is_program(folder / name))
      return folder / name;
    return fail(Code::not_found, "{} is not an executable file", name);
  }
  const auto search = environment.get("PATH").value_or("/usr/local/bin:/usr/bin:/bin");
  for (const auto place : split(search, ':'))
    if (auto candidate = folder / place / name; is_program(candidate))
      return candidate;
  return fail(Code::not_found, "'{}' was not found in PATH", name);
}

Result<int> spawn(const Command& command, const std::vector<int>& descriptors) {
  SpawnSettings settings;
  const auto count = static_cast<int>(descriptors.size());
  // Copies above all targets, so that placing one descriptor cannot overwrite another's source.
  std::vector<Fd> sources;
  for (int target = 0; target < count; ++target) {
    if (descriptors[target] < 0) {
      posix_spawn_file_actions_addopen(&settings.actions, target, "/dev/null", O_RDWR, 0);
      continue;
    }
    if (!sources.emplace_back(fcntl(descriptors[target], F_DUPFD_CLOEXEC, count)))
      return fail_errno("cannot start {}", command.arguments.front());
    posix_spawn_file_actions_adddup2(&settings.actions, sources.back().get(), target);
  }
  native::isolate_child(settings.actions, settings.attributes, count, command.folder);

  pid_t pid = 0;
  const int error = posix_spawn(&pid, command.arguments.front().c_str(), &settings.actions,
                                &settings.attributes, c_strings(command.arguments).data(),
                                c_strings(command.environment.entries()).data());
  if (error != 0)
    return fail_with({error, std::generic_category()}, "cannot start {}",
                     command.arguments.front());
  return pid;
}

int exit_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

int reap(int pid) {
  int status = 0;
  retry_interrupted([&] { return waitpid(pid, &status, 0); });
  return exit_status(status);
}

Result<> leave_parent() {
  const auto child = fork();
  if (child < 0)
    return fail_errno("cannot fork");
  if (child > 0)
    _exit(0);
  setsid();
  return {};
}

std::vector<ResourceLimit> current_limits() {
  std::vector<ResourceLimit> all;
  for (int resource = 0; resource < RLIM_NLIMITS; ++resource)
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      all.push_back({resource, static_cast<std::int64_t>(limit.rlim_cur),
                     static_cast<std::int64_t>(limit.rlim_max)});
  return all;
}

void apply_limits(const std::vector<ResourceLimit>& wanted) {
  for (const auto& [resource, soft, hard] : wanted) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_max = std::min(limit.rlim_max, static_cast<rlim_t>(hard));
    limit.rlim_cur = std::min(limit.rlim_max, static_cast<rlim_t>(soft));
    setrlimit(resource, &limit);
  }
}

std::vector<char*> c_strings(const Words& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const auto& word : words)
    pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

} // namespace detach::os
