#include "tests/support/job.hpp"

#include "core/platform/memory_file.hpp"

#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace detach::test {
namespace {

std::string written_to(const os::Fd& file) {
  return contents(fmt::format("/proc/self/fd/{}", file.get()));
}

/// It may have been continued since, as tmux does with a pane's process.
bool has_taken_stop(int pid) {
  const auto status = contents(fmt::format("/proc/{}/status", pid));
  constexpr std::string_view key = "ShdPnd:";
  const auto place = status.find(key);
  if (place == std::string::npos || status.contains("State:\tT") || status.contains("State:\tZ"))
    return true;
  const auto pending = std::stoull(status.substr(place + key.size()), nullptr, 16);
  return (pending >> (SIGSTOP - 1) & 1) == 0;
}

} // namespace

bool is_running(int pid) {
  const auto process = os::find_process(pid);
  return process && !process->is_zombie;
}

bool ends(int pid) {
  return eventually([pid] { return !is_running(pid); });
}

std::vector<os::Process> own_processes() {
  const auto children = [] {
    std::vector<int> pids;
    for (const auto& child :
         os::descendants(getpid(), [](const auto& process) { return process.parent == getpid(); }))
      pids.push_back(child.id.pid);
    return pids;
  };
  // A walk misses a process whose parent ends during it. That one is then a new child of the test.
  while (true) {
    const auto before = children();
    auto processes = os::descendants(getpid(), [](const auto&) { return true; });
    if (children() == before)
      return processes;
  }
}

void send_signal(int pid, int signal) {
  const auto target = os::find_process(pid);
  auto ancestor = target;
  while (ancestor && ancestor->parent != getpid())
    ancestor = os::find_process(ancestor->parent);
  REQUIRE_MESSAGE(ancestor.has_value(), "process ", pid, " is gone, or is not this test's");
  os::signal_process(target->id, signal);
  // Until one of its threads has taken the signal, the others run on.
  if (signal == SIGSTOP)
    REQUIRE(eventually([&] { return has_taken_stop(pid); }));
}

void kill_process(int pid) {
  send_signal(pid, SIGKILL);
  REQUIRE(ends(pid));
}

Child::Child(const os::Command& command, const std::vector<int>& descriptors)
    : pid_(must(os::spawn(command, descriptors))),
      handle_(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0))) {}

Child::~Child() {
  if (handle_ && syscall(SYS_pidfd_send_signal, handle_.get(), SIGKILL, nullptr, 0) == 0)
    os::reap(pid_);
}

int Child::wait(Duration limit) {
  if (handle_) {
    if (!os::wait_for(handle_.get(), POLLIN, after(limit)))
      FAIL("still running: ", join(os::arguments_of(pid_), " "));
    status_ = os::reap(pid_);
    handle_ = {};
  }
  return status_;
}

Job::Job(const os::Command& command, std::string_view input)
    : out_(must(os::memory_file(""))), err_(must(os::memory_file(""))),
      child_(command, {must(os::memory_file(input)).get(), out_.get(), err_.get()}) {}

std::string Job::out() const {
  return written_to(out_);
}

std::string Job::err() const {
  return written_to(err_);
}

bool Job::prints(std::string_view text) const {
  if (eventually([&] { return out().contains(text); }))
    return true;
  MESSAGE("it printed:\n", out(), err());
  return false;
}

Outcome Job::wait(Duration limit) {
  return {child_.wait(limit), out(), err()};
}

} // namespace detach::test
