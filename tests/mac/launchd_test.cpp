// launchd's agents, read back by Python's plistlib, with a stand-in for launchctl.
#include "cli/install/mac/launchd.hpp"
#include "cli/install/mac/trials.hpp"
#include "tests/support/sandbox.hpp"

namespace detach::test {
namespace {

using cli::install::Changes;
using cli::install::mac::LaunchAgent;

struct LaunchdSandbox : Sandbox {
  LaunchdSandbox() {
    write_file(domain, "");
    install("launchctl", fmt::format(R"sh(#!/bin/sh
cd {}
case $1 in
print) test -e "$2" ;;
bootstrap) test -f "$3" && touch "$2/$(basename "$3" .plist)" ;;
bootout) rm "$2" ;;
*) exit 64 ;;
esac
)sh",
                                     root.native()));
  }

  Result<Changes> plan(LaunchAgent agent, const Path& program = built("detach")) const {
    return cli::install::mac::plan_agent(agent, program, paths(), environment);
  }

  Changes set_up(LaunchAgent agent, const Path& program = built("detach")) const {
    auto changes = must(plan(agent, program));
    for (const auto& change : changes)
      REQUIRE(change.make(environment));
    return changes;
  }

  /// Runs Python, with the property list as `job`.
  std::string with_job(const Path& file, const std::string& code) const {
    const auto ran = run({"python3", "-c",
                          "import json, plistlib, subprocess, sys\n"
                          "job = plistlib.load(open(sys.argv[1], 'rb'))\n" +
                              code,
                          file});
    REQUIRE_MESSAGE(ran.status == 0, ran.err);
    return ran.out;
  }

  const Path loaded = root / cli::install::mac::login_domain();
  const Path domain = loaded / "domain";
};

TEST_CASE("an agent's file keeps any printable path, and its job starts the supervisor there") {
  LaunchdSandbox box;
  const auto program = box.home / "a <b> & 'c' \"{é}\" ]]> --/detach";
  REQUIRE(os::make_folders(program.parent_path()));
  REQUIRE(os::replace_link(program, built("detach")));
  box.environment.set("DETACH_STATE_ROOT", (box.home / "s&<t>").native());
  const auto file = box.set_up(LaunchAgent::supervisor, program).front().path;
  CHECK(file == box.home / "Library/LaunchAgents/detach.supervisor.plist");

  const Json job{box.with_job(file, "print(json.dumps(job))")};
  CHECK(job.text("Label") == "detach.supervisor");
  CHECK(job["RunAtLoad"].is_true());
  CHECK(job["AbandonProcessGroup"].is_true());
  CHECK(job["KeepAlive"].is_null());
  box.environment.unset("DETACH_STATE_ROOT");
  box.with_job(file, "import os\nsubprocess.run(job['ProgramArguments'], check=True, "
                     "env={**os.environ, **job['EnvironmentVariables']})");
  box.environment.set("DETACH_STATE_ROOT", (box.home / "s&<t>").native());
  CHECK(box.detach({"daemon", "status"}).status == 0);

  for (const auto* name : {"/a\nb", "/\xff"})
    CHECK(box.plan(LaunchAgent::restore, name).error().message == Containing{"printable UTF-8"});
}

TEST_CASE("the supervisor's agent is loaded now, restore's is not, and both can be taken back") {
  const LaunchdSandbox box;
  const auto supervisor = box.set_up(LaunchAgent::supervisor).front();
  const auto restore = box.set_up(LaunchAgent::restore).front();
  CHECK(box.with_job(restore.path, "print(job['ProgramArguments'][1:])") == "['restore']\n");
  cli::install::mac::forget_removed_agents(box.environment);
  CHECK(os::list_folder(box.loaded) == std::vector{box.loaded / "detach.supervisor", box.domain});
  CHECK(must(box.plan(LaunchAgent::supervisor)).empty());
  CHECK(must(box.plan(LaunchAgent::restore)).empty());
  CHECK(must(box.plan(LaunchAgent::restore, "/moved/detach")).size() == 1);

  for (const auto& change : {supervisor, restore}) {
    CHECK(must(change.take_back(box.environment)));
    CHECK_FALSE(os::exists(change.path));
  }
  cli::install::mac::forget_removed_agents(box.environment);
  CHECK(os::list_folder(box.loaded) == std::vector{box.domain});
}

TEST_CASE("over ssh the agent waits for a login, and a file of the user's own is left alone") {
  const LaunchdSandbox box;
  REQUIRE(os::remove_tree(box.loaded));
  const auto changes = box.set_up(LaunchAgent::supervisor);
  REQUIRE(changes.size() == 1);
  write_file(changes.front().path, "<?xml version=\"1.0\"?>\n<plist/>\n");
  CHECK(box.plan(LaunchAgent::supervisor).error().message == Containing{"is your own"});
  CHECK_FALSE(must(changes.front().take_back(box.environment)));
  CHECK(os::exists(changes.front().path));
}

TEST_CASE("the trials pass only where the tools do, and run no terminal's script") {
  const LaunchdSandbox box;
  const auto failed = [&] {
    Words ids;
    for (const auto& check : cli::install::mac::try_apple_tools(box.paths(), box.environment))
      if (check.status != cli::install::Verdict::ok)
        ids.push_back(check.id);
    return join(ids, " ");
  };
  box.install("plutil", "#!/bin/sh\nexit 1\n");
  box.install("osascript", "#!/bin/sh\necho other\n");
  CHECK(failed() == "applescript launchd");
  box.install("plutil", "#!/bin/sh\ngrep -q Label\n");
  box.install("osascript", R"sh(#!/bin/sh
case $2 in
*iterm2*) exit 1 ;;
*tell*) test "$(printf %s "$2" | sed -n 2p)" = return ;;
*) printf '%s\n' "$4" ;;
esac
)sh");
  CHECK(failed() == "iterm2");
}

} // namespace
} // namespace detach::test
