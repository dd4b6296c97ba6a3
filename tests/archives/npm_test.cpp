// The npm package, installed by the real npm, offline.
#include "core/platform/process_table.hpp"
#include "tests/archives/releases.hpp"
#include "tests/mock_agent/mock_agent.hpp"

namespace detach::test {
namespace {

namespace fs = std::filesystem;

class NpmUser : public AgentSandbox {
public:
  NpmUser() {
    for (const auto* tool : {"npm", "node"})
      fs::create_symlink(must(os::find_program(tool, Environment::current(), "/")),
                         root / "bin" / tool);
    prefer(*this, prefix / "bin");
  }

  void npm(Words words) const {
    words.insert(words.begin(), {"npm", "--global", "--offline", "--no-audit",
                                 "--no-update-notifier", "--prefix", prefix});
    succeeded(run(words));
  }
  static Path tarball(std::string_view name) {
    return release(name) / fmt::format("detach-sessions-{}.tgz", version);
  }
  std::string installed(Words words) const {
    words.insert(words.begin(), program);
    return succeeded(run(words));
  }
  bool is_native() const { return run({"head", "-c4", program}).out == "\177ELF"; }
  /// It runs no command, so what is already running must start the next.
  [[nodiscard]] bool replaces_a_dead_supervisor() const {
    const int old = daemon_pid();
    kill_process(old);
    return eventually([&] { return daemon_pid() != 0; });
  }

  const Path prefix = home / "npm global";
  const Path program = prefix / "bin/detach";
};

TEST_CASE("npm installs the native program, and neither an upgrade nor a removal costs a session") {
  NpmUser box;
  box.npm({"install", NpmUser::tarball("first")});
  CHECK(box.is_native());
  box.npm({"rebuild", "detach-sessions"});
  box.installed({"claude", "-d", "-n", "job"});
  CHECK(box.installed({"ask", "job", "first"}) == "ACK first\n");
  const int agent = box.program_pid("job");
  const int holder = box.holder_pid("job");
  const auto first_holder = os::process_link(holder, "exe");
  const auto shell_line = box.installed({"shell-init", "bash"});
  CHECK(shell_line == Containing{box.program.native()});

  box.npm({"install", NpmUser::tarball("second")});
  // The old supervisor starts a holder, and the reader of history.
  box.installed({"spawn", "later", "--", "cat"});
  CHECK(box.installed({"search", "ACK first"}) == Containing{"job"});
  CHECK(examine(box, box.program)["sessions"] == Containing{"2 on another binary"});
  box.installed({"restart", "--all"});
  CHECK(os::process_link(holder, "exe") != first_holder);
  auto found = examine(box, box.program);
  for (const auto* id : {"integrity", "cli_path", "copies", "daemon", "sessions"})
    CHECK_MESSAGE(found[id].starts_with("ok"), found[id]);

  box.npm({"uninstall", "detach-sessions"});
  REQUIRE_FALSE(os::exists(box.program));
  REQUIRE(box.replaces_a_dead_supervisor());
  // From here on, the build's own `detach` is only a client.
  box.ok({"spawn", "last", "--", "cat"});
  CHECK(os::process_link(box.holder_pid("last"), "exe") == os::process_link(holder, "exe"));
  CHECK(box.ok({"ask", "job", "second"}) == "ACK second\n");
  CHECK(box.program_pid("job") == agent);
}

TEST_CASE(
    "without npm's scripts, the first command makes it native; and it leaves npm's files to npm") {
  NpmUser box;
  box.npm({"install", "--ignore-scripts", NpmUser::tarball("first")});
  CHECK_FALSE(box.is_native());
  box.installed({"spawn", "job", "--", "sh", "-c", "echo 'two  words'; cat"});
  CHECK(box.is_native());
  box.installed({"wait", "job", "--match", "two  words"});

  box.install("systemctl", "#!/bin/sh\ncase $* in *is-enabled*) exit 1 ;; esac");
  box.installed({"setup", "--yes", "service"});
  CHECK(contents(box.home / ".config/systemd/user/detachd.service") ==
        Containing{box.program.native()});

  const auto copy = os::process_link(box.holder_pid("job"), "exe").value_or("");
  REQUIRE(copy.native().starts_with(box.paths().run().native()));
  must(os::replace_file(copy, "damaged"));
  CHECK(box.installed({"repair"}) == Containing{"Repaired Copies"});
  succeeded(box.run({copy, "--version"}));
  const auto tree = fs::canonical(box.program).parent_path().parent_path();
  fs::remove(tree / "share/man/man1/detach.1");
  CHECK(box.run({box.program, "repair"}).err == Containing{"npm install -g"});

  box.installed({"stop", "job"});
  CHECK(box.installed({"uninstall"}) == Containing{"npm uninstall -g detach-sessions"});
  CHECK(box.is_native());
  CHECK_FALSE(os::exists(copy));
  REQUIRE(eventually([&] { return box.daemon_pid() == 0; }));

  // Where no copy can be made, it runs from the package.
  write_file(box.paths().run() / "programs", "in the way");
  box.installed({"spawn", "uncopied", "--", "cat"});
  CHECK(os::runs_program(box.holder_pid("uncopied"), tree / "bin/detach-holder"));
  CHECK(examine(box, box.program)["copies"].starts_with("warning"));
}

TEST_CASE("a command that outlives an upgrade starts the new version's supervisor") {
  const NpmUser box;
  succeeded(box.run({"tar", "-xf", NpmUser::tarball("first")}));
  const Job events{box.command({box.folder / "package/bin/detach", "events"}), ""};
  REQUIRE(eventually([&] { return !box.processes("detachd").empty(); }));
  int started = 0;
  REQUIRE(eventually([&] {
    box.ok({"spawn", fmt::format("brief{}", ++started), "--", "true"});
    return !events.out().empty();
  }));
  REQUIRE(eventually([&] { return box.processes("detach-holder").empty(); }));
  const auto old = os::process_link(box.daemon_pid(), "exe");

  // As npm does it.
  fs::rename(box.folder / "package", box.folder / ".package-retired");
  succeeded(box.run({"tar", "-xf", NpmUser::tarball("second")}));
  fs::remove_all(box.folder / ".package-retired");
  REQUIRE(box.replaces_a_dead_supervisor());
  CHECK(eventually([&] {
    const auto now = os::process_link(box.daemon_pid(), "exe").value_or("");
    return now != old && now.native().starts_with(box.paths().run().native());
  }));
}

} // namespace
} // namespace detach::test
