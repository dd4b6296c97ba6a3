// Processes, as /proc shows them.
#include "core/platform/process.hpp"

#include "core/platform/posix/native.hpp"

#include <algorithm>
#include <csignal>

#include <unistd.h>

namespace detach::os {
namespace {

Words null_separated(const Path& file) {
  const auto content = read_file(file).value_or("");
  const auto words = split(content, '\0');
  return {words.begin(), words.end()};
}

/// Reads "pid (name) state parent group ...", where the name may hold anything, even ") ".
std::optional<Process> parse_stat(int pid, const std::string& stat) {
  const auto open = stat.find('(');
  const auto close = stat.rfind(") ");
  if (close == std::string::npos)
    return std::nullopt;
  const auto rest = split(std::string_view{stat}.substr(close + 2), ' ');
  const auto field = [&](std::size_t number) {
    return number - 3 < rest.size() ? rest[number - 3] : std::string_view{};
  };
  return Process{
      .id = {pid, parse_number<std::uint64_t>(field(22)).value_or(0), native::boot_id()},
      .name = stat.substr(open + 1, close - open - 1),
      .parent = parse_number<int>(field(4)).value_or(0),
      .group = parse_number<int>(field(5)).value_or(0),
      .session = parse_number<int>(field(6)).value_or(0),
      .foreground = parse_number<int>(field(8)).value_or(-1),
      .is_zombie = (field(3) == "Z" || field(3) == "X") && parse_number<int>(field(20)) <= 1,
      .is_stopped = field(3) == "T",
      .ignored_signals = parse_number<std::uint64_t>(field(33)).value_or(0),
      .wait_status = parse_number<int>(trim(field(52))).value_or(0),
  };
}

} // namespace

Result<std::optional<Process>> inspect_process(int pid) {
  if (pid <= 0)
    return std::nullopt;
  // qemu-user makes up a process's own stat, start time and all, but not that of its first thread.
  const auto stat = read_file(pid == getpid() ? fmt::format("/proc/{0}/task/{0}/stat", pid)
                                              : fmt::format("/proc/{}/stat", pid));
  if (auto process = stat ? parse_stat(pid, *stat) : std::nullopt)
    return process;
  // A missing file is no proof, as /proc may be unmounted. This test needs no file or descriptor.
  if (kill(pid, 0) != 0 && errno == ESRCH)
    return std::nullopt;
  return fail(Code::failed, "cannot look at process {}: {}", pid,
              stat ? "its entry in /proc is not understood" : stat.error().message);
}

/// Each thread lists the children that it started.
std::vector<int> native::children_of(int pid) {
  std::vector<int> children;
  for (const auto& thread : list_folder(fmt::format("/proc/{}/task", pid))) {
    const auto listed = read_file(thread / "children").value_or("");
    for (const auto child : split(listed, ' '))
      children.push_back(parse_number<int>(child).value_or(0));
  }
  return children;
}

Words arguments_of(int pid) {
  return null_separated(fmt::format("/proc/{}/cmdline", pid));
}

Environment environment_of(int pid) {
  return Environment{null_separated(fmt::format("/proc/{}/environ", pid))};
}

std::vector<Path> files_open_for_writing(int pid) {
  namespace fs = std::filesystem;
  std::vector<Path> files;
  for (const auto& link : list_folder(fmt::format("/proc/{}/fd", pid))) {
    // The link's own permissions show how the file was opened.
    std::error_code error;
    if ((fs::symlink_status(link, error).permissions() & fs::perms::owner_write) == fs::perms::none)
      continue;
    if (auto file = fs::read_symlink(link, error); file.is_absolute())
      files.push_back(std::move(file));
  }
  std::ranges::sort(files);
  return files;
}

Path program_link(int pid) {
  return fmt::format("/proc/{}/exe", pid);
}

Path folder_link(int pid) {
  return fmt::format("/proc/{}/cwd", pid);
}

bool runs_program(int pid, const Path& program) {
  std::error_code ignored;
  return equivalent(program, program_link(pid), ignored);
}

Path sibling_program(std::string_view name) {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path() / name;
}

const std::string& machine_id() {
  static const auto id = [] {
    // Containers often have no machine id.
    const auto recorded = std::string{trim(read_file("/etc/machine-id").value_or(""))};
    return recorded.empty() ? host_name() : recorded;
  }();
  return id;
}

} // namespace detach::os
