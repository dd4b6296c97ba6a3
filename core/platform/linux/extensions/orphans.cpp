#include "core/platform/own_process.hpp"
#include "core/platform/spawn.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

namespace detach::os {

void adopt_orphans() {
  prctl(PR_SET_CHILD_SUBREAPER, 1L);
}

Result<> start_unadopted(const std::function<Result<>()>& start) {
  // The copy adopts what is started, so this process stops adopting only for the instant in which
  // the copy exits. Any longer, and an orphan of its own could slip away.
  auto complaint = TRY(make_pipe());
  auto release = TRY(make_pipe());
  const auto copy = fork();
  if (copy < 0)
    return fail_errno("cannot fork");
  if (copy == 0) {
    release.writer = {};
    adopt_orphans();
    if (const auto started = start(); !started)
      best_effort(write_all(complaint.writer.get(), started.error().message));
    complaint.writer = {};
    wait_for(release.reader.get(), POLLIN, {});
    _exit(0);
  }
  complaint.writer = {};
  const auto message = read_all(complaint.reader.get(), limits::small_file_bytes);
  prctl(PR_SET_CHILD_SUBREAPER, 0L);
  release.writer = {};
  reap(copy);
  adopt_orphans();
  if (!TRY(message).empty())
    return fail(Code::failed, "{}", *message);
  return {};
}

} // namespace detach::os
