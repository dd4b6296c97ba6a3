#include "transports/pty/runtime_files.hpp"

#include "core/platform/own_process.hpp"
#include "core/platform/socket.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace detach::holder {

RuntimeFiles::RuntimeFiles(const Launch& launch)
    : socket_(launch.paths.holder_socket(launch.session_name)),
      ssh_link_(launch.paths.ssh_agent_link(launch.session_name)), lock_file_(launch.project_lock) {
}

Result<RuntimeFiles> RuntimeFiles::create(const Launch& launch) {
  RuntimeFiles files{launch};
  if (os::connect_to(files.socket_))
    return fail(Code::refused, "another holder already serves {}", launch.session_name);
  TRY(files.restore());
  return files;
}

RuntimeFiles RuntimeFiles::adopt(const Launch& launch, const CarriedFiles& carried) {
  RuntimeFiles files{launch};
  files.folder_ = os::adopt(carried.folder);
  files.listener_ = os::adopt(carried.listener);
  files.lock_ = os::adopt(carried.lock);
  files.ssh_agent_ = carried.ssh_agent;
  best_effort(files.restore());
  return files;
}

Result<> RuntimeFiles::restore() {
  const bool is_starting = !folder_;
  TRY(os::make_folders(socket_.parent_path()));
  auto folder = TRY(os::open_file(socket_.parent_path(), O_RDONLY | O_DIRECTORY));
  if (folder_) { // Its number may be part of the program's SSH_AUTH_SOCK.
    dup2(folder.get(), folder_.get());
    fcntl(folder_.get(), F_SETFD, FD_CLOEXEC);
  } else {
    folder_ = std::move(folder);
  }

  if (lock_file_ && !os::names_file(*lock_file_, lock_.get())) {
    auto lock = within("another agent still writes to this project", os::try_lock(*lock_file_));
    // A running program stays reachable even if its lock has gone to another.
    if (lock || is_starting)
      lock_ = TRY(std::move(lock));
  }
  if (!listener_ || !os::connect_to(socket_))
    listener_ = TRY(os::listen_at(socket_));
  return ssh_agent_ ? os::replace_link(ssh_link_, *ssh_agent_) : Result<>{};
}

void RuntimeFiles::release() {
  unlink(socket_.c_str());
  unlink(ssh_link_.c_str());
  listener_ = {};
  lock_ = {};
}

void RuntimeFiles::use_ssh_agent(const Path& socket) {
  // A client inside another session brings that session's link, which ends with it.
  std::error_code error;
  const auto resolved = std::filesystem::canonical(socket, error);
  if (error && ssh_agent_)
    return;
  ssh_agent_ = error ? socket : resolved;
  best_effort(os::replace_link(ssh_link_, *ssh_agent_));
}

Path RuntimeFiles::ssh_agent_address() const {
  if (ssh_link_.native().size() <= os::socket_path_bytes)
    return ssh_link_;
  const auto folder = ssh_link_.parent_path();
  return os::shared_alias(folder, folder_.get()).value_or(folder) / ssh_link_.filename();
}

} // namespace detach::holder
