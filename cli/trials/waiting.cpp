// Trials of all that an event loop waits for.
#include "cli/trials/trial.hpp"
#include "core/platform/path_watcher.hpp"
#include "core/platform/poll_set.hpp"
#include "core/platform/process_table.hpp"
#include "core/platform/pty.hpp"
#include "core/platform/signals.hpp"
#include "core/platform/wall_timer.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace detach::cli::trials {
namespace {

bool comes_from(int terminal, std::string_view text) {
  std::string output;
  std::array<char, 256> buffer{};
  while (!output.contains(text) && os::wait_for(terminal, POLLIN, after(patience))) {
    const auto count = read(terminal, buffer.data(), buffer.size());
    if (count <= 0)
      break;
    output.append(buffer.data(), count);
  }
  return output.contains(text);
}

Result<std::string> try_own_signals(const Path& /*folder*/) {
  auto signals = TRY(os::Signals::open({SIGTERM, SIGWINCH, SIGCHLD}));
  TRY(expect(!os::wait_for(signals.fd(), POLLIN, after(0ms)), "no signal comes unsent"));
  for (const int number : {SIGTERM, SIGWINCH, SIGCHLD}) {
    kill(getpid(), number);
    TRY(expect(os::wait_for(signals.fd(), POLLIN, after(patience)) && signals.next() == number,
               fmt::format("signal {} arrives as input", number)));
  }
  return "SIGTERM, SIGWINCH and SIGCHLD arrive as input";
}

Result<std::string> try_timer(const Path& /*folder*/) {
  const auto late = TRY(os::wall_timer(now() + 24h));
  const auto soon = TRY(os::wall_timer(now() + 20ms));
  TRY(expect(os::wait_for(soon.get(), POLLIN, after(patience)), "a timer rings"));
  TRY(expect(!os::wait_for(late.get(), POLLIN, after(0ms)), "tomorrow's does not"));
  return "it rings at a time of day";
}

Result<std::string> try_path_watch(const Path& folder) {
  auto watcher = TRY(os::PathWatcher::open());
  const auto file = folder / "new/file";
  watcher.add(1, file);
  const auto is_seen = [&](std::string_view change) {
    bool has_come = false;
    while (!has_come && os::wait_for(watcher.fd(), POLLIN, after(patience)))
      has_come = !watcher.take().empty();
    while (os::wait_for(watcher.fd(), POLLIN, after(0ms)))
      watcher.take();
    return expect(has_come, fmt::format("{} is seen", change));
  };
  TRY(os::make_folders(file.parent_path()));
  TRY(is_seen("a new folder"));
  const auto transcript = TRY(os::open_file(file, O_WRONLY | O_CREAT));
  TRY(is_seen("a new file"));
  TRY(os::write_all(transcript.get(), "line\n"));
  TRY(is_seen("a write to a file that stays open"));
  TRY(os::replace_file(file, "other"));
  TRY(is_seen("a replaced file"));
  return "a file is followed from before its folder exists";
}

Result<std::string> try_pty(const Path& folder) {
  const Size size{91, 23};
  const auto pty = TRY(os::open_pty(size));
  TRY(expect(os::terminal_size(pty.slave.get()) == size, "a pty has its size"));
  TRY(expect(!os::wait_for(pty.master.get(), POLLIN, after(0ms)), "a new pty has no output"));
  const os::Command shell{{"sh", "-c", "read word; echo got-$word; read word"}, {}, folder};
  const int pid = TRY(os::spawn_on_pty(pty, "/bin/sh", shell, os::current_inheritance()));
  TRY(os::write_all(pty.master.get(), "this\n"));
  TRY(expect(comes_from(pty.master.get(), "got-this"), "a program answers what is typed"));
  TRY(expect(tcgetpgrp(pty.master.get()) == pid, "the pty tells its foreground group"));
  TRY(expect(os::find_process(pid).value_or(os::Process{}).foreground == pid,
             "the process tells its foreground group"));
  const auto name = os::output_terminal(pid);
  TRY(expect(name && os::names_file(*name, pty.slave.get()), "the process tells its terminal"));
  return fmt::format("a program runs on {}", name->native());
}

Result<std::string> try_terminal(const Path& /*folder*/) {
  auto pty = TRY(os::open_pty({}));
  const auto own = TRY(os::reopen(pty.slave.get(), O_RDWR | O_NOCTTY | O_NONBLOCK));
  TRY(expect((fcntl(pty.slave.get(), F_GETFL) & O_NONBLOCK) == 0, "a reopened one has own flags"));
  const os::RawMode raw{own.get()};
  TRY(expect(os::is_raw(pty.slave.get()), "raw mode holds"));
  TRY(os::write_all(pty.master.get(), "key"));
  TRY(expect(eventually([&] { return os::unread_input(own.get()) == 3; }), "input is counted"));
  TRY(expect(comes_from(own.get(), "key"), "keys are waited for and read"));
  TRY(expect(os::last_input_at(own.get()) > now() - 4 * patience, "the last input has a time"));
  pty.master = {};
  os::PollSet poll;
  poll.watch(own.get(), POLLIN);
  poll.wake_at(after(patience));
  poll.wait();
  TRY(expect(poll.hung_up(own.get()), "a closed terminal is seen to hang up"));
  return "raw mode, waiting for keys, and a hang-up";
}

} // namespace

Trials waiting_trials() {
  return {{"signals", "Signals", try_own_signals},
          {"timer", "Timer", try_timer},
          {"file_watch", "File watch", try_path_watch},
          {"pty", "Pty", try_pty},
          {"terminal", "Terminal", try_terminal}};
}

} // namespace detach::cli::trials
