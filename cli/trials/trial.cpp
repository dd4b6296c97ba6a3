#include "cli/trials/trial.hpp"

#include "core/base/encoding.hpp"

#include <csignal>
#include <thread>

#include <unistd.h>

namespace detach::cli::trials {
namespace {

constexpr char worked = '+';
constexpr char failed = '-';

Result<std::string> attempt_apart(const Trial& trial, const Path& folder, Duration limit) {
  TRY(os::make_folders(folder));
  auto report = TRY(os::make_pipe());
  const int pid = fork();
  if (pid < 0)
    return fail_errno("cannot fork");
  if (pid == 0) {
    const auto seen = trial.attempt(folder);
    best_effort(
        os::write_all(report.writer.get(), seen ? worked + *seen : failed + seen.error().message));
    _exit(0);
  }
  report.writer = {};
  const auto said = os::read_all(report.reader.get(), limits::small_file_bytes, after(limit));
  if (!said)
    kill(pid, SIGKILL);
  const int status = os::reap(pid);
  if (TRY(said).empty())
    return fail(Code::failed, "the trial ended with status {}", status);
  if (said->front() == failed)
    return fail(Code::failed, "{}", said->substr(1));
  return said->substr(1);
}

} // namespace

install::Check run(const Trial& trial, const Path& folder, Duration limit) {
  const bool is_supported = trial.needs == nullptr || os::abilities().*trial.needs;
  const install::Check check{.id = std::string{trial.id},
                             .label = std::string{trial.label},
                             .required = is_supported,
                             .section = "platform"};
  if (!is_supported)
    return check.is(install::Verdict::warning,
                    fmt::format("not supported here: {}", trial.instead));
  const auto seen = attempt_apart(trial, folder, limit);
  return seen ? check.passes(*seen)
              : check.fails(seen.error().message, "report this with 'detach --version'");
}

Result<install::Checks> run_all(const Environment& environment) {
  const auto wanted = Path{environment.get("TMPDIR").value_or("/tmp")} /
                      fmt::format("detach-trial-{:.8}", random_token());
  TRY(os::claim_private_folder(wanted));
  // The kernel names files without links, and /tmp and /var are links on macOS.
  std::error_code error;
  const auto folder = canonical(wanted, error);
  if (error)
    return fail_with(error, "cannot use {}", wanted.native());
  install::Checks checks;
  for (const auto& group :
       {process_trials(), waiting_trials(), file_trials(), socket_trials(), session_trials()})
    for (const auto& trial : group)
      checks.push_back(run(trial, folder / trial.id, 4 * patience));
  best_effort(os::remove_tree(folder));
  return checks;
}

Result<> expect(bool holds, std::string_view should) {
  if (!holds)
    return fail(Code::failed, "expected that {}", should);
  return {};
}

bool eventually(const std::function<bool()>& holds) {
  for (const auto deadline = after(patience); !holds(); std::this_thread::sleep_for(5ms))
    if (is_due(deadline))
      return false;
  return true;
}

Result<Child> Child::start(const Path& folder, int output) {
  auto input = TRY(os::make_pipe());
  const int pid =
      TRY(os::spawn({{"/bin/cat", "-u"}, Environment{}, folder}, {input.reader.get(), output, -1}));
  const auto process = TRY(os::inspect_process(pid));
  TRY(expect(process.has_value(), "a new child is found"));
  return Child{process->id, std::move(input.writer)};
}

void Child::end() {
  if (!std::exchange(input_, {}))
    return;
  kill(id_.pid, SIGKILL);
  os::reap(id_.pid);
}

} // namespace detach::cli::trials
