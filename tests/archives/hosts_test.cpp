// hosts install, over a real sshd.
#include "tests/archives/releases.hpp"
#include "tests/remote/two_machines.hpp"

namespace detach::test {
namespace {

namespace fs = std::filesystem;

/// The host has no detach, and tools in its sandbox's bin/ come first there.
class BareHost : public TwoMachines {
public:
  BareHost() {
    fs::remove(far_program());
    configure_server(
        fmt::format("ForceCommand env PATH={}/bin:/usr/bin:/bin sh -c \"$SSH_ORIGINAL_COMMAND\"\n",
                    far.root.native()));
    for (const auto* tool : {"curl", "wget"})
      far.install(tool, "#!/bin/sh\necho 'no network here' >&2; exit 1");
  }

  void become(std::string_view system, std::string_view processor) const {
    far.install("uname", fmt::format("#!/bin/sh\ncase $1 in -s) echo {} ;; *) echo {} ;; esac",
                                     system, processor));
  }
  bool has_no_leftovers() const {
    return os::list_folder(here.root / "tmp").empty() && os::list_folder(far.root / "tmp").empty();
  }

  const Path current = far.home / ".local/lib/detach/current";
};

TEST_CASE(
    "hosts install puts detach on a host that lacks it, and updates it under a live session") {
  const BareHost net;
  CHECK(net.here.refused({"--host", "box", "list"}) ==
        Containing{"run 'detach hosts install box'"});
  CHECK(net.here.refused({"hosts", "install", "box"}) == Containing{"--from URL|FOLDER"});
  CHECK(net.here.ok({"hosts", "install", "box", "--from", release("first")}) ==
        Containing{net.far_program().native()});
  net.here.ok({"--host", "box", "spawn", "job", "--", "cat"});
  const int pid = net.far.program_pid("job");
  const auto first = fs::canonical(net.current);

  const WebServer server{net.here, release("second")};
  const auto with_login = "http://ada:hunter2@" + server.url.substr(7);
  const Json report{net.here.ok({"hosts", "install", "box", "--json", "--from", with_login})};
  CHECK(report.text("host") == "box");
  CHECK(report.text("target") == own_target(net.here));
  CHECK(report.text("source") == server.url);
  CHECK(report.text("path") == net.far_program());
  CHECK(report.text("version") + '-' + report.text("build") ==
        fs::canonical(net.current).filename());
  CHECK(fs::canonical(net.current) != first);
  CHECK(net.has_no_leftovers());
  net.here.ok({"--host", "box", "restart", "--all"});
  CHECK(os::runs_program(net.far.holder_pid("job"), net.current / "bin/detach-holder"));
  CHECK(net.far.program_pid("job") == pid);
}

TEST_CASE("hosts install needs no source after install.sh") {
  const BareHost net;
  const auto program = net.here.home / ".local/bin/detach";
  const auto dist = net.here.root / "dist";
  fs::copy(release("second"), dist);
  succeeded(net.here.run({"sh", dist / "install.sh"}));
  fs::remove(dist / archive_name(own_target(net.here)));

  succeeded(net.here.run({program, "hosts", "install", "box"}));
  CHECK(fs::read_symlink(net.current) ==
        fs::read_symlink(net.here.home / ".local/lib/detach/current"));
  net.become("Darwin", "arm64");
  CHECK(Json{succeeded(net.here.run({program, "hosts", "install", "box", "--json"}))}.text(
            "source") == dist);
  CHECK(contents(net.current / "share/detach/target") == "darwin-arm64\n");
}

TEST_CASE("the npm package has every host's programs") {
  const BareHost net;
  succeeded(net.here.run(
      {"tar", "-xf", release("second") / fmt::format("detach-sessions-{}.tgz", version)}));
  net.become("Darwin", "arm64");
  succeeded(net.here.run({net.here.folder / "package/bin/detach", "hosts", "install", "box"}));
  CHECK(contents(net.current / "share/detach/target") == "darwin-arm64\n");
  CHECK_FALSE(os::exists(net.current / "share/detach/npm"));
}

TEST_CASE("hosts install says why it cannot, and leaves the host as it was") {
  const BareHost net;
  const auto refusal = [&](const std::string& host, const Path& from = release("first")) {
    return net.here.refused({"hosts", "install", "--from", from, "--", host});
  };
  CHECK(refusal("closed") == Containing{"closed is unreachable"});
  CHECK(refusal("a b") == Containing{"is not a host"});
  CHECK(refusal("local") == Containing{"is this machine"});
  CHECK(net.here.refused({"hosts", "add", "box", "--from", "."}) == Containing{"--from goes with"});

  const auto dist = net.here.root / "dist";
  write_file(dist / "SHA256SUMS", contents(release("first") / "SHA256SUMS"));
  write_file(dist / archive_name(own_target(net.here)), "another");
  CHECK(refusal("box", dist) == Containing{"does not match its digest"});
  write_file(net.far_program(), "someone else's");
  CHECK(refusal("box") ==
        Containing{"box: " + net.far_program().native() + " is not from this installation"});
  net.become("Darwin", "x86_64");
  CHECK(refusal("box") == Containing{"lists no archive for darwin-x64"});
  net.become("Linux", "riscv64");
  CHECK(refusal("box") == Containing{"box: there is no archive for riscv64"});
  CHECK(contents(net.far_program()) == "someone else's");
  CHECK_FALSE(os::exists(net.current.parent_path()));
  CHECK(net.has_no_leftovers());

  net.here.ok({"hosts", "add", "box"});
  CHECK(net.here.ok({"__complete", "hosts", "in"}).starts_with("install"));
  CHECK(net.here.ok({"__complete", "hosts", "install", ""}).starts_with("box"));
}

} // namespace
} // namespace detach::test
