// Logins that need a person, users' own ssh configs, and far shells that are not POSIX.
#include "cli/remote/login.hpp"
#include "tests/remote/two_machines.hpp"
#include "tests/support/terminal.hpp"

#include <pwd.h>

namespace detach::test {
namespace {

std::string until_exists(const Path& gate) {
  return fmt::format("until [ -e {} ]; do sleep 0.05; done\n", gate.native());
}

/// Has detach use an ssh that notes the ConnectTimeout in force for each login. Gives that file.
Path note_timeouts(TwoMachines& net) {
  auto log = net.here.root / "timeouts";
  const auto ssh = net.here.install(
      "noting-ssh",
      fmt::format(
          "#!/bin/sh\ncase $* in *ControlMaster*) {0} -G \"$@\" | grep ^connecttimeout >{1}; esac\n"
          "exec {0} \"$@\"\n",
          *net.here.environment.get("DETACH_SSH"), log.native()));
  net.here.environment.set("DETACH_SSH", ssh.native());
  return log;
}

TEST_CASE("a proxy's login link is shown, and no timeout runs while it waits") {
  TwoMachines net;
  const auto gate = net.here.root / "gate";
  const auto proxy = net.here.install(
      "proxy", "#!/bin/bash\nprintf 'Open https://login.example/1 ' >&2\n" + until_exists(gate) +
                   "exec 3<>/dev/tcp/127.0.0.1/$1\ncat <&3 & exec cat >&3\n");
  net.configure_client(fmt::format("ProxyCommand {} %p\n", proxy.native()));
  const auto timeouts = note_timeouts(net);
  Terminal terminal{net.here, {"detach", "--host", "box", "list"}};
  REQUIRE(terminal.shows("Open https://login.example/1"));
  CHECK(contents(timeouts) == "connecttimeout none\n");
  write_file(gate, "");
  CHECK(terminal.wait() == 0);
  CHECK(terminal.screen().starts_with("Open https://login.example/1 No sessions"));
}

TEST_CASE("a server's banner is shown, and it may hold the login until its link is opened") {
  TwoMachines net;
  const auto gate = net.far.root / "gate";
  write_file(net.far.root / "banner", "Open https://login.example/2\n");
  write_file(net.far.root / "keys", until_exists(gate) + "cat " + net.key().native() + ".pub\n");
  net.configure_server(fmt::format("Banner {0}/banner\nAuthorizedKeysFile none\n"
                                   "AuthorizedKeysCommand /bin/sh {0}/keys\n"
                                   "AuthorizedKeysCommandUser {1}\n",
                                   net.far.root.native(), getpwuid(geteuid())->pw_name));
  Terminal terminal{net.here, {"detach", "--host", "box", "list"}};
  REQUIRE(terminal.shows("Open https://login.example/2"));
  REQUIRE(terminal.shows("five minutes to wait\nOpen https://login.example/2"));
  write_file(gate, "");
  CHECK(terminal.wait() == 0);
  CHECK(terminal.screen() == Containing{"No sessions"});
}

TEST_CASE("the user's ConnectTimeout holds, and their options for other uses break nothing") {
  TwoMachines net{false};
  const auto timeouts = note_timeouts(net);
  net.here.refused({"--host", "closed", "list"});
  CHECK(contents(timeouts) == "connecttimeout 10\n");

  net.configure_client(
      "ConnectTimeout 60\nStdinNull yes\nSessionType none\nForkAfterAuthentication yes\n");
  CHECK(net.here.ok({"--host", "box", "list"}) == Containing{"No sessions"});
  CHECK(contents(timeouts) == "connecttimeout 60\n");
}

TEST_CASE("a relayed command on a warm link starts one ssh, and still minds the user's config") {
  TwoMachines net{false};
  net.configure_client("StdinNull yes\nSetEnv TOKEN=sesame\n");
  const auto calls = net.here.root / "calls";
  const auto ssh = net.here.install(
      "counting-ssh", fmt::format("#!/bin/sh\necho ssh >>{}\nexec {} \"$@\"\n", calls.native(),
                                  *net.here.environment.get("DETACH_SSH")));
  net.here.environment.set("DETACH_SSH", ssh.native());
  net.here.ok({"--host", "box", "list"});
  write_file(calls, "");
  CHECK(net.here.ok({"--host", "box", "list"}) == Containing{"No sessions"});
  CHECK(contents(calls) == "ssh\n");
  CHECK(net.here.run({"grep", "-r", "sesame", net.here.home / ".local/state"}).status == 1);
}

TEST_CASE("a command that runs there with a terminal works under tcsh") {
  TwoMachines net;
  net.configure_server("ForceCommand SHELL=/usr/bin/tcsh exec tcsh -c \"$SSH_ORIGINAL_COMMAND\"\n");
  const Terminal terminal{net.here, {"detach", "--host", "box", "import", "/no/it's!here"}};
  CHECK(terminal.shows("/no/it's!here"));
  CHECK(net.far.daemon_pid() != 0);
}

TEST_CASE("each kind of shell passes a command's words on unchanged") {
  Sandbox box;
  const std::string word = "-it's \"$HOME\" !1 `id` \\\\ \\' 100%\n\tñ";
  const auto command = cli::remote::for_login_shell("printf %s " + shell_quote(word));
  for (const std::string shell : {"sh", "bash", "zsh", "fish", "tcsh"}) {
    INFO(shell);
    box.environment.set("SHELL", box.command({shell}).arguments.front());
    CHECK(box.run({shell, "-c", command}).out == word);
  }
}

} // namespace
} // namespace detach::test
