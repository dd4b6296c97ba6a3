// The holder keeps a prompt and its Enter out of dialogs. These speak to it as the supervisor does.
#include "core/platform/socket.hpp"
#include "core/protocol/envelope.hpp"
#include "core/session/open_dialog.hpp"
#include "providers/screen_rules.hpp"
#include "tests/mock_agent/mock_agent.hpp"
#include "tests/terminal/app.hpp"
#include "transports/holder_protocol.hpp"

namespace detach::test {
namespace {

using holder::Submission;

constexpr std::string_view approval = "Would you like to run the following command?\r\n"
                                      "$ rm -r src\r\n"
                                      "› 1. Yes, proceed (y)\r\n"
                                      "  2. Yes, and don't ask again (p)\r\n"
                                      "  3. No, and say what to do differently (esc)\r\n"
                                      "Press enter to confirm or esc to cancel";
constexpr std::string_view paste_mode = "\x1b[?2004h";
constexpr std::string_view blocked_report = "\x1b]7501;state=blocked:kind=question\a";

std::vector<ScreenRule> built_in_rules() {
  return must(ScreenRules::parse()).rules_for("");
}

/// One request on a connection of its own.
class HolderCall {
public:
  HolderCall(const Sandbox& box, const std::string& name, const auto& request)
      : socket_(must(
            os::connect_to(box.paths().holder_socket(box.record(name).text("session_name"))))) {
    must(os::write_all(socket_.get(), protocol::request_body(request).dump() + '\n'));
  }

  Json outcome() const {
    return Json{must(os::read_all(socket_.get(), limits::mib, after(patience)))};
  }
  holder::Submitted submitted() const {
    return must(json::decode<holder::Submitted>(outcome()["ok"]));
  }

private:
  os::Fd socket_;
};

holder::Submitted submit(const Sandbox& box, const std::string& name, std::string text,
                         bool allows_choice = true) {
  return HolderCall{box, name,
                    holder::Submit{std::move(text), true, allows_choice, built_in_rules()}}
      .submitted();
}

Json send_guarded(const Sandbox& box, const std::string& name, std::string text) {
  return HolderCall{box, name, holder::GuardedSend{{std::move(text), true}, built_in_rules()}}
      .outcome();
}

/// All that the program has been sent so far.
std::string typed_into(const Sandbox& box, const App& app) {
  box.ok({"send", "app", "|"});
  return app.input_up_to("|");
}

} // namespace

TEST_CASE("a prompt is not typed at an agent's dialog, and a choice's key is typed alone") {
  for (const auto& agent : both_agents) {
    INFO(agent);
    AgentSandbox box;
    box.start_agent(agent, "job");
    CHECK(submit(box, "job", "go @permission").outcome == Submission::submitted);
    box.await_state("job", "blocked");
    for (const auto* text : {"No, keep it", "", "7", "1 ", "12"}) {
      const auto refused = submit(box, "job", text);
      CHECK(refused.outcome == Submission::blocked);
      CHECK(refused.kind == "permission");
      CHECK(refused.question == Containing{"touch file"});
    }
    CHECK(submit(box, "job", "1", false).outcome == Submission::blocked);
    CHECK(submit(box, "job", "2").outcome == Submission::chose);
    CHECK(submit(box, "job", "next").outcome == Submission::submitted);
    CHECK(eventually([&] { return box.prompts() == Words{"go @permission", "next"}; }));
    const auto keys = box.logged("dialog_key");
    REQUIRE(keys.size() == 1);
    CHECK(keys.front().text("key") == "2");
  }
}

TEST_CASE("a prompt for an agent that starts at a dialog is not typed") {
  AgentSandbox box;
  box.environment.set("MOCK_AGENT_UNTRUSTED", "1");
  box.ok({"claude", "-d", "-n", "job"});
  const auto refused = submit(box, "job", "hello");
  CHECK(refused.outcome == Submission::blocked);
  CHECK(refused.kind == "trust");
  CHECK(box.logged("dialog_key").empty());
}

TEST_CASE("the Enter is withheld from a dialog that opens after the text was typed") {
  Sandbox box;
  App app{box};
  app.print(paste_mode);
  app.order("await_input");
  SUBCASE("drawn") {
    app.order("print", 1, approval);
  }
  SUBCASE("only reported") {
    app.order("print", 1, blocked_report);
  }
  CHECK(submit(box, "app", "No, keep it").outcome == Submission::withheld);
  CHECK(typed_into(box, app) == visible("\x1b[200~No, keep it\x1b[201~|"));
}

TEST_CASE("the question of a dialog that is reported first is read once it is drawn") {
  Sandbox box;
  App app{box};
  app.print(fmt::format("1. A reply\r\n{}", blocked_report));
  const HolderCall call{box, "app", holder::Submit{"No", true, true, built_in_rules()}};
  app.print(approval);
  CHECK(call.submitted().question == Containing{"rm -r src"});
}

TEST_CASE("other input and a restart wait between a prompt and its Enter") {
  Sandbox box;
  App app{box};
  app.print(paste_mode);
  app.order("read", 0);
  app.finish();
  const HolderCall first{box, "app", holder::Submit{"one", true, false, built_in_rules()}};
  app.order("await_input");
  app.finish();
  const HolderCall keys{box, "app", protocol::Keys{{"x"}}};
  const HolderCall second{box, "app", holder::Submit{"two", true, false, built_in_rules()}};
  auto restart = box.start({"restart", "--force", "app"});
  app.order("read", 100);
  CHECK(first.submitted().outcome == Submission::submitted);
  CHECK(second.submitted().outcome == Submission::submitted);
  CHECK(restart.wait().status == 0);
  CHECK(typed_into(box, app) == visible("\x1b[200~one\x1b[201~\rx\x1b[200~two\x1b[201~\r|"));
}

TEST_CASE("a prompt that quotes a dialog is submitted") {
  Sandbox box;
  App app{box};
  app.print(paste_mode);
  app.order("await_input");
  app.order("print", 1, "› why does it say\r\n  press enter to confirm");
  CHECK(submit(box, "app", "why does it say press enter to confirm").outcome ==
        Submission::submitted);
  CHECK(typed_into(box, app).ends_with("~\\x0d|"));
}

TEST_CASE("a line for an unknown program is kept out of an agent's dialogs only") {
  Sandbox box;
  App app{box};
  app.print("Pick a file\r\nenter to confirm");
  CHECK(send_guarded(box, "app", "menu")["ok"].is_object());
  app.print("\r\nOverwrite it? [y/N] ");
  CHECK(send_guarded(box, "app", "yes")["ok"].is_object());
  CHECK(submit(box, "app", "no").outcome == Submission::submitted);

  app.print(fmt::format("\r\n{}", approval));
  const auto refused = send_guarded(box, "app", "No, keep it");
  CHECK(refused["error"]["code"].text() == "blocked");
  CHECK(refused["error"]["message"].text() == Containing{"rm -r src"});
  CHECK(send_guarded(box, "app", "p")["ok"].is_object());

  app.print(fmt::format("\x1b[2J\x1b[HAgree?{}", blocked_report));
  CHECK(send_guarded(box, "app", "maybe")["error"]["code"].text() == "blocked");
  CHECK(typed_into(box, app) == visible("menu\ryes\rno\rp|"));
}

TEST_CASE("a shell takes lines after an agent in it has died at a dialog") {
  Sandbox box;
  const auto agent =
      box.install("dying", fmt::format("#!/bin/sh\ncat <<'END'\n{}{}\nEND\nread -r line\necho "
                                       "\"got $line\"\ncat <<'END'\n{}\nEND\n",
                                       approval, blocked_report, approval));
  box.ok({"spawn", "shell", "--env", "PS1=ready%", "bash", "--norc"});
  CHECK(send_guarded(box, "shell", agent)["ok"].is_object());
  box.ok({"wait", "shell", "--match", "to cancel", "--timeout", "30s"});
  CHECK(send_guarded(box, "shell", "a line")["ok"].is_object());
  box.ok({"wait", "shell", "--match", "got a line", "--timeout", "30s"});
  box.ok({"wait", "shell", "--regex", "^ready%$", "--timeout", "30s"});
  CHECK(send_guarded(box, "shell", "echo $((6 * 7))")["ok"].is_object());
  box.ok({"wait", "shell", "--regex", "^42$", "--timeout", "30s"});
}

TEST_CASE("recent input may yet open a dialog, unless it was a prompt that has been answered") {
  const Time typed{1h};
  const auto works = [&](bool is_prompt, std::string_view status, Duration reported_after) {
    const LastInput input{typed, is_prompt, status, typed + reported_after};
    CHECK_FALSE(may_move_dialog(input, typed + 250ms));
    return may_move_dialog(input, typed + 100ms);
  };
  CHECK_FALSE(works(true, "state=done", 1ms));
  CHECK(works(false, "state=done", 1ms));
  CHECK(works(true, "state=done", 0ms));
  for (const auto* status : {"", "state=working", "state=idle", "state=blocked", "state=error"})
    CHECK(works(true, status, 1ms));
}

TEST_CASE("a choice's key is one that the dialog's own list shows") {
  const Words prompts{"❯", " » "};
  const auto* numbered = "1. Plan (a)\n2. Build\n3. Ship\nProceed?\n❯ 1. Yes (y)\n2. No (esc)";
  for (const auto* key : {"1", "2", "y"})
    CHECK(is_choice_key(key, numbered, prompts));
  for (const auto* text : {"3", "a", "e", "Y", "n", "esc", "", ".", "1\n"})
    CHECK_FALSE(is_choice_key(text, numbered, prompts));
  for (const auto* key : {"y", "n", "q"})
    CHECK(is_choice_key(key, "Run this command?\n→ Run (once) (y)\nSkip (esc or n)\n[q] Quit",
                        prompts));
  CHECK_FALSE(is_choice_key("1", "Proceed?\n1. Yes\n2. No\n❯ a draft", prompts));
  CHECK_FALSE(is_choice_key("1", "Proceed?\n1. Yes\n2. No\n» a draft", prompts));
  CHECK_FALSE(is_choice_key("1", "Allow once Allow always Reject", prompts));
}

} // namespace detach::test
