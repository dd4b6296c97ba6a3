#include "core/platform/process_table.hpp"

#include "core/platform/posix/native.hpp"
#include "core/platform/spawn.hpp"

#include <memory>

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace detach::os {
namespace {

/// Up to here, asking for each pid is cheaper than listing them all.
constexpr int most_probes = 1000;

/// The kernel's `pidfd_info`, which older headers lack.
struct PidfdInfo {
  std::uint64_t mask = 0;
  std::uint64_t cgroup = 0;
  std::array<std::uint32_t, 11> ids{};
  std::int32_t wait_status = 0;
};
constexpr std::uint64_t info_has_exit = 1U << 3;
constexpr auto get_info = _IOWR(0xFF, 11, PidfdInfo);

/// Nothing if the kernel does not answer, as where pidfds are forbidden.
std::optional<std::vector<int>> probe_pids(int older, int newer) {
  std::vector<int> pids;
  // Threads take their numbers from the same counter, but have no pidfd.
  for (int pid = older + 1; pid <= newer; ++pid)
    if (native::process_descriptor(pid))
      pids.push_back(pid);
    else if (errno != ESRCH && errno != EINVAL && errno != ENOENT)
      return std::nullopt;
  return pids;
}

} // namespace

std::vector<int> all_pids() {
  std::vector<int> pids;
  for (const auto& entry : entries_of("/proc"))
    if (const auto pid = parse_number<int>(entry.name))
      pids.push_back(*pid);
  return pids;
}

std::vector<int> pids_between(int older, int newer) {
  if (newer == 0)
    return all_pids();
  const bool has_wrapped = newer < older;
  if (!has_wrapped && newer - older <= most_probes)
    if (auto probed = probe_pids(older, newer))
      return std::move(*probed);
  auto pids = all_pids();
  std::erase_if(pids, [&](int pid) {
    return has_wrapped ? pid <= older && pid > newer : pid <= older || pid > newer;
  });
  return pids;
}

bool is_own(int pid) {
  struct stat status{};
  return stat(fmt::format("/proc/{}", pid).c_str(), &status) == 0 && status.st_uid == geteuid();
}

Time start_time(const ProcessId& id) {
  timespec up{};
  clock_gettime(CLOCK_BOOTTIME, &up);
  const auto booted_at = now() - Duration{up.tv_sec * 1000 + up.tv_nsec / 1'000'000};
  return booted_at + Duration{id.start * 1000 / sysconf(_SC_CLK_TCK)};
}

std::optional<Path> process_link(int pid, std::string_view name) {
  std::error_code error;
  auto target = std::filesystem::read_symlink(fmt::format("/proc/{}/{}", pid, name), error);
  return error ? std::nullopt : std::optional{std::move(target)};
}

std::optional<Path> output_terminal(int pid) {
  auto output = process_link(pid, "fd/1").value_or("");
  const bool is_terminal =
      output.native().starts_with("/dev/pts/") || output.native().starts_with("/dev/tty");
  return is_terminal ? std::optional{std::move(output)} : std::nullopt;
}

std::optional<int> exit_status_of(const ProcessId& id, int handle) {
  if (const auto process = find_process(id.pid); process && process->id == id && process->is_zombie)
    return exit_status(process->wait_status);
  PidfdInfo info{.mask = info_has_exit};
  if (ioctl(handle, get_info, &info) == 0 && (info.mask & info_has_exit) != 0)
    return exit_status(info.wait_status);
  return std::nullopt;
}

NameWatch::NameWatch(int pid)
    : pid_(pid), file_(open(fmt::format("/proc/{}/comm", pid_).c_str(), O_RDONLY | O_CLOEXEC)) {}

std::string NameWatch::name() const {
  std::array<char, 64> line{};
  const auto count = pread(file_.get(), line.data(), line.size(), 0);
  return {line.data(), static_cast<std::size_t>(std::max<ssize_t>(count - 1, 0))};
}

} // namespace detach::os
