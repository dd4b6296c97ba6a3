// Commands, hosts and `move` through a real sshd.
#include "cli/remote/streams.hpp"
#include "core/platform/socket.hpp"
#include "tests/remote/two_machines.hpp"
#include "tests/support/terminal.hpp"

#include <algorithm>
#include <set>

#include <poll.h>

namespace detach::test {
namespace {

Words on_box(Words words) {
  words.insert(words.begin(), {"--host", "box"});
  return words;
}

std::set<Path> sockets_of(int pid) {
  std::set<Path> sockets;
  std::error_code ignored;
  for (const auto& entry : os::list_folder(fmt::format("/proc/{}/fd", pid)))
    if (auto target = read_symlink(entry, ignored); target.native().starts_with("socket:"))
      sockets.insert(std::move(target));
  return sockets;
}

/// Whether the server forwards sockets, in a subcase for each answer.
bool either_server() {
  bool forwards = true;
  SUBCASE("with forwarding") {}
  SUBCASE("without forwarding") {
    forwards = false;
  }
  return forwards;
}

TEST_CASE("commands give the same output and status over one login") {
  const bool forwards = either_server();
  TwoMachines net{forwards};
  net.here.environment.set("SECRET", "local");
  must(os::make_folders(net.far.home / "it's $here"));
  net.here.ok(on_box({"spawn", "job", "--cwd", "~/it's $here", "--env", "GIVEN=1", "--", "sh", "-c",
                      R"(echo "$PWD|$LOGIN|$GIVEN|$SECRET|"; exec cat)"}));
  CHECK(net.here.ok(on_box({"wait", "job", "--match", "|"})) ==
        (net.far.home / "it's $here|yes|1||\n").native());
  for (const Words& words : {Words{"read", "job"},
                             {"logs", "--ansi", "job"},
                             {"status", "nobody"},
                             {"wait", "job", "--match", "never", "--timeout", "50"},
                             {"config", "history-lines"},
                             {"daemon", "status"},
                             {"daemon", "a'; $(b) \\"}}) {
    CAPTURE(words.front());
    const auto remote = net.here.detach(on_box(words));
    const auto local = net.far.detach(words);
    CHECK(remote.status == local.status);
    CHECK(remote.out == local.out);
    CHECK(remote.err == local.err);
  }
  CHECK(net.here.refused(on_box({"spawn", "x", "--cwd", "gone"})) == Containing{"no folder"});
  CHECK(net.here.detach(on_box({"socket"})).status == (forwards ? 0 : 1));

  net.far.ok({"daemon", "stop"});
  net.here.ok(on_box({"run", "job", "once"}));
  CHECK(net.here.ok(on_box({"stop", "--all"})) == "Stopped detach-shell-job\n");
  CHECK(net.logins() == 1);
  CHECK(net.here.daemon_pid() == 0);
}

TEST_CASE("each of several names has its own machine, and a filter works on the far one") {
  const TwoMachines net;
  net.here.ok({"hosts", "add", "box"});
  for (const auto* name : {"one", "two"})
    for (const auto* box : {&net.here, &net.far})
      box->ok({"spawn", name, "--", "cat"});
  CHECK(net.here.ok({"stop", "box:one", "two"}) ==
        "Stopped detach-shell-one on box\nStopped detach-shell-two\n");
  CHECK(net.here.record("one").text("effective_status") == "running");
  CHECK(net.far.record("two").text("effective_status") == "running");
  CHECK(net.here.ok(on_box({"rm", "-f", "--project", net.far.project})) ==
        Containing{"Deleted detach-shell-one\n"});
  CHECK(Json::lines(net.far.ok({"list", "--json"})).size() == 1);
}

TEST_CASE("a worktree is approved, made and set up on the far machine") {
  TwoMachines net;
  write_file(net.far.project / ".detach.toml", "setup = 'touch ready'");
  REQUIRE(net.far
              .run({"sh", "-ec",
                    "git -c user.name=t -c user.email=t@example.invalid commit -q --allow-empty "
                    "-m first; git branch release"})
              .status == 0);
  const auto start =
      on_box({"codex", "-d", "--cwd", "project", "--worktree", "fix", "--base", "release"});
  CHECK(net.here.detach(start).status == 4);
  CHECK(net.here.ok(on_box({"approve", "--cwd", "project", "--force"})) ==
        Containing{"touch ready"});
  net.here.ok(start);
  CHECK(eventually([&] { return os::exists(net.far.home / "project-fix/ready"); }));
  CHECK(net.far.record("fix").text("base") == "release");
}

TEST_CASE("a queue on another machine is worked through there, without this one") {
  TwoMachines net;
  net.here.ok(on_box({"codex", "-d", "-n", "job", "--cwd", "project"}));
  net.here.ok(on_box({"queue", "job", "--pause"}));
  net.here.ok(on_box({"queue", "job", "-"}), "it's $one");
  CHECK(net.here.ok(on_box({"queue", "job"})) == net.far.ok({"queue", "job"}));
  CHECK(net.here.refused({"move", "--host", "box", "job", "local"}) == Containing{"queued"});
  net.here.ok(on_box({"queue", "job", "--resume"}));
  CHECK(net.far.reaches("job", "attention", "answer"));
  CHECK(net.far.ok({"read", "job"}) == Containing{"ACK it's $one"});
}

TEST_CASE("a question on another machine is read and answered from this one") {
  TwoMachines net;
  net.far.start_agent("claude", "job");
  CHECK(net.here.detach(on_box({"ask", "job", "@question"})).status == 4);
  const Json question{net.here.ok(on_box({"answer", "job", "--json"}))};
  net.here.ok(on_box({"answer", "job", "Blue", "--question", question.text("id")}));
  CHECK(net.far.logged("chose").at(0).text("label") == "Blue");
}

TEST_CASE("a socket that was forwarded by hand gets no local variables") {
  TwoMachines net;
  const std::string socket{trim(net.here.ok(on_box({"socket"})))};
  net.here.environment.set("SECRET", "local");
  net.here.ok({"--socket", socket, "--cwd", net.far.project, "spawn", "job", "--", "sh", "-c",
               R"(echo "$PWD|$SECRET|"; exec cat)"});
  CHECK(net.here.ok({"--socket", socket, "wait", "job", "--match", "|"}) ==
        net.far.project.native() + "||\n");
}

TEST_CASE("ssh can ask on the terminal, and a command run there can use it too") {
  TwoMachines net;
  REQUIRE(net.here.run({"ssh-keygen", "-p", "-a1", "-N", "sesame", "-f", net.key()}).status == 0);
  Terminal terminal{net.here, {"detach", "--host", "box", "list"}};
  REQUIRE(terminal.shows("Enter passphrase"));
  terminal.type("sesame\r");
  CHECK(terminal.wait() == 0);
  CHECK(terminal.screen() == Containing{"No sessions"});
  net.here.ok({"hosts", "add", "box"});
  CHECK(net.here.ok({"codex", "-d", "-n", "box:fix", "--cwd", "project"}) ==
        fmt::format("Started detach-codex-fix in {}\n", net.far.project.native()));

  Terminal there{net.here, {"detach", "--host", "box", "daemon", "status"}};
  // An sshd that is not root's can make no terminal where it cannot give that to the tty group.
  if (there.wait() != 0 && geteuid() != 0)
    CHECK(net.server_log() == Containing{"chown(/dev/pts/"});
  else
    CHECK(there.screen() == Containing{fmt::format("pid {}", net.far.daemon_pid())});
}

TEST_CASE("a caller that leaves through ssh leaves no prompt and no watch behind") {
  TwoMachines net;
  net.far.start_agent("claude", "review");
  const auto path = std::string{trim(net.here.ok(on_box({"socket"})))};
  const auto is_cleared = [&](int pid, std::string_view request) {
    const auto before = sockets_of(pid);
    const auto is_as_before = [&] { return std::ranges::includes(before, sockets_of(pid)); };
    Channel channel{must(os::connect_to(path))};
    channel.queue_line(json::dump(protocol::Hello{}));
    channel.queue_line(request);
    must(channel.flush());
    REQUIRE(eventually([&] { return channel.receive() && !channel.unread().empty(); }));
    REQUIRE(eventually([&] { return !is_as_before(); }));
    channel = {};
    return eventually(is_as_before);
  };
  CHECK(is_cleared(net.far.holder_pid("review"), R"({"op":"watch","name":"review"})"));

  const auto gate = net.far.root / "gate";
  net.far.ok({"run", "review", "first @until=" + gate.native()});
  net.far.await_state("review", "working");
  CHECK(is_cleared(net.far.daemon_pid(),
                   R"({"op":"ask","name":"review","prompt":"x","ticket":"t"})"));
  write_file(gate, "");
  net.far.ok({"ask", "review", "last"});
  CHECK(net.far.prompts().size() == 2);
}

TEST_CASE("errors name their cause, and a host is never an option or a command") {
  TwoMachines net;
  const auto list_on = [&](const std::string& host) {
    return net.here.refused({"--host", host, "list"});
  };
  CHECK(list_on("closed") == Containing{"closed is unreachable"});
  CHECK(list_on("locked") == Containing{"login refused"});
  for (const auto* host : {"-V", "a b", "a;b", "$(a)", "u@-V", "a\nb", "%h", ""}) {
    CHECK(list_on(host) == Containing{"is not a host"});
    CHECK(net.here.refused({"hosts", "add", "--", host}) == Containing{"is not a host"});
  }
  must(os::remove_tree(net.far_program()));
  CHECK(list_on("box") == Containing{"not installed on box"});
  const auto impostor =
      net.far.install("old", "#!/bin/sh\nprintf 'what?\\033[2J\\n' >&2\nexit 1\n");
  must(os::replace_link(net.far_program(), impostor));
  CHECK(list_on("box") == Containing{"incompatible version (what?\uFFFD[2J)"});
  net.here.environment.set("DETACH_SSH", "/no/ssh");
  CHECK(list_on("box") == Containing{"cannot run ssh"});
}

TEST_CASE("all hosts are listed, and one that is silent holds up no other") {
  TwoMachines net;
  net.far.ok({"spawn", "job", "--", "cat"});
  net.here.ok({"spawn", "a:b", "--", "cat"});
  for (const auto* host : {"silent", "box", "closed"})
    net.here.ok({"hosts", "add", host});
  CHECK(net.here.ok({"hosts", "list"}) == "silent\nbox\nclosed\n");
  net.here.ok({"run", "box:job", "there"});
  net.far.ok({"wait", "job", "--match", "there"});
  net.here.ok({"run", "a:b", "here"});

  auto list = net.here.start({"list", "--all-hosts"});
  REQUIRE(list.prints("box:job"));
  CHECK_FALSE(list.out().contains("silent"));
  const auto listed = list.wait();
  CHECK(listed.status == 0);
  for (const auto* part : {"a:b", "closed is unreachable", "silent is unreachable"})
    CHECK(listed.out == Containing{part});

  net.here.ok({"hosts", "remove", "silent"});
  std::set<std::string> hosts;
  for (const auto& record : Json::lines(net.here.ok({"list", "--all-hosts", "--json"})))
    hosts.insert(record.text("host"));
  CHECK(hosts == std::set<std::string>{"box", "local"});
}

TEST_CASE("brief puts all hosts on one page, and reply reads another's") {
  TwoMachines net;
  for (const auto* host : {"box", "closed"})
    net.here.ok({"hosts", "add", host});
  net.here.ok({"spawn", "build", "--", "true"});
  net.here.await_state("build", "done");
  net.far.start_agent("claude", "job");
  net.far.ok({"ask", "job", "one"});
  net.far.ok({"run", "job", "@permission"});
  CHECK(net.here.ok({"wait", "box:job", "--attention", "--timeout", "30s"}) == "question\n");
  const auto page = net.here.ok({"brief", "--all-hosts"});
  for (const auto* part : {"! closed", "box:job: blocked", "ACK one", "build: completed"})
    CHECK(page == Containing{part});
  CHECK(page.find("box:job") < page.find("build"));
  const Json brief{net.here.ok({"brief", "--all-hosts", "--json"})};
  CHECK(brief["sessions"].items().at(0)["record"]["host"].text() == "box");
  CHECK(brief["unreachable"].items().at(0)["host"].text() == "closed");
  CHECK_FALSE(net.here.ok({"--host", "box", "brief"}).contains("build"));
  CHECK(net.here.ok({"reply", "box:job"}) == "ACK one\n");
}

TEST_CASE("the dashboard shows, previews and attaches to another host's session") {
  TwoMachines net;
  net.far.ok({"spawn", "job", "--", "sh", "-c", "echo far screen; exec cat"});
  for (const auto* host : {"silent", "box", "closed", "locked"})
    net.here.ok({"hosts", "add", host});
  Terminal terminal{net.here, {"detach", "ui"}, {.size = {120, 36}}};
  REQUIRE(terminal.shows("box:job"));
  CHECK(terminal.shows("far screen"));
  CHECK(terminal.shows("closed, locked"));
  CHECK(terminal.shows("login refused for locked"));
  terminal.type("\r");
  REQUIRE(net.far.reaches("job", "clients", "1"));
  // A client is counted before it has taken its terminal, and until then the key is a SIGQUIT.
  REQUIRE(eventually([&] { return !terminal.has_original_settings(); }));
  terminal.type(detach_key);
  CHECK(terminal.shows("detached from"));
}

TEST_CASE("move carries an agent's flags, and the mode that it last had") {
  TwoMachines net;
  net.here.start_agent("claude", "review",
                       {"--", "--permission-mode", "acceptEdits", "--disallowedTools=Bash"});
  net.here.ok({"ask", "review", "first"});
  net.here.ok({"keys", "review", "shift+tab"});
  REQUIRE(net.here.reaches("review", "permission_mode", "plan"));
  net.here.ok({"move", "review", "box"});
  CHECK(join(strings_in(net.far.launch()["argv"]), " ") ==
        Containing{"--permission-mode plan --disallowedTools=Bash"});
}

TEST_CASE("move stops a conversation only once it runs on the other machine") {
  TwoMachines net;
  net.here.start_agent("claude", "review");
  net.here.ok({"ask", "review", "first"});
  const auto conversation = net.here.conversation("review");
  CHECK(net.here.refused({"move", "review", "box", "--project", "gone"}) ==
        Containing{"does not exist on box"});

  const auto profile = contents(net.far.home / ".profile");
  write_file(net.far.home / ".profile", profile + "export MOCK_AGENT_CRASH=broken\n");
  CHECK(net.here.refused({"move", "review", "box"}) == Containing{"stays where it was"});
  CHECK(net.far.ok({"list", "--json"}).empty());
  write_file(net.far.home / ".profile", profile);

  const auto gate = net.here.root / "gate";
  auto turn = net.here.start({"ask", "review", "second @until=" + gate.native()});
  net.here.await_state("review", "working");
  CHECK(net.here.refused({"move", "review", "box"}) == Containing{"only an idle agent"});
  write_file(gate, "");
  REQUIRE(turn.wait().status == 0);

  write_file(net.here.project / "new", "");
  const auto moved = net.here.detach({"move", "review", "box"});
  REQUIRE_MESSAGE(moved.status == 0, moved.err);
  CHECK(moved.err == Containing{"differ in what is not committed"});
  CHECK(net.here.record("review").text("effective_status") == "stopped");
  CHECK(net.far.conversation("review") == conversation);
  CHECK(net.far.record("review").text("project_dir") == net.far.project.native());
  CHECK(net.far.logged("launch").back()["earlier_prompts"].dump() == Containing{"second"});
  CHECK(os::list_folder(net.far.paths().scratch()).empty());

  CHECK(net.here.refused({"move", "review", "box"}) == Containing{"already runs on box"});
  net.here.ok(on_box({"ask", "review", "third"}));
  net.here.ok(on_box({"move", "review", "local"}));
  CHECK(net.here.logged("launch").back()["earlier_prompts"].dump() == Containing{"third"});
  CHECK(net.far.record("review").text("effective_status") == "stopped");
}

TEST_CASE("a hosts file may have comments, CRLF and a byte order mark") {
  const Sandbox box;
  const auto file = box.paths().config_root / "hosts";
  write_file(file, "\xEF\xBB\xBF"
                   "one\r\n\r\n# mine\r\n  me@two # big\r\none");
  CHECK(box.ok({"hosts"}) == "one\nme@two\n");
  box.ok({"hosts", "remove", "one"});
  CHECK(contents(file) == "\r\n# mine\r\n  me@two # big\r\n");
}

TEST_CASE("far text keeps its styles and loses all other controls") {
  using cli::remote::harmless;
  const std::string styled = "\x1b[1;38:5:2ma\x1b]8;;http://x\x1b\\b\n";
  CHECK(harmless(styled, true) == styled);
  for (const auto* text : {"\x1b]52;c;eA==\a", "\x1b[6n", "\x1b]8;;\a\x1b\\", "\x1b", "\x1b[1"})
    CHECK_FALSE(harmless(text, true).contains('\x1b'));
  CHECK_FALSE(harmless(styled, false).contains('\x1b'));
}

TEST_CASE("a far supervisor's replies cannot drive the terminal") {
  const Sandbox box;
  const auto path = box.root / "far.sock";
  const auto listener = must(os::listen_at(path));
  const std::string text = R"("mark\u001b]52;c;eA==\u0007\u009b6n")";
  const auto body =
      fmt::format(R"({{"text":{0},"record":{{"session_name":{0},"name":{0}}}}})", text);
  const auto reply = fmt::format(R"({0}{2}{{"item":{1}}}{2}{{"ok":{1}}}{2})",
                                 json::dump(protocol::Hello{}), body, '\n');
  for (const Words& words : {Words{"read", "--ansi", "s"},
                             {"logs", "s"},
                             {"wait", "s", "--match", "m"},
                             {"stop", "s"},
                             {"status", "s"},
                             {"list", "--all"}}) {
    auto arguments = words;
    arguments.insert(arguments.end(), {"--socket", path});
    auto job = box.start(arguments);
    REQUIRE(os::wait_for(listener.get(), POLLIN, after(patience)));
    const auto connection = must(os::accept_own_user(listener.get()));
    must(os::write_all(connection.get(), reply));
    CHECK(job.wait().out == Containing{"mark\uFFFD]52;c;eA==\uFFFD\uFFFD6n"});
  }
}

TEST_CASE("a log that is sent again is joined to what was printed") {
  cli::remote::LogSeam seam;
  CHECK(seam.unseen("a\n") == "a\n");
  seam.printed("a\nb\nb\n");
  CHECK(seam.unseen("a\nb\nb\nb\nc\n") == "b\nc\n");
  seam.printed("spinner\n");
  CHECK(seam.unseen("a\nb\nb\nanswer\n") == "answer\n");
  CHECK(seam.unseen("spinner\nc\n") == "c\n");
  CHECK(seam.unseen("x\n") == "x\n");
}

TEST_CASE("an attachment outlives a link that is killed or frozen") {
  bool forwards = true;
  bool freezes = false;
  SUBCASE("killed") {}
  SUBCASE("killed, without forwarding") {
    forwards = false;
  }
  SUBCASE("frozen") {
    freezes = true;
  }
  TwoMachines net{forwards};
  net.far.ok({"spawn", "job", "--", "sh", "-c",
              R"(stty -echo; seq -f 'line %g.' 100; while read -r l; do echo "got $l."; done)"});
  Terminal terminal{net.here, {"detach", "--host", "box", "attach", "job"}};
  terminal.type("before\r");
  REQUIRE(terminal.shows("got before."));

  if (freezes) {
    TwoMachines::signal_sshd(SIGSTOP);
    terminal.type("held\r");
  } else {
    net.cut_network();
  }
  REQUIRE(terminal.shows("reconnecting"));
  terminal.type("unsent\r");
  terminal.await_reading();
  net.far.ok({"run", "job", "meanwhile"});
  if (freezes)
    net.accept_new_connections();
  else
    net.restore_network();
  REQUIRE(terminal.shows("got meanwhile."));
  terminal.type("after\r");
  REQUIRE(terminal.shows("got after."));
  CHECK(terminal.screen().starts_with(net.far.ok({"read", "job"})));
  CHECK_FALSE(terminal.history().contains("reconnecting"));
  CHECK(occurrences(terminal.history(), "line 100.") == 1);
  // tmux keeps its history to itself.
  CHECK(occurrences(terminal.history(), "line 1.") == (Sandbox::transport() == "pty" ? 1 : 0));
  const auto log = net.far.ok({"logs", "job"});
  CHECK(occurrences(log, "got before.") == 1);
  CHECK(occurrences(log, "got held.") <= 1);
  CHECK_FALSE(log.contains("unsent"));
  // tmux keeps the client of a frozen connection until sshd gives that up.
  CHECK(net.far.reaches("job", "clients", freezes && Sandbox::transport() == "tmux" ? "2" : "1"));

  net.cut_network();
  REQUIRE(terminal.shows("reconnecting"));
  if (freezes) {
    terminal.type(detach_key);
  } else {
    net.far.ok({"stop", "job"});
    net.restore_network();
  }
  CHECK(terminal.wait() == 0);
  CHECK(terminal.screen() == Containing{freezes ? "detached from" : "was stopped"});
  CHECK(terminal.has_original_settings());
}

TEST_CASE("events, logs, wait and ask carry on, and a prompt is submitted once") {
  const bool forwards = either_server();
  TwoMachines net{forwards};
  net.here.configure("notify-command = 'cat >>notices'");
  net.here.ok({"hosts", "add", "box"});
  net.far.ok({"spawn", "job", "--", "sh", "-c", "stty -echo; echo one; exec cat"});
  net.far.start_agent("claude", "review");
  const auto gate = net.far.root / "gate";
  auto events = net.here.start({"events", "--all-hosts", "--notify"});
  auto wait = net.here.start({"wait", "box:job", "--match", "two", "--timeout", "none"});
  auto logs = net.here.start({"logs", "-f", "box:job"});
  REQUIRE(logs.prints("one\n"));
  REQUIRE(eventually([&] {
    net.far.ok({"rename", "job", std::to_string(now().time_since_epoch().count())});
    return events.out().contains(R"("host":"box")");
  }));
  auto ask = net.here.start({"ask", "box:review", "hello @until=" + gate.native()});
  net.far.await_state("review", "working");

  net.cut_network();
  REQUIRE(events.prints(R"("event":"unreachable")"));
  net.far.ok({"run", "job", "two"});
  net.far.ok({"report", "job", "blocked"});
  // One turn ends while the link is down, and the other outlasts the gap.
  if (forwards) {
    write_file(gate, "");
    net.far.await_state("review", "idle");
  }
  net.restore_network();
  CHECK(wait.wait().out == "two\n");
  CHECK(events.prints(R"("event":"blocked")"));
  CHECK(eventually([&] { return contents(net.here.home / "notices").contains("blocked"); }));
  REQUIRE(logs.prints("two\n"));
  write_file(gate, "");
  CHECK(ask.wait().out == Containing{"ACK hello"});
  CHECK(net.far.prompts().size() == 1);
  net.far.ok({"stop", "job"});
  CHECK(logs.wait().out == "one\ntwo\n");
}

TEST_CASE("a session that ends while the link is down ends those that follow it") {
  TwoMachines net;
  net.far.ok({"spawn", "job", "--", "sh", "-c", "echo one; read -r l; exit 3"});
  auto events = net.here.start(on_box({"events", "job"}));
  auto logs = net.here.start(on_box({"logs", "-f", "job"}));
  REQUIRE(logs.prints("one\n"));
  REQUIRE(eventually([&] {
    net.far.ok({"rename", "job", std::to_string(now().time_since_epoch().count())});
    return !events.out().empty();
  }));
  net.cut_network();
  net.far.ok({"run", "job", "two"});
  REQUIRE(net.far.reaches("job", "effective_status", "failed"));
  net.restore_network();
  CHECK(logs.wait().out == "one\ntwo\n");
  const auto followed = events.wait();
  CHECK(followed.status == 0);
  CHECK(Json::lines(followed.out).back().text("event") == "failed");
}

} // namespace
} // namespace detach::test
