// A trial of the three programs together, with a home and a supervisor of its own.
#include "cli/trials/trial.hpp"

#include <csignal>

namespace detach::cli::trials {
namespace {

class ScratchDetach {
public:
  explicit ScratchDetach(Path home) : home_(std::move(home)) {}
  ScratchDetach(const ScratchDetach&) = delete;
  ScratchDetach& operator=(const ScratchDetach&) = delete;
  ~ScratchDetach() {
    best_effort(run({"stop", "trial"}));
    best_effort(run({"daemon", "stop"}));
  }

  Result<> run(Words words) const {
    const auto verb = words.front();
    words.insert(words.begin(), os::sibling_program("detach"));
    const Environment environment{{"HOME=" + home_.native(), "PATH=/usr/bin:/bin"}};
    const auto done = TRY(os::run({words, environment, home_}, "", patience));
    if (done.status != 0)
      return fail(Code::failed, "'{}' failed: {}", verb, done.complaint());
    return {};
  }

  Result<> exchange(const std::string& word) const {
    TRY(run({"send", "trial", word + "\n"}));
    return run({"wait", "trial", "--match", "got-" + word, "--timeout", "25s"});
  }

private:
  Path home_;
};

Result<std::string> try_session(const Path& folder) {
  const ScratchDetach scratch{folder};
  const std::string script = "(trap '' HUP; sleep 120 & echo $! >orphan); "
                             "while read word; do echo got-$word; done";
  TRY(scratch.run({"spawn", "trial", "--", "sh", "-c", script}));
  TRY(scratch.exchange("one"));
  const auto noted = TRY(os::read_file(folder / "orphan"));
  const auto orphan = os::find_process(parse_number<int>(trim(noted)).value_or(0));
  TRY(expect(orphan.has_value(), "the session's background process runs"));
  TRY(scratch.run({"daemon", "stop"}));
  TRY(scratch.exchange("two"));
  TRY(scratch.run({"restart", "--force", "trial"}));
  TRY(scratch.exchange("three"));
  TRY(scratch.run({"stop", "trial"}));
  TRY(expect(!os::signal_process(orphan->id, SIGKILL), "'stop' ends an orphan of the session"));
  return "it answers, outlives its supervisor and its holder's image, and is stopped whole";
}

} // namespace

Trials session_trials() {
  return {{"session", "Session", try_session}};
}

} // namespace detach::cli::trials
