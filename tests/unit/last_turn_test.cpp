// Whether a session's checkpoint has its last turn.
#include "actors/session/facts.hpp"
#include "tests/unit/scratch.hpp"

namespace detach::test {
namespace {

TEST_CASE("a key after a quick turn does not make that turn count as unsaved") {
  SessionFacts facts;
  facts.stored.meta.conversation = Conversation{.id = "c"};
  const auto report = [&](std::string_view state, Time at) {
    facts.observed.status = fmt::format("state={}", state);
    facts.observed.status_at = at;
    facts.memo = remember(facts, activity_of(facts, at), at);
  };
  // The turn is written and checkpointed before the holder has read the report of its start.
  facts.observed.input_at = noon;
  facts.agent.transcript.begin_turn("1", noon + 1ms).state = TurnState::waiting;
  facts.checkpoint = {"c", noon + 2ms};
  report("working", noon + 3ms);
  report("done", noon + 4ms);
  CHECK_FALSE(facts.lacks_last_turn());
  facts.observed.input_at = noon + 1s;
  CHECK_FALSE(facts.lacks_last_turn());

  INFO("that key begins a turn which is in no transcript");
  report("working", noon + 2s);
  report("done", noon + 3s);
  CHECK(facts.lacks_last_turn());
}

} // namespace
} // namespace detach::test
