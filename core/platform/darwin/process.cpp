// Processes, as sysctl(3) and libproc show them.
#include "core/platform/process.hpp"

#include "core/platform/posix/native.hpp"
#include "core/platform/process_table.hpp"
#include "core/platform/start_block.hpp"

#include <algorithm>
#include <bit>

#include <libproc.h>
#include <sys/fcntl.h>
#include <sys/proc.h>
#include <sys/sysctl.h>
#include <unistd.h>

namespace detach::os {
namespace {

/// Unlike proc_pidinfo, this also answers for zombies and for other users' processes.
Result<std::optional<kinfo_proc>> kernel_entry(int pid) {
  std::array name{CTL_KERN, KERN_PROC, KERN_PROC_PID, pid};
  kinfo_proc entry{};
  auto size = sizeof entry;
  if (sysctl(name.data(), name.size(), &entry, &size, nullptr, 0) != 0)
    return fail_errno("cannot look at process {}", pid);
  return size == 0 ? std::nullopt : std::optional{entry};
}

StartBlock start_block_of(int pid) {
  // A buffer that is too small is filled with the wrong end of the block.
  static const auto most = static_cast<std::size_t>(sysconf(_SC_ARG_MAX));
  std::string bytes;
  bytes.resize_and_overwrite(most, [&](char* room, std::size_t size) {
    std::array name{CTL_KERN, KERN_PROCARGS2, pid};
    return sysctl(name.data(), name.size(), room, &size, nullptr, 0) == 0 ? size : 0;
  });
  return parse_start_block(bytes);
}

/// For the calls of libproc that fill an array and give its size in bytes.
template <class Entry>
std::vector<Entry> listing(auto fill) {
  for (std::size_t room = 256;; room *= 4) {
    std::vector<Entry> entries(room);
    const int bytes = fill(entries.data(), static_cast<int>(room * sizeof(Entry)));
    entries.resize(std::max(bytes, 0) / sizeof(Entry));
    if (entries.size() < room)
      return entries;
  }
}

std::vector<int> listed_pids(std::uint32_t kind, int of) {
  auto pids =
      listing<int>([&](void* room, int size) { return proc_listpids(kind, of, room, size); });
  std::erase(pids, 0);
  return pids;
}

template <class Info>
std::optional<Info> info_of(int pid, int flavor, std::uint64_t argument = 0) {
  Info info{};
  const bool is_whole = proc_pidinfo(pid, flavor, argument, &info, sizeof info) == sizeof info;
  return is_whole ? std::optional{info} : std::nullopt;
}

std::optional<vnode_fdinfowithpath> open_file_of(int pid, int fd) {
  vnode_fdinfowithpath file{};
  const int size = proc_pidfdinfo(pid, fd, PROC_PIDFDVNODEPATHINFO, &file, sizeof file);
  return size == sizeof file ? std::optional{file} : std::nullopt;
}

std::optional<Path> program_of(int pid) {
  std::array<char, PROC_PIDPATHINFO_MAXSIZE> path{};
  return proc_pidpath(pid, path.data(), path.size()) > 0 ? std::optional<Path>{path.data()}
                                                         : std::nullopt;
}

/// Noted at the start, since the kernel forgets the path of a file that is deleted.
const Path own_program = program_of(getpid()).value_or("");

} // namespace

Result<std::optional<Process>> inspect_process(int pid) {
  if (pid <= 0)
    return std::nullopt;
  // Asked first, so that it cannot be of a process that has the pid after the one below.
  const int session = getsid(pid);
  const auto entry = TRY(kernel_entry(pid));
  if (!entry)
    return std::nullopt;
  const auto& [own, extra] = *entry;
  const bool has_terminal = (own.p_flag & P_CONTROLT) != 0 && extra.e_tdev != NODEV;
  const auto start = own.p_starttime.tv_sec * 1'000'000 + own.p_starttime.tv_usec;
  return Process{
      .id = {pid, static_cast<std::uint64_t>(start), native::boot_id()},
      .name = own.p_comm,
      .parent = extra.e_ppid,
      .group = extra.e_pgid,
      .session = std::max(session, 0),
      .foreground = has_terminal ? extra.e_tpgid : -1,
      // kqueue reports an exit a moment before the process has become a zombie.
      .is_zombie = own.p_stat == SZOMB || (own.p_flag & P_WEXIT) != 0,
      .is_stopped = own.p_stat == SSTOP,
      .ignored_signals = own.p_sigignore,
      .wait_status = own.p_xstat,
  };
}

std::vector<int> native::children_of(int pid) {
  return listed_pids(PROC_PPID_ONLY, pid);
}

std::vector<int> all_pids() {
  return listed_pids(PROC_ALL_PIDS, 0);
}

/// The kernel does not tell the `newest_pid`, so any of them may be new.
std::vector<int> pids_between(int /*older*/, int /*newer*/) {
  return all_pids();
}

bool is_own(int pid) {
  const auto entry = kernel_entry(pid).value_or(std::nullopt);
  return entry && entry->kp_eproc.e_ucred.cr_uid == geteuid();
}

Time start_time(const ProcessId& id) {
  return Time{Duration{id.start / 1000}};
}

Words arguments_of(int pid) {
  return start_block_of(pid).arguments;
}

Environment environment_of(int pid) {
  return Environment{start_block_of(pid).environment};
}

std::vector<Path> files_open_for_writing(int pid) {
  std::vector<Path> files;
  for (const auto& [fd, type] : listing<proc_fdinfo>([&](void* room, int size) {
         return proc_pidinfo(pid, PROC_PIDLISTFDS, 0, room, size);
       })) {
    const auto file = type == PROX_FDTYPE_VNODE ? open_file_of(pid, fd) : std::nullopt;
    if (file && (file->pfi.fi_openflags & FWRITE) != 0 && file->pvip.vip_path[0] == '/')
      files.emplace_back(file->pvip.vip_path);
  }
  std::ranges::sort(files);
  return files;
}

std::optional<Path> process_link(int pid, std::string_view name) {
  if (name == "exe")
    return program_of(pid);
  const auto folders = info_of<proc_vnodepathinfo>(pid, PROC_PIDVNODEPATHINFO);
  if (name != "cwd" || !folders || folders->pvi_cdir.vip_path[0] != '/')
    return std::nullopt;
  return folders->pvi_cdir.vip_path;
}

std::optional<Path> output_terminal(int pid) {
  const auto output = open_file_of(pid, STDOUT_FILENO);
  if (!output || !std::string_view{output->pvip.vip_path}.starts_with("/dev/tty"))
    return std::nullopt;
  return output->pvip.vip_path;
}

/// No path leads to a deleted file here, so this is then the one by which it was started.
Path program_link(int pid) {
  if (auto program = program_of(pid))
    return std::move(*program);
  return pid == getpid() ? own_program : Path{start_block_of(pid).program};
}

Path folder_link(int pid) {
  return process_link(pid, "cwd").value_or("/");
}

bool runs_program(int pid, const Path& program) {
  // The program's own file is among the first that are mapped.
  constexpr int most_regions = 64;
  struct stat wanted{};
  if (stat(program.c_str(), &wanted) != 0)
    return false;
  std::uint64_t address = 0;
  for (int count = 0; count < most_regions; ++count) {
    const auto region = info_of<proc_regionwithpathinfo>(pid, PROC_PIDREGIONPATHINFO, address);
    if (!region)
      break;
    const auto& file = region->prp_vip.vip_vi.vi_stat;
    const auto device = std::bit_cast<dev_t>(file.vst_dev);
    if (file.vst_ino == wanted.st_ino && device == wanted.st_dev)
      return true;
    address = region->prp_prinfo.pri_address + region->prp_prinfo.pri_size;
  }
  return false;
}

Path sibling_program(std::string_view name) {
  return own_program.parent_path() / name;
}

NameWatch::NameWatch(int pid) : pid_(pid) {}

std::string NameWatch::name() const {
  const auto entry = kernel_entry(pid_).value_or(std::nullopt);
  return entry ? entry->kp_proc.p_comm : "";
}

} // namespace detach::os
