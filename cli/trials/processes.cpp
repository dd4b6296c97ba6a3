// Trials of looking at processes, signalling them and starting them.
#include "cli/trials/trial.hpp"
#include "core/platform/exit_watch.hpp"
#include "core/platform/inheritance.hpp"
#include "core/platform/own_process.hpp"
#include "core/platform/process_table.hpp"
#include "core/platform/restrictions.hpp"

#include <algorithm>
#include <csignal>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace detach::cli::trials {
namespace {

Result<std::string> try_identity(const Path& /*folder*/) {
  const auto self = TRY(os::inspect_process(getpid()));
  TRY(expect(self && !self->id.boot.empty(), "this boot has an id"));
  TRY(expect(!os::machine_id().empty(), "this machine has an id"));
  TRY(expect(abs(now() - os::start_time(self->id)) < 4 * patience, "a new process began just now"));
  return "this boot and this machine have ids, and a process has its time of start";
}

Result<std::string> try_facts(const Path& folder) {
  const auto child = TRY(Child::start(folder));
  const int pid = child.id().pid;
  TRY(expect(eventually([&] { return os::NameWatch{pid}.name() == "cat"; }), "it is called cat"));
  const auto process = os::find_process(pid).value_or(os::Process{});
  TRY(expect(process.parent == getpid(), "a child names its parent"));
  TRY(expect(process.session == pid && process.group == pid, "it leads a session and a group"));
  TRY(expect(process.foreground < 0, "it has no terminal"));
  TRY(expect(os::is_own(pid), "it is this user's"));
  TRY(expect(std::ranges::count(os::all_pids(), pid) == 1, "it is among all processes"));
  const auto below = os::descendants(getpid(), [](const os::Process&) { return true; });
  TRY(expect(below.size() == 1 && below.front().id == child.id(), "it is the one descendant"));
  TRY(expect(eventually([&] { return os::arguments_of(pid) == Words{"/bin/cat", "-u"}; }),
             "its arguments are read"));
  TRY(expect(os::process_link(pid, "cwd") == folder, "its folder is read"));
  return "name, parent, session, user, arguments and folder";
}

/// Of the `detach` that runs the trials, since macOS hides the environment of its own programs.
Result<std::string> try_environment(const Path& /*folder*/) {
  const auto seen = os::environment_of(getppid()).entries();
  const auto own = Environment::current();
  for (const auto& entry : own.entries())
    TRY(expect(std::ranges::count(seen, entry) > 0,
               fmt::format("{} is read", entry.substr(0, entry.find('=')))));
  return fmt::format("{} variables of another process", own.entries().size());
}

Result<std::string> try_open_files(const Path& folder) {
  const auto written = TRY(os::open_file(folder / "written", O_WRONLY | O_CREAT));
  const auto read = TRY(os::open_file(folder / "read", O_RDONLY | O_CREAT));
  const auto leaky = os::Fd{dup(TRY(os::open_file(folder / "leaky", O_WRONLY | O_CREAT)).get())};
  const auto child = TRY(Child::start(folder, written.get()));
  const auto theirs = os::files_open_for_writing(child.id().pid);
  TRY(expect(std::ranges::count(theirs, folder / "written") == 1, "a child's output is found"));
  TRY(expect(std::ranges::count(theirs, folder / "leaky") == 0,
             "a child gets only the descriptors named for it"));
  TRY(expect(std::ranges::count(os::files_open_for_writing(getpid()), folder / "read") == 0,
             "a file that is only read is left out"));
  return "what a process writes to, and that a child inherits nothing else";
}

Result<std::string> try_own_program(const Path& /*folder*/) {
  const auto holder = os::sibling_program("detach-holder");
  TRY(expect(os::exists(holder), fmt::format("{} exists", holder.native())));
  TRY(expect(os::runs_program(getpid(), os::program_link(getpid())), "a process runs its program"));
  TRY(expect(!os::runs_program(getpid(), holder), "a process runs no other program"));
  return holder.parent_path().native();
}

Result<std::string> try_signalling(const Path& folder) {
  const auto child = TRY(Child::start(folder));
  auto successor = child.id();
  ++successor.start;
  TRY(expect(!os::signal_process(successor, SIGKILL), "a pid that was reused gets no signal"));
  TRY(os::send_signal(child.id(), SIGSTOP));
  TRY(expect(eventually([&] {
               return os::find_process(child.id().pid).value_or(os::Process{}).is_stopped;
             }),
             "a stopped process shows as that"));
  TRY(os::send_signal(child.id(), SIGKILL));
  const os::ExitWatch exit{child.id()};
  TRY(expect(exit.wait(after(patience)), "its end is seen"));
  TRY(expect(eventually([&] { return exit.exit_status() == 128 + SIGKILL; }),
             "its status is told"));
  return "a signal reaches that very process, and its status is told";
}

Result<std::string> try_exit_watch(const Path& folder) {
  auto child = TRY(Child::start(folder));
  const os::ExitWatch exit{child.id()};
  TRY(expect(exit.fd() >= 0, "a process has a descriptor"));
  TRY(expect(!exit.has_ended(), "it is not readable while the process lives"));
  child.end();
  TRY(expect(os::wait_for(exit.fd(), POLLIN, after(patience)), "it is readable at the end"));
  exit.exit_status();
  TRY(expect(exit.has_ended(), "it stays readable"));
  return "the kernel reports the end of a process";
}

Result<std::string> try_signal_descriptor(const Path& folder) {
  const auto child = TRY(Child::start(folder));
  TRY(os::signal_through(os::open_process(child.id()), SIGKILL));
  TRY(expect(os::ExitWatch{child.id()}.wait(after(patience)), "the signal arrives"));
  return "no reuse of a pid can misdirect a signal";
}

Result<std::string> try_orphans(const Path& folder) {
  os::adopt_orphans();
  const auto shell = TRY(os::run(
      {{"/bin/sh", "-c", "sleep 60 >/dev/null 2>&1 & echo $!"}, Environment::current(), folder}, "",
      patience));
  const auto orphan = os::find_process(parse_number<int>(trim(shell.output)).value_or(0));
  TRY(expect(orphan.has_value(), "a background process lives on"));
  os::signal_process(orphan->id, SIGKILL);
  TRY(expect(orphan->parent == getpid(), "an orphan is adopted"));
  return "a holder adopts what its program leaves behind";
}

Result<std::string> try_inheritance(const Path& folder) {
  auto wanted = os::current_inheritance();
  wanted.umask = 027;
  wanted.limits = {{RLIMIT_NOFILE, 99, 200}};
  os::inherit(wanted);
  const auto shell = TRY(os::run(
      {{"/bin/sh", "-c", "umask; ulimit -n"}, Environment::current(), folder}, "", patience));
  TRY(expect(shell.output.ends_with("027\n99\n"), "a child has the umask and the limit"));
  os::lift_restrictions();
  rlimit lifted{};
  getrlimit(RLIMIT_NOFILE, &lifted);
  TRY(expect(lifted.rlim_cur == 200, "the soft limit on descriptors is raised to the hard one"));
  return "a child gets its caller's umask and limits, and a supervisor lifts its own";
}

Result<std::string> try_others_limits(const Path& folder) {
  const auto child = TRY(Child::start(folder));
  os::apply_limits({{RLIMIT_NOFILE, 50, 50}});
  const auto theirs = os::restrictions_of(child.id().pid);
  const auto ours = os::restrictions_of(getpid());
  TRY(expect(theirs && ours && os::is_more_restricted(*ours, *theirs), "a lower limit shows"));
  return "a supervisor with lower limits than its caller's is noticed";
}

} // namespace

Trials process_trials() {
  using os::Abilities;
  return {
      {"identity", "Identity", try_identity},
      {"process_facts", "Process facts", try_facts},
      {"environment", "Environment", try_environment},
      {"open_files", "Open files", try_open_files},
      {"own_program", "Own program", try_own_program},
      {"signalling", "Signalling", try_signalling},
      {"exit_watch", "Exit watch", try_exit_watch, &Abilities::has_process_descriptors,
       "the end of a process is looked for ten times a second"},
      {"signal_descriptor", "Safe signals", try_signal_descriptor,
       &Abilities::signals_by_descriptor,
       "a signal goes by pid, just after a check of the process's time of start"},
      {"orphans", "Orphans", try_orphans, &Abilities::adopts_orphans,
       "'stop' ends an orphan only if its kernel session or its environment proves whose it is"},
      {"inheritance", "Inheritance", try_inheritance},
      {"others_limits", "Others' limits", try_others_limits, &Abilities::shows_others_limits,
       "a supervisor that was started under low limits stays until 'detach daemon stop'"},
  };
}

} // namespace detach::cli::trials
