#include "core/platform/abilities.hpp"
#include "core/platform/posix/native.hpp"
#include "core/platform/process_table.hpp"

#include <sys/syscall.h>
#include <unistd.h>

namespace detach::os {

const Abilities& abilities() {
  static constexpr Abilities all{.has_process_descriptors = true,
                                 .signals_by_descriptor = true,
                                 .adopts_orphans = true,
                                 .has_memory_files = true,
                                 .reports_hang_up_alone = true,
                                 .watches_files_by_folder = true,
                                 .keeps_sockets_in_transit = true,
                                 .shows_others_limits = true};
  return all;
}

int newest_pid() {
  const auto load = read_file("/proc/loadavg").value_or("");
  return parse_number<int>(trim(std::string_view{load}.substr(load.rfind(' ') + 1))).value_or(0);
}

Fd native::process_descriptor(int pid) {
  return Fd{static_cast<int>(syscall(SYS_pidfd_open, pid, 0))};
}

bool native::signal_by_descriptor(const Fd& process, int signal) {
  return syscall(SYS_pidfd_send_signal, process.get(), signal, nullptr, 0) == 0;
}

} // namespace detach::os
