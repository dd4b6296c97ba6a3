// `answer`, judged by the keys and the choices that the agent logs.
#include "tests/mock_agent/mock_agent.hpp"
#include "tests/support/pause.hpp"
#include "tests/support/terminal.hpp"

namespace detach::test {
namespace {

class Questioned : public AgentSandbox {
public:
  explicit Questioned(const std::string& agent = "claude") {
    write_file(project / "wide", "permission\nDo you want to proceed?\n❯ 1. Yes, and always allow\n"
                                 "  2. Yes\n  3. No\nesc to cancel\n");
    start_agent(agent, "job");
  }

  /// Returns the id of the first question of that prompt's turn.
  std::string stop_at(const std::string& prompt) const {
    await_state("job", "idle");
    ok({"run", "job", prompt});
    return open_question();
  }

  std::string open_question() const {
    REQUIRE(eventually([&] { return !record("job")["question"]["choices"].items().empty(); }));
    return std::string{record("job")["question"]["id"].text()};
  }

  Words all(std::string_view event, std::string_view key) const {
    Words values;
    for (const auto& entry : logged(event))
      values.push_back(entry.text(key));
    return values;
  }
  Words chosen() const { return all("chose", "label"); }
  Words keys() const { return all("dialog_key", "key"); }
};

TEST_CASE("answer shows a question, and picks a choice by its meaning, label or number") {
  for (const auto& agent : both_agents) {
    CAPTURE(agent);
    const Questioned box{agent};
    CHECK(box.refused({"answer", "job", "yes"}) == Containing{"asks no question"});
    const Json blocked{
        box.detach({"ask", "job", "@dialog=wide @question @permission", "--json"}).out};
    CHECK(box.ok({"answer", "job"}) ==
          "Do you want to proceed?\n  1. Yes, and always allow\n  2. Yes\n  3. No\n");
    const Json answer{
        box.ok({"answer", "job", "yes", "--json", "--question", blocked.text("question_id")})};
    CHECK(answer["closed"].is_true());
    CHECK(answer["question"]["kind"].text() == "permission");
    // Between two dialogs the agent works, however briefly.
    box.await_state("job", "blocked");
    CHECK(box.ok({"answer", "job", "blue"}) == Containing{": Blue"});
    box.await_state("job", "blocked");
    box.ok({"answer", "job", "no"});
    CHECK(box.reaches("job", "agent_turn_state", "interrupted"));
    CHECK(box.reaches("job", "question", "null"));
    REQUIRE(box.chosen().size() == 3);
    CHECK(box.chosen()[0] == "Yes");
    CHECK(box.chosen()[2].starts_with("No"));
  }
}

TEST_CASE("an id outlasts the cursor and the supervisor, and never fits the next dialog") {
  const Questioned box;
  const auto first = box.stop_at("@permission @permission");
  box.ok({"keys", "job", "down"});
  box.ok({"wait", "job", "--match", "❯ 2. No", "--timeout", "30s"});
  kill_process(box.daemon_pid());
  CHECK(box.open_question() == first);
  box.ok({"answer", "job", "yes", "--question", first});
  CHECK(box.open_question() != first);
  const auto pressed = box.keys();
  CHECK(box.refused({"answer", "job", "yes", "--question", first}) ==
        Containing{"another question"});
  CHECK(box.keys() == pressed);
  CHECK(box.chosen() == Words{"Yes"});
}

TEST_CASE("the holder types nothing if the dialog is replaced at the last moment" * native_only()) {
  const Questioned box;
  box.stop_at("@permission @permission");
  Terminal person{box, {"detach", "attach", "job"}};
  REQUIRE(person.shows("Do you want to proceed?"));
  Pause pause{box, "answer"};
  auto answer = box.start({"answer", "job", "yes"});
  REQUIRE(pause.is_reached());
  person.type("y");
  REQUIRE(
      eventually([&] { return std::ranges::count(box.all("state", "state"), "blocked") == 2; }));
  pause.release();
  CHECK(answer.wait().status == 1);
  CHECK(box.keys() == Words{"y"});
}

TEST_CASE("answer types nothing where it would have to guess") {
  const Questioned box;
  box.stop_at("@question @novel");
  CHECK(box.refused({"answer", "job", "yes"}) == Containing{"fits no choice"});
  CHECK(box.refused({"answer", "job", "3"}) == Containing{"2. 'Blue'"});
  CHECK(box.refused({"answer", "job", "Red", "Blue"}) == Containing{"takes one choice"});
  CHECK(box.refused({"answer", "job", "--text", "green"}) == Containing{"no text"});
  CHECK(box.refused({"answer", "job", "1", "--text", "green"}) == Containing{"either"});
  CHECK(box.keys().empty());
  box.ok({"answer", "job", "1"});
  box.await_state("job", "blocked");
  CHECK(box.refused({"answer", "job", "yes"}) == Containing{"cannot be read"});
  CHECK(box.ok({"answer", "job"}) == Containing{"[ Agree ] [ Later ]"});
  CHECK(box.keys() == Words{"\r"});
}

TEST_CASE("the queue waits for the answer, and then goes on") {
  const Questioned box;
  box.stop_at("@permission");
  box.ok({"queue", "job", "next"});
  CHECK(box.record("job").text("attention") == "question");
  box.ok({"answer", "job", "yes"});
  CHECK(eventually([&] { return box.prompts() == Words{"@permission", "next"}; }));
  CHECK(box.keys() == Words{"\r"});
}

TEST_CASE("the dashboard answers with one key") {
  const Questioned box;
  box.stop_at("@dialog=wide");
  Terminal dashboard{box, {"detach", "ui"}};
  REQUIRE(dashboard.shows("y yes"));
  REQUIRE(dashboard.shows("1. Yes, and always allow"));
  dashboard.type("y");
  CHECK(dashboard.shows("Answered job: Yes"));
  CHECK(box.chosen() == Words{"Yes"});
}

TEST_CASE("text is pasted into the choice that takes it") {
  const Questioned box;
  write_file(box.project / "free", "question\nWhich colour?\n❯ 1. Red\n  2. Type something else\n"
                                   "enter to select · esc to cancel\n");
  box.stop_at("@dialog=free");
  box.ok({"answer", "job", "--text", "-"}, "1\r\ngreen\x1b\n");
  CHECK(box.keys() == Words{"\x1b[B", "\x1b[200~1\ngreen\uFFFD\x1b[201~", "\r"});
}

TEST_CASE("a dialog that ignores its answer gets it once, and that id no second" * native_only()) {
  const Questioned box;
  write_file(box.project / "deaf",
             "permission\nDeaf\nDo you want to proceed?\n❯ 1. Yes\n  2. No\nesc to cancel\n");
  const auto id = box.stop_at("@dialog=deaf");
  auto first = box.start({"answer", "job", "yes", "--json"});
  REQUIRE(eventually([&] { return !box.keys().empty(); }));
  box.refused({"answer", "job", "yes", "--question", id});
  const auto outcome = first.wait();
  CHECK(outcome.status == 2);
  CHECK(Json{outcome.out}["closed"].boolean() == false);
  box.refused({"answer", "job", "yes", "--question", id});
  CHECK(box.keys() == Words{"\r"});
}

} // namespace
} // namespace detach::test
