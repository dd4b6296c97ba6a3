// `ask`: one prompt, submitted once, and that turn's own reply.
#include "core/protocol/agent_requests.hpp"
#include "core/protocol/client.hpp"
#include "tests/mock_agent/mock_agent.hpp"
#include "tests/support/pause.hpp"

#include <algorithm>

namespace detach::test {
namespace {

std::string reply_to(const std::string& prompt) {
  return fmt::format("ACK {}\n", prompt);
}

TEST_CASE("ask prints the whole reply from the transcript, and takes it") {
  for (const auto& agent : both_agents) {
    CAPTURE(agent);
    const AgentSandbox box;
    box.ok({agent, "-d", "-n", "job"});
    const std::string lines = "first\n\n\tsecond: é 日本 $(touch x) `y`\nthird";
    CHECK(box.ok({"ask", "job", lines}) == reply_to(lines));
    CHECK_FALSE(box.record("job")["answer_ready"].is_true());
    CHECK(box.ok({"ask", "job", "-"}, "one\r\ntwo\r\n") == reply_to("one\ntwo"));
    CHECK(box.ok({"ask", "job", "a\x1b[201~\x03z"}) == reply_to("a\uFFFD[201~\uFFFDz"));
    const std::string large(100'000, 'x');
    CHECK((box.ok({"ask", "job", "-"}, large) == reply_to(large)));

    const Json answer{box.ok({"ask", "job", "@lines=500", "--json"})};
    CHECK(answer.text("outcome") == "answered");
    CHECK(split(answer["reply"].text(), '\n').size() == 501);
    CHECK(answer.text("agent_turn_id") == box.record("job").text("agent_turn_id"));
    CHECK(answer.text("agent_session_id") == box.launch().text("id"));
  }
}

TEST_CASE("ask exits 4 with the question, 1 on an API error, and types into no dialog") {
  for (const auto& agent : both_agents) {
    CAPTURE(agent);
    const AgentSandbox box;
    box.start_agent(agent, "job");
    CHECK(box.refused({"ask", "job", "@error"}) == Containing{"API Error: 400 mock failure"});
    const auto blocked = box.detach({"ask", "job", "@question"});
    CHECK(blocked.status == 4);
    CHECK(blocked.out == Containing{"Which colour?"});

    const auto second = box.detach({"ask", "job", "yes", "--json"});
    CHECK(second.status == 4);
    CHECK(Json{second.out}["submitted"].boolean() == false);
    CHECK(box.logged("dialog_key").empty());
  }
}

TEST_CASE("ask does not answer the trust dialog") {
  AgentSandbox box;
  box.environment.set("MOCK_AGENT_UNTRUSTED", "1");
  box.ok({"claude", "-d", "-n", "job"});
  const auto blocked = box.detach({"ask", "job", "hello"});
  CHECK(blocked.status == 4);
  CHECK(blocked.err == Containing{"blocked (trust), so the prompt was not submitted"});
  CHECK(box.logged("dialog_key").empty());
  box.ok({"keys", "job", "enter"});
  box.await_state("job", "idle");
  CHECK(box.ok({"ask", "job", "hello"}) == reply_to("hello"));
}

TEST_CASE("ask leaves someone's draft as it is") {
  for (const auto& agent : both_agents) {
    CAPTURE(agent);
    const AgentSandbox box;
    box.start_agent(agent, "job");
    box.ok({"send", "job", "half a thought"});
    box.ok({"wait", "job", "--match", "half a thought", "--timeout", "30s"});
    CHECK(box.refused({"ask", "job", "hello"}) == Containing{"has a draft in its input box"});
    box.ok({"keys", "job", "enter"});
    CHECK(eventually([&] { return box.prompts() == Words{"half a thought"}; }));
  }
}

TEST_CASE("callers queue behind a turn and each other, and each gets its own reply") {
  const AgentSandbox box;
  box.start_agent("codex", "job");
  box.ok({"run", "job", "@until=go"});
  box.await_state("job", "working");
  const auto late = box.detach({"ask", "job", "never", "--timeout", "100"});
  CHECK(late.status == 2);
  CHECK(late.err == Containing{"the prompt was not submitted"});

  const Words prompts{"same", "same", "other", "日本", "語"};
  std::vector<Job> askers;
  for (const auto& prompt : prompts)
    askers.push_back(box.start({"ask", "job", prompt}));
  write_file(box.project / "go", "");
  for (std::size_t index = 0; index < prompts.size(); ++index)
    CHECK(askers[index].wait().out == reply_to(prompts[index]));
  CHECK(box.prompts().size() == prompts.size() + 1);
}

TEST_CASE("an agent that takes a hasty Enter for a line break gets each prompt once") {
  AgentSandbox box;
  box.environment.set("MOCK_AGENT_SLUGGISH", "1");
  box.start_agent("claude", "job");
  Words asked;
  while (asked.size() < 50) {
    asked.push_back(fmt::format("prompt {}", asked.size()));
    REQUIRE(box.ok({"ask", "job", asked.back()}) == reply_to(asked.back()));
  }
  CHECK(box.prompts() == asked);
}

TEST_CASE("ask fails when its turn is interrupted or its agent ends") {
  const AgentSandbox box;
  box.start_agent("claude", "job");
  auto interrupted = box.start({"ask", "job", "@until=never"});
  box.await_state("job", "working");
  box.ok({"keys", "job", "esc"});
  CHECK(interrupted.wait().err == Containing{"the turn was interrupted"});

  auto cut_off = box.start({"ask", "job", "@until=never"});
  box.await_state("job", "working");
  kill_process(box.program_pid("job"));
  const auto outcome = cut_off.wait();
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Containing{"ended before it answered"});
}

TEST_CASE("an ask whose repeat was held up is not submitted again once its ticket is lost") {
  const AgentSandbox box;
  box.start_agent("claude", "job");
  const auto ask = [&](bool again) {
    protocol::Ask request{"one"};
    request.ticket = "the same";
    request.again = again;
    request.waited = 0ms; // As measured before the crashes.
    Client client{box.paths(), box.paths().daemon_socket().native()};
    const auto outcome = client.call({"job"}, request);
    return outcome ? "" : outcome.error().message;
  };
  REQUIRE(ask(false) == "");
  const int holder = box.holder_pid("job");
  box.ok({"daemon", "stop"});
  {
    const Pause crashed{box, "holder-serve"};
    send_signal(holder, SIGSEGV);
    REQUIRE(crashed.is_reached());
  }
  box.await_state("job", "idle");
  CHECK(ask(true) == Containing{"not known"});
  CHECK(box.prompts() == Words{"one"});
}

TEST_CASE("a reply that nobody waited for is ready for the user") {
  const AgentSandbox box;
  box.start_agent("claude", "job");
  auto asker = box.start({"ask", "job", "@until=go"});
  box.await_state("job", "working");
  kill_process(asker.pid());
  // By the end of this round trip, the supervisor has seen the connection close.
  box.record("job");
  write_file(box.project / "go", "");
  CHECK(box.reaches("job", "answer_ready", "true"));
}

TEST_CASE("ask --json says at a timeout whether the prompt was submitted") {
  const AgentSandbox box;
  box.start_agent("claude", "job");
  const auto timed_out = [&](const std::string& prompt, const std::string& time) {
    const auto outcome = box.detach({"ask", "job", prompt, "--json", "--timeout", time});
    CHECK(outcome.status == 2);
    Json answer{outcome.out};
    CHECK(answer.text("outcome") == "timed_out");
    CHECK(answer.text("session_name") == box.record("job").text("session_name"));
    return answer["submitted"].boolean();
  };
  // A loaded machine may not get to the prompt in time, and must then say so.
  REQUIRE(eventually([&] { return timed_out("@until=never", "1s") == true; }));
  box.await_state("job", "working");
  CHECK(timed_out("next", "100") == false);
  CHECK(box.prompts() == Words{"@until=never"});
}

TEST_CASE("a prompt that starts with ! is text, and no shell command") {
  const AgentSandbox box;
  box.start_agent("codex", "job");
  CHECK(box.ok({"ask", "job", "!important"}) == reply_to("!important"));
  CHECK(box.slash("job", "!ls") == box.conversation("job"));
  CHECK(box.prompts() == Words{"!important"});
}

TEST_CASE("ask refuses what it cannot do") {
  const AgentSandbox box;
  box.ok({"spawn", "shell", "--", "cat"});
  CHECK(box.refused({"ask", "shell", "hello"}) == Containing{"neither Claude Code nor Codex"});
  CHECK(box.refused({"ask", "shell", " \n"}) == Containing{"the prompt is empty"});
  CHECK(box.ok({"read", "shell"}) == "");
}

} // namespace
} // namespace detach::test
