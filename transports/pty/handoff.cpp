#include "transports/pty/handoff.hpp"

#include "core/base/json_fields.hpp"
#include "core/platform/memory_file.hpp"

#include <csignal>

#include <fcntl.h>
#include <unistd.h>

namespace detach::holder {
namespace {

constexpr Duration check_time = 10s;
constexpr int most_crashes = 3;
constexpr std::array fatal_signals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

/// An `execv` that is ready to go, since a signal handler may allocate nothing.
struct Exec {
  Exec(const Path& program, const os::Fd& state, const Handoff& handoff, int crashes)
      : words{program, std::string{resume_flag}, std::to_string(state.get()),
              std::to_string(crashes), handoff.launch.session_name},
        arguments(os::c_strings(words)), descriptors(descriptors_of(handoff)) {
    descriptors.push_back(state.get());
  }

  /// Returns with `errno` set if it fails.
  void run() const {
    for (const int fd : descriptors)
      fcntl(fd, F_SETFD, 0);
    execv(arguments.front(), arguments.data());
    const int error = errno;
    for (const int fd : descriptors)
      fcntl(fd, F_SETFD, FD_CLOEXEC);
    errno = error;
  }

  const Words words;
  const std::vector<char*> arguments;
  std::vector<int> descriptors;
};

std::optional<Exec> after_crash;
/// The crash may be that the stack has run out.
std::array<char, 64 * limits::kib> signal_stack;

void on_fatal_signal(int signal) {
  after_crash->run();
  raise(signal);
}

} // namespace

std::vector<int> descriptors_of(const Handoff& handoff) {
  const auto& files = handoff.files;
  std::vector all{handoff.pty_master, handoff.pty_slave, files.folder,     files.listener,
                  files.lock,         handoff.link.fd,   handoff.caller.fd};
  for (const auto& viewer : handoff.viewers)
    all.push_back(viewer.channel.fd);
  for (const auto& reader : handoff.readers)
    all.push_back(reader.channel.fd);
  for (const auto& connection : handoff.connections)
    all.push_back(connection.fd);
  std::erase(all, -1);
  return all;
}

Result<Handoff> read_handoff(int fd) {
  return json::parse<Handoff>(TRY(os::read_all(fd, std::numeric_limits<std::size_t>::max())));
}

Failure hand_over(const Path& program, const Handoff& handoff) {
  const auto document = json::dump(handoff);
  const auto check = TRY(
      os::run({{program, std::string{check_flag}}, Environment::current()}, document, check_time));
  if (check.status != 0 || check.output != handoff.run.run_token)
    return fail(Code::failed, "{} fails its check (status {}) {:.200}", program.native(),
                check.status, check.complaint());
  const auto state = TRY(os::memory_file(document));
  Exec{program, state, handoff, 0}.run();
  return fail_errno("cannot run {}", program.native());
}

CrashNet::CrashNet(Handoff handoff, int crashes)
    : handoff_(std::move(handoff)),
      state_(os::memory_file(json::dump(handoff_)).value_or(os::Fd{})) {
  if (!state_ || crashes >= most_crashes)
    return;
  // This name holds even if the file has since been replaced or deleted.
  after_crash.emplace(os::program_link(getpid()), state_, handoff_, crashes + 1);
  const stack_t stack{.ss_sp = signal_stack.data(), .ss_size = signal_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = on_fatal_signal;
  // Without SA_NODEFER the next image would begin with the signal blocked.
  action.sa_flags = SA_ONSTACK | SA_NODEFER | SA_RESETHAND;
  for (const int signal : fatal_signals)
    sigaction(signal, &action, nullptr);
}

void CrashNet::note_prompt(Time at) {
  handoff_.observed.prompted_at = at;
  // In one step and under the same number, since the signal may come at any moment.
  if (const auto next = os::memory_file(json::dump(handoff_));
      next && state_ && dup2(next->get(), state_.get()) >= 0)
    fcntl(state_.get(), F_SETFD, FD_CLOEXEC);
}

CrashNet::~CrashNet() {
  if (!after_crash)
    return;
  for (const int signal : fatal_signals)
    std::signal(signal, SIG_DFL);
  after_crash.reset();
}

} // namespace detach::holder
