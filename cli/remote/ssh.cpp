#include "cli/remote/ssh.hpp"

#include "core/platform/exit_watch.hpp"
#include "core/platform/foreground.hpp"
#include "core/platform/memory_file.hpp"
#include "core/platform/socket.hpp"

#include <algorithm>
#include <csignal>

#include <fcntl.h>
#include <unistd.h>

namespace detach::cli::remote {
namespace {

/// OpenSSH's status for a failure of its own, and a shell's for a missing program.
constexpr int ssh_failed = 255;
constexpr int no_such_program = 127;

/// The far side prints it first, so all that precedes it is from ssh, its proxy or the server.
constexpr std::string_view login_mark = "detach-has-logged-in";
constexpr Duration login_output_interval = 25ms;

/// Copies what `pid` writes to the file `errors` to the user, until `mark` appears or it ends.
void show_until(std::string_view mark, int pid, int errors) {
  const os::ExitWatch exit{os::find_process(pid).value_or(os::Process{}).id};
  std::array<char, 64 * limits::kib> buffer;
  for (std::size_t shown = 0;;) {
    const bool has_ended = exit.wait(after(login_output_interval));
    // With pread, since the writer shares the file's offset.
    const auto count = pread(errors, buffer.data(), buffer.size(), 0);
    const std::string_view said{buffer.data(),
                                static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
    const auto end = std::min(said.find(mark), said.size());
    std::string fresh{said.substr(shown, std::max(end, shown) - shown)};
    std::erase(fresh, '\r');
    best_effort(os::write_all(STDERR_FILENO, printable_lines(fresh)));
    shown = end;
    if (has_ended || end < said.size() || said.size() == buffer.size())
      return;
  }
}

/// Whether the server showed something, such as a link to open, and then kept ssh waiting too long.
bool timed_out_after_banner(const Finished& ssh) {
  const auto said = trim(ssh.err);
  return ssh.status == ssh_failed && !said.contains(login_mark) && said.contains('\n') &&
         said.ends_with("timed out") && !said.contains("during banner exchange");
}

Failure explain(std::string_view host, std::string_view complaints) {
  constexpr auto refusals =
      spelled("Permission denied (", "Too many authentication failures",
              "Host key verification failed", "No more authentication methods");
  const auto reason = last_words(complaints);
  if (std::ranges::any_of(refusals, [&](auto words) { return complaints.contains(words); }))
    return fail(Code::refused, "login refused for {0} ({1}); make 'ssh {0}' work first", host,
                reason);
  return fail(Code::disconnected, "{} is unreachable ({})", host,
              reason.empty() ? "the connection was lost" : reason);
}

} // namespace

std::string last_words(std::string_view complaints) {
  return std::string{cut_to_bytes(trim(last_lines(trim(complaints), 1)), 300)};
}

Result<Finished> run_in_foreground(const os::Command& command, const Streams& streams) {
  const auto nothing = TRY(os::open_file("/dev/null", O_RDONLY));
  // Not a pipe, which a proxy of the shared connection would hold open.
  const auto complaints =
      streams.errors < 0 ? TRY(os::memory_file("")) : os::duplicate(streams.errors);
  auto pipe = TRY(os::make_pipe());
  const int pid = TRY(os::start_in_foreground(
      command, {streams.input < 0 ? nothing.get() : streams.input,
                streams.output < 0 ? pipe.writer.get() : streams.output, complaints.get()}));
  pipe.writer = {};
  if (!streams.shown_until.empty())
    show_until(streams.shown_until, pid, complaints.get());
  auto out = os::read_all(pipe.reader.get(), limits::small_file_bytes, after(streams.timeout));
  if (!out)
    kill(pid, SIGKILL);
  const int status = os::reap(pid);
  lseek(complaints.get(), 0, SEEK_SET);
  return Finished{status, TRY(std::move(out)),
                  os::read_all(complaints.get(), limits::small_file_bytes).value_or("")};
}

Result<os::Fd> converse_with(os::Command command) {
  auto [ours, theirs] = TRY(os::socket_pair());
  command.arguments.insert(command.arguments.begin(),
                           {"/bin/sh", "-c", R"("$@" <&3 >&3 3<&- &)", "sh"});
  os::reap(TRY(os::spawn(command, {-1, -1, -1, theirs.get()})));
  return std::move(ours);
}

Ssh::Ssh(std::string host, Path folder, Environment environment, bool may_prompt)
    : host_(std::move(host)), folder_(std::move(folder)), environment_(std::move(environment)),
      may_prompt_(may_prompt) {}

os::Command Ssh::with_options(const Words& options) const {
  // With exec, a signal for the command reaches ssh; env lets it begin with assignments.
  Words words{"/bin/sh", "-c",
              "exec env " + environment_.get("DETACH_SSH").value_or("ssh") + R"( "$@")", "sh"};
  words.insert(words.end(), options.begin(), options.end());
  words.insert(words.end(), {"--", host_});
  return {std::move(words), environment_, folder_};
}

const std::string& Ssh::config() const {
  if (!config_) {
    const auto printed = run_in_foreground(with_options({"-G"}), {.timeout = 10s});
    config_ = printed && printed->status == 0 ? printed->out : "";
  }
  return *config_;
}

os::Command Ssh::command(const std::string& remote, const std::string& config,
                         bool with_terminal) const {
  return session(remote, ssh_options(config, attendance()), with_terminal);
}

os::Command Ssh::session(const std::string& remote, Words options, bool with_terminal) const {
  options.emplace_back(with_terminal ? "-t" : "-T");
  auto command = with_options(options);
  command.arguments.push_back(remote);
  return command;
}

Result<Finished> Ssh::run_watched(const std::string& remote, Streams streams) const {
  // Through sh, since csh has no >&2.
  const auto marked = fmt::format("sh -c 'echo {} >&2'; {}", login_mark, remote);
  const auto log_in = [&](Attendance attendance) -> Result<Finished> {
    const auto log = TRY(os::open_file(folder_ / login_log, O_RDWR | O_CREAT | O_TRUNC | O_APPEND));
    streams.errors = log.get();
    streams.shown_until = login_mark;
    auto finished =
        run_in_foreground(session(marked, ssh_options(config(), attendance), false), streams);
    best_effort(os::remove_tree(folder_ / login_log));
    return finished;
  };
  auto finished = TRY(log_in(Attendance::watched));
  if (timed_out_after_banner(finished)) {
    fmt::print(stderr, "detach: logging in to {} again, with five minutes to wait\n", host_);
    finished = TRY(log_in(Attendance::awaited));
  }
  if (const auto mark = finished.err.find(login_mark); mark != std::string::npos)
    finished.err.erase(0, mark + login_mark.size() + 1);
  return finished;
}

Result<Finished> Ssh::run(const std::string& remote, const Streams& streams) const {
  TRY(os::make_folders(folder_));
  const bool is_watched = may_prompt_ && isatty(STDERR_FILENO) == 1 && !is_connected();
  auto finished = is_watched ? run_watched(remote, streams)
                             : run_in_foreground(command(remote, config()), streams);
  if (!finished && finished.error().code == Code::timed_out)
    return explain(host_, finished.error().message);
  if (finished && (finished->status == ssh_failed || finished->status == 128 + SIGKILL))
    return explain(host_, finished->err);
  if (finished && finished->status == no_such_program && !is_connected())
    return fail(Code::failed, "cannot run ssh ({}); install OpenSSH's client, or set DETACH_SSH",
                last_words(finished->err));
  return within(host_, std::move(finished));
}

bool Ssh::is_connected() const {
  return os::connect_to(folder_ / "control").has_value();
}

Result<Finished> Ssh::control(Words request) const {
  // Without the user's config, whose own forwardings would be asked for too.
  request.insert(request.begin(), {"-F", "/dev/null", "-S", "control", "-O"});
  return run_in_foreground(with_options(request), {.timeout = 10s});
}

Result<> Ssh::forward(const Path& far_socket) const {
  // The far side names it, and ssh would read these as a host and port, or as a variable.
  const auto& path = far_socket.native();
  if (!path.starts_with('/') || path.find_first_of(":$%[\\") != std::string::npos ||
      printable(path) != path || path.size() > os::socket_path_bytes)
    return fail(Code::invalid, "ssh cannot forward to {}", path);
  const auto finished = TRY(control({"forward", "-L", "./socket:" + path}));
  return finished.status == 0 ? Result<>{} : fail(Code::failed, "{}", last_words(finished.err));
}

void Ssh::disconnect() const {
  if (is_connected())
    best_effort(control({"exit"}));
}

} // namespace detach::cli::remote
