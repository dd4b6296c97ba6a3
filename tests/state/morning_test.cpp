// Reading what the night brought: `reply`, `brief`, `wait --attention`, and what a notice carries.
#include "tests/keeping/power_cut.hpp"
#include "tests/mock_agent/mock_agent.hpp"
#include "tests/support/terminal.hpp"

#include <csignal>

#include <fcntl.h>

namespace detach::test {
namespace {

class NightSandbox : public AgentSandbox {
public:
  /// Leaves the answer untaken.
  void run_until(const std::string& name, const std::string& prompt,
                 const std::string& attention) const {
    ok({"run", name, prompt});
    CHECK(ok({"wait", name, "--attention", "--timeout", "30s"}) == attention + '\n');
  }

  Path folder_of(const std::string& agent) const {
    return paths().sessions(ProviderName{agent}) / ("detach-" + agent + "-job");
  }

  Path transcript(const std::string& agent) const {
    return Json{contents(folder_of(agent) / "meta.json")}["conversation"]["transcript"].text();
  }

  /// "OUTCOME TEXT" for each turn in the brief.
  Words briefed(Words arguments = {}) const {
    arguments.insert(arguments.begin(), {"brief", "--json"});
    const Json brief{ok(arguments)};
    Words told;
    for (const auto session : brief["sessions"].items())
      for (const auto turn : session["turns"].items())
        told.push_back(fmt::format("{} {}{}", turn["outcome"].text(), turn["reply"].text(),
                                   turn["error"].text()));
    return told;
  }
};

TEST_CASE("reply reads a live, a parked and an ended session, at last from its checkpoint alone") {
  for (const auto& agent : both_agents) {
    INFO(agent);
    const NightSandbox box;
    box.start_agent(agent, "job");
    CHECK(box.refused({"reply", "job"}) == Containing{"has given no reply"});
    box.ok({"ask", "job", "one"});
    box.run_until("job", "two @pad=1200", "answer");
    CHECK(box.ok({"reply", "job"}) == "ACK two @pad=1200\n");
    CHECK(box.record("job")["attention"].is_null());
    CHECK_FALSE(box.record("job")["answer_ready"].is_true());

    // Parking wants a checkpoint from after the turn was seen to begin.
    box.ok({"run", "job", "three @until=go"});
    REQUIRE(eventually([&] {
      const auto record = box.record("job");
      return record.text("state") == "working" && record.text("state_source") == "osc7501";
    }));
    write_file(box.project / "go", "");
    box.ok({"wait", "job", "--attention", "--timeout", "30s"});
    box.ok({"park", "job"});
    CHECK(box.ok({"list"}) == Containing{"parked, answer ready"});
    CHECK(box.ok({"reply", "job"}) == "ACK three @until=go\n");
    CHECK(box.record("job")["attention"].is_null());
    CHECK(box.record("job").text("effective_status") == "parked");

    box.ok({"stop", "job"});
    const auto all = box.ok({"reply", "job", "-n", "9"});
    CHECK(all.starts_with("> one\n\nACK one\n\n> two"));
    const auto transcript = box.transcript(agent);
    std::filesystem::resize_file(transcript, 4096);
    CHECK(box.ok({"reply", "job", "-n", "9"}) == all);
    must(os::remove_tree(transcript));
    box.ok({"daemon", "stop"});
    CHECK(box.ok({"reply", "job", "-n", "9"}) == all);
    CHECK_FALSE(os::exists(transcript));
    must(os::remove_tree(box.folder_of(agent) / "checkpoint"));
    CHECK(box.refused({"reply", "job"}) == Containing{"its transcript is gone"});
  }
}

TEST_CASE("reply says when it is not the last turn's, and refuses what it cannot do") {
  const NightSandbox box;
  box.start_agent("claude", "job");
  box.ok({"ask", "job", "one"});
  box.run_until("job", "@error", "error");
  CHECK(box.detach({"wait", "job", "--attention", "answer,limited", "--timeout", "1"}).status == 2);
  const auto outcome = box.detach({"reply", "job"});
  CHECK(outcome.out == "ACK one\n");
  CHECK(outcome.err == Containing{"its last turn failed: API Error: 400"});
  CHECK(Json{box.ok({"reply", "job", "--json"})}.text("last_turn") == "failed");
  CHECK(box.refused({"reply", "job", "-n", "0"}) == Containing{"from 1 to 1000"});
  CHECK(box.refused({"wait", "job", "--attention", "idle"}) == Containing{"not a kind"});
  CHECK(box.refused({"wait", "job", "--state", "idle", "x"}) == Containing{"one word too many"});
  box.ok({"spawn", "plain", "--", "true"});
  CHECK(box.refused({"reply", "plain"}) == Containing{"detach logs"});
  CHECK(box.refused({"wait", "plain", "--attention", "--timeout", "30s"}) == Containing{"ended"});
}

TEST_CASE("brief has every turn of the night after a power cut, and takes no answer") {
  const NightSandbox box;
  box.start_agent("codex", "job");
  Words expected;
  for (int number = 0; number < 10; ++number)
    expected.push_back("answered " +
                       std::string{trim(box.ok({"ask", "job", fmt::format("step {}", number)}))});
  box.run_until("job", "last", "answer");
  expected.emplace_back("answered ACK last");
  const auto file = box.folder_of("codex") / "turns.jsonl";
  REQUIRE(eventually([&] { return contents(file).contains("ACK last"); }));
  REQUIRE(box.reaches("job", "checkpoint_fresh", "true"));
  CHECK(box.briefed() == expected);
  CHECK(box.record("job").text("attention") == "answer");
  CHECK(box.briefed({"--since", "0s"}) == Words{"answered ACK last"});

  cut_power();
  CHECK(box.briefed() == expected);
  const auto stored = contents(file);
  box.ok({"restore"});
  box.await_state("job", "idle");
  CHECK(box.briefed() == expected);
  CHECK(box.ok({"reply", "job", "-n", "11"}).starts_with("> step 0\n"));
  CHECK(contents(file) == stored);

  box.ok({"stop", "job"});
  box.ok({"delete", "--force", "job"});
  CHECK_FALSE(os::exists(file));
  CHECK(box.ok({"brief"}) == Containing{"nothing to tell"});
}

TEST_CASE("brief leaves out the turns before its user last typed, unless --since asks for them") {
  const NightSandbox box;
  box.start_agent("claude", "job");
  box.ok({"ask", "job", "by day"});
  Terminal terminal{box, {"detach", "attach", "job"}};
  REQUIRE(terminal.shows("ACK by day"));
  terminal.type("by night\r");
  REQUIRE(eventually([&] { return box.briefed() == Words{"answered ACK by night"}; }));
  box.ok({"stop", "job"});
  box.ok({"daemon", "stop"});
  CHECK(box.briefed() == Words{"answered ACK by night"});
  CHECK(box.briefed({"--since", "1h"}).size() == 2);
}

TEST_CASE("no escape sequence in a reply reaches the terminal") {
  const NightSandbox box;
  box.start_agent("claude", "job");
  box.ok({"run", "job", "@stale"});
  REQUIRE(eventually([&] { return contents(box.transcript("claude")).contains("@stale"); }));
  const auto transcript = must(os::open_file(box.transcript("claude"), O_WRONLY | O_APPEND));
  REQUIRE(os::write_all(
      transcript.get(),
      fmt::format(R"({{"type":"assistant","timestamp":"{}","message":{{"id":"m","stop_reason":)"
                  R"("end_turn","content":"a\u001b]52;c;eA==\u0007\r\nb\u009b2Jc"}}}})"
                  "\n",
                  format_time(now() + 1s))));
  REQUIRE(eventually([&] { return box.ok({"brief"}).contains("2Jc"); }));
  for (const auto& command : {Words{"brief"}, Words{"brief", "--json"}, Words{"reply", "job"},
                              Words{"reply", "job", "--json"}}) {
    const auto out = box.ok(command);
    CHECK(out == Containing{"2Jc"});
    CHECK(printable_lines(out) == out);
  }
  CHECK(Json{box.ok({"reply", "job", "--json"})}["replies"].items().at(0)["reply"].text() ==
        "a\x1b]52;c;eA==\a\r\nb\xC2\x9B"
        "2Jc");
}

TEST_CASE("a queue gives one notice at its end, and the brief has each of its turns") {
  const NightSandbox box;
  box.configure("notify-command = 'jq -r \"[.event, .attention, .detail] | @tsv\" >>notices'");
  box.start_agent("codex", "job");
  box.ok({"queue", "job", "--pause"});
  for (const auto* prompt : {"one", "two", "three"})
    box.ok({"queue", "job", prompt});
  box.ok({"queue", "job", "--resume"});
  REQUIRE(eventually([&] { return contents(box.home / "notices").contains("three"); }));
  CHECK(contents(box.home / "notices") == "answer_ready\tanswer\tACK three\n");
  CHECK(box.briefed() == Words{"answered ACK one", "answered ACK two", "answered ACK three"});
}

TEST_CASE("the end of a turn that a queued prompt waits behind gives no notice") {
  const NightSandbox box;
  box.configure("notify-command = 'jq -r .detail >>notices'");
  box.start_agent("codex", "job");
  const auto gate = box.root / "gate";
  box.ok({"run", "job", "@until=" + gate.native()});
  REQUIRE(box.reaches("job", "agent_turn_state", "working"));
  box.ok({"queue", "job", "next"});
  write_file(gate, "");
  REQUIRE(eventually([&] { return contents(box.home / "notices").contains("next"); }));
  CHECK(contents(box.home / "notices") == "ACK next\n");
}

TEST_CASE("a usage limit is an event, one notice, and a time in the list and the brief") {
  for (const auto& agent : both_agents) {
    INFO(agent);
    const NightSandbox box;
    box.configure("notify-command = 'cat >>notices'");
    box.start_agent(agent, "job");
    const auto events = box.start({"events"});
    int renames = 0;
    REQUIRE(eventually([&] {
      box.ok({"rename", "job", std::to_string(++renames)});
      return !events.out().empty();
    }));
    box.ok({"rename", "job", ""});
    box.run_until("job", "@limit=7200", "limited");
    CHECK(events.prints(R"("event":"limited")"));
    REQUIRE(eventually([&] { return contents(box.home / "notices").ends_with('\n'); }));
    const Json notice{contents(box.home / "notices")};
    CHECK(notice.text("summary").starts_with("job is limited until "));
    CHECK(notice.text("attention") == "limited");
    CHECK(box.ok({"list"}) == Containing{"limited until "});
    CHECK(box.ok({"brief"}) == Containing{"Resets in "});
  }
}

TEST_CASE("a turn that a power cut ended is in the brief with its prompt") {
  const NightSandbox box;
  box.start_agent("claude", "job");
  take_turn(box, "job", "one");
  box.ok({"run", "job", "long @until=never"});
  REQUIRE(eventually(
      [&] { return contents(box.folder_of("claude") / "turns.jsonl").contains("@until=never"); }));
  cut_power();
  box.ok({"restore"});
  box.ok({"wait", "job", "--attention", "cut_off", "--timeout", "30s"});
  const auto page = box.ok({"brief"});
  for (const auto* part : {"job: cut off", "not finished\n    > long", "$ detach continue job"})
    CHECK(page == Containing{part});
}

TEST_CASE("a notice has the reply although the supervisor stood still while the turn ended") {
  const NightSandbox box;
  box.ok({"config", "notify-command", R"(cat >> "$HOME/notices")"});
  box.start_agent("claude", "job");
  box.ok({"run", "job", "late @until=go"});
  REQUIRE(eventually([&] { return box.prompts().size() == 1; }));
  const int supervisor = box.daemon_pid();
  send_signal(supervisor, SIGSTOP);
  write_file(box.project / "go", "");
  const auto past_waiting = after(2500ms);
  REQUIRE(eventually([&] { return is_due(past_waiting); }));
  send_signal(supervisor, SIGCONT);
  CHECK(eventually([&] {
    return os::read_file(box.home / "notices").value_or("").contains(R"("detail":"ACK late)");
  }));
}

TEST_CASE("the manual's notify-command posts the question, the reply's first line or the error") {
  const NightSandbox box;
  const Job server{box.command({"python3", "-uc", R"(
import http.server
class Topic(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        print(self.path, self.rfile.read(int(self.headers["Content-Length"])).decode() + "END")
        self.send_response(200)
        self.end_headers()
server = http.server.HTTPServer(("127.0.0.1", 0), Topic)
print(server.server_port)
server.serve_forever())"}),
                   ""};
  REQUIRE(server.prints("\n"));
  const auto manual = contents(Path{DETACH_SOURCE_DIR} / "docs" / "morning.md");
  auto line = manual.substr(manual.find("\ndetach config notify-command ") + 1);
  line.erase(line.find('\n'));
  constexpr std::string_view service = "https://ntfy.sh";
  REQUIRE(occurrences(line, "://") == 1);
  line.replace(line.find(service), service.size(),
               fmt::format("http://127.0.0.1:{}", trim(server.out())));
  REQUIRE(box.run({"sh", "-c", line}).status == 0);

  box.start_agent("claude", "job");
  box.run_until("job", "$(touch x) @lines=3", "answer");
  CHECK(server.prints("/YOUR-TOPIC job has an answer\nACK $(touch x) @lines=3\nEND"));
  box.run_until("job", "@error", "error");
  CHECK(server.prints("job stopped at an error\nAPI Error: 400 mock failure\nEND"));
  box.run_until("job", "@permission", "question");
  CHECK(server.prints("job needs you (permission)\n"));
  CHECK(server.prints("touch file"));
  CHECK(eventually([&] { return occurrences(server.out(), "END") >= 3; }));
  CHECK_MESSAGE(occurrences(server.out(), "END") == 3, server.out());
  CHECK_FALSE(os::exists(box.home / "x"));
}

} // namespace
} // namespace detach::test
