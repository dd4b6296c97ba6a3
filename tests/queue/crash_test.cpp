// Each prompt is submitted exactly once, whatever is killed and when.
#include "core/platform/pty.hpp"
#include "core/platform/socket.hpp"
#include "tests/queue/queue_sandbox.hpp"
#include "tests/support/pause.hpp"

#include <fcntl.h>

namespace detach::test {
namespace {

/// Holds the queue at each of its writes in turn.
class Stepper {
public:
  explicit Stepper(const Sandbox& box) : box_(box) { held_.emplace(box_, points[0]); }

  /// Lets it run to the point before or after its write, counted from 0, and holds it there.
  void run_to(std::size_t stop) {
    REQUIRE(held_->is_reached());
    for (std::size_t passed = 1; passed <= stop; ++passed) {
      Pause next{box_, points.at(passed % 2)};
      held_->let_others_pass();
      held_.emplace(std::move(next));
      REQUIRE(held_->is_reached());
    }
    held_->let_others_pass();
  }

private:
  static constexpr auto points = spelled("queue-write", "queue-written");

  const Sandbox& box_;
  std::optional<Pause> held_;
};

void crash_at_each_write(bool cuts_power) {
  // The end of the pause, and then for each prompt: being sent, taken, and ended well.
  constexpr std::size_t writes = 7;
  for (std::size_t stop = 0; stop < 2 * writes; ++stop) {
    CAPTURE(stop);
    const QueueSandbox box{both_agents[(stop + stop / 2) % 2]};
    box.ok({"queue", "job", "--pause"});
    // The same words twice, so that only its place in the conversation tells one from the other.
    box.queue({"again", "again"});
    Stepper stepper{box};
    auto resuming = box.start({"queue", "job", "--resume"});
    stepper.run_to(stop);
    if (cuts_power) {
      cut_power();
      box.ok({"restore"});
      box.ok({"queue", "job", "--resume"});
    } else {
      box.kill_supervisor();
    }
    auto taken = box.outcome();
    std::erase(taken, "+");
    CHECK(taken == Words{"again", "again"});
  }
}

TEST_CASE("the supervisor is killed before and after each write of the queue") {
  crash_at_each_write(false);
}

TEST_CASE("the power is cut before and after each write of the queue") {
  crash_at_each_write(true);
}

TEST_CASE("a prompt whose addition loses its supervisor is queued once") {
  for (const auto* point : {"queue-write", "queue-written"}) {
    const QueueSandbox box{"claude"};
    const Pause pause{box, point};
    auto adding = box.start({"queue", "job", "one"});
    REQUIRE(pause.is_reached());
    pause.let_others_pass();
    box.kill_supervisor();
    CHECK(adding.wait().status == 0);
    box.queue({"two"});
    CHECK(box.outcome() == Words{"one", "two"});
  }
}

TEST_CASE("a draft that is begun while the queue writes is not typed over") {
  const QueueSandbox box{"claude"};
  box.ok({"queue", "job", "--pause"});
  box.queue({"один"});
  {
    Stepper stepper{box};
    auto resuming = box.start({"queue", "job", "--resume"});
    stepper.run_to(3);
    box.ok({"send", "job", "my draft"});
  }
  box.await_wait("its input box to be empty");
  box.ok({"keys", "job", "enter"});
  box.await_prompts(2);
  CHECK(box.outcome() == Words{"my draft", "один"});
}

TEST_CASE("other keys are not taken for a prompt that its supervisor never got to type") {
  const QueueSandbox box{"claude"};
  box.ok({"queue", "job", "--pause"});
  box.queue({"one"});
  Stepper stepper{box};
  auto resuming = box.start({"queue", "job", "--resume"});
  stepper.run_to(3);
  box.ok({"keys", "job", "shift+tab"});
  box.kill_supervisor();
  CHECK(box.outcome() == Words{"one"});
}

TEST_CASE("a prompt whose holder crashes between its text and its Enter is submitted once") {
  const QueueSandbox box{"codex"};
  const int agent = box.program_pid("job");
  const int holder = box.holder_pid("job");
  box.ok({"queue", "job", "--pause"});
  box.queue({"one", "two"});
  {
    Stepper stepper{box};
    auto resuming = box.start({"queue", "job", "--resume"});
    stepper.run_to(3);
    send_signal(agent, SIGSTOP);
  }
  const auto terminal =
      must(os::open_file(fmt::format("/proc/{}/fd/0", agent), O_RDONLY | O_NOCTTY));
  REQUIRE(eventually([&] { return os::unread_input(terminal.get()) > 0; }));
  Pause crashed{box, "holder-serve"};
  send_signal(holder, SIGSEGV);
  REQUIRE(crashed.is_reached());
  send_signal(agent, SIGCONT);
  crashed.release();
  CHECK(box.outcome() == Words{"one", "two"});
}

TEST_CASE("a holder that crashes before it has read a request for its screen is asked again") {
  const QueueSandbox box{"codex"};
  take_turn(box, "job", "one");
  const int holder = box.holder_pid("job");
  send_signal(holder, SIGSTOP);
  box.queue({"two"});
  box.ok({"queue", "job"}); // This follows that request through the session.
  send_signal(holder, SIGSEGV);
  send_signal(holder, SIGCONT);
  CHECK(box.outcome() == Words{"one", "two"});
}

TEST_CASE("a prompt that was meant for a run which has died is not typed into the next") {
  for (const auto& agent : both_agents) {
    const QueueSandbox box{agent};
    take_turn(box, "job", "one");
    box.ok({"queue", "job", "--pause"});
    box.queue({"two"});
    // It is stored as being sent to this run, and typed while the next one starts.
    std::optional<Stepper> stepper{box};
    auto going_on = box.start({"queue", "job", "--resume"});
    stepper->run_to(3);
    kill_process(static_cast<int>(box.record("job").number("provider_pid")));
    REQUIRE(box.reaches("job", "effective_status", "interrupted"));
    Pause starting{box, "holder-start"};
    auto resuming = box.start({"resume", "-d", "job"});
    REQUIRE(eventually([&] { return box.record("job").text("meta_status") != "interrupted"; }));
    stepper.reset();
    REQUIRE(starting.is_reached());
    starting.release();
    CHECK(box.outcome() == Words{"one", "two"});
  }
}

TEST_CASE("a holder types nothing that names another run") {
  const Sandbox box;
  box.ok({"spawn", "job", "--", "cat"});
  const auto holder = must(os::connect_to(box.paths().holder_socket("detach-shell-job")));
  must(os::write_all(holder.get(), R"({"op":"submit","text":"stray","run_token":"other"})"
                                   "\n"));
  CHECK(must(os::read_all(holder.get(), limits::kib, after(patience))) == Containing{R"("ended")"});
  CHECK_FALSE(box.ok({"read", "job"}).contains("stray"));
}

TEST_CASE("a holder that crashes before it has read a stop is told again") {
  const Sandbox box;
  box.ok({"spawn", "job", "--", "sleep", "1d"});
  const int holder = box.holder_pid("job");
  const auto program = os::find_process(static_cast<int>(box.record("job").number("provider_pid")));
  REQUIRE(program);
  // The crash comes when `stop` lets the holder go on.
  send_signal(holder, SIGSTOP);
  REQUIRE(eventually([&] { return os::find_process(holder)->is_stopped; }));
  send_signal(holder, SIGSEGV);
  box.ok({"stop", "job"});
  CHECK_FALSE(os::is_alive(program->id));
}

TEST_CASE("a prompt that a power cut caught on its way can still be taken out") {
  const QueueSandbox box{"codex"};
  box.ok({"queue", "job", "--pause"});
  box.queue({"one", "two"});
  Stepper stepper{box};
  auto resuming = box.start({"queue", "job", "--resume"});
  stepper.run_to(3);
  cut_power();
  box.ok({"queue", "job", "--remove", "1"});
  box.ok({"restore"});
  CHECK(box.outcome() == Words{"two"});
}

TEST_CASE("a prompt for later goes although the supervisor dies while its agent is parked") {
  const QueueSandbox box{"codex"};
  take_turn(box, "job", "one");
  box.ok({"park", "job"});
  box.ok({"queue", "job", "--at", "3s", "two"});
  box.kill_supervisor();
  box.await_prompts(2);
  CHECK(box.outcome() == Words{"one", "two"});
}

TEST_CASE("a parked agent that cannot be woken at first is tried again") {
  QueueSandbox box{"claude"};
  take_turn(box, "job", "one");
  box.ok({"park", "job"});
  box.folder = box.home;
  std::filesystem::rename(box.project, box.root / "away");
  box.queue({"two"});
  box.await_wait("another try to wake it");
  std::filesystem::rename(box.root / "away", box.project);
  CHECK(box.outcome() == Words{"one", "two"});
}

TEST_CASE("after a reboot, a parked agent's queue waits for the environment that restore brings") {
  QueueSandbox box{"claude"};
  take_turn(box, "job", "one");
  box.ok({"park", "job"});
  box.ok({"queue", "job", "--pause"});
  box.queue({"two"});
  cut_power();
  box.ok({"queue", "job", "--resume"});
  box.await_wait("'detach restore'");
  box.environment.set("SOME_API_KEY", "given");
  box.ok({"restore"});
  CHECK(box.outcome() == Words{"one", "two"});
  CHECK(box.launch(2)["environment"]["SOME_API_KEY"].text() == "given");
}

TEST_CASE("a prompt that comes while a wake lacks its environment has the agent woken after all") {
  const QueueSandbox box{"claude"};
  take_turn(box, "job", "one");
  box.ok({"park", "job"});
  box.ok({"queue", "job", "--pause"});
  box.queue({"two"});
  cut_power();
  Pause waking{box, "queue-wake"};
  auto resuming = box.start({"queue", "job", "--resume"});
  REQUIRE(waking.is_reached());
  box.queue({"three"});
  waking.release();
  CHECK(box.outcome() == Words{"one", "two", "three"});
}

TEST_CASE("a prompt that is queued before restore does not pass over a turn that was cut off") {
  const QueueSandbox box{"claude"};
  box.ok({"run", "job", box.gated("mine")});
  REQUIRE(box.reaches("job", "agent_turn_state", "working"));
  cut_power();
  REQUIRE(box.reaches("job", "attention", "cut_off"));
  box.queue({"next"});
  CHECK(box.ok({"restore"}) == Containing{"'detach continue"});
  box.await_wait("was cut off");
  CHECK(box.taken() == Words{"mine"});
}

TEST_CASE("a queued turn that is cut off is continued, and the queue goes on") {
  for (const auto& agent : both_agents) {
    const QueueSandbox box{agent};
    box.queue({box.gated("one"), "two"});
    box.await_prompts(1);
    REQUIRE(box.reaches("job", "agent_turn_state", "working"));
    cut_power();
    box.ok({"restore"});
    CHECK(box.outcome() == Words{"one", "+", "two"});
  }
}

TEST_CASE("a prompt that the conversation has lost again is kept, and the queue says so") {
  const QueueSandbox box{"claude"};
  take_turn(box, "job", "one");
  const auto folder = box.paths().sessions(ProviderName{"claude"}) / "detach-claude-job";
  const Json meta{contents(folder / "meta.json")};
  const auto transcript = meta["conversation"]["transcript"];
  const auto before = contents(transcript.text());
  box.queue({box.gated("two")});
  REQUIRE(box.reaches("job", "queued", "0"));
  cut_power();
  write_file(transcript.text(), before);
  must(os::remove_tree(folder / "checkpoint"));
  box.ok({"restore"});
  box.await_wait("a crash took it out of the conversation");
  CHECK(box.record("job").number("queued") == 1);
  CHECK(box.record("job").text("attention") == "error");
  CHECK(box.taken() == Words{"one", "two"});
}

TEST_CASE("a queue that cannot be read is named, and is never written over") {
  const QueueSandbox box{"claude"};
  const auto folder = box.paths().sessions(ProviderName{"claude"}) / "detach-claude-job";
  write_file(folder / "queue.json", R"({"waiting":[{"text":"precious)");
  box.kill_supervisor();
  CHECK(box.record("job").text("queue_paused") == Containing{"queue.json"});
  CHECK(box.refused({"queue", "job", "one"}) == Containing{"--clear sets it aside"});
  box.ok({"queue", "job", "--clear"});
  CHECK(box.run({"grep", "-r", "precious", folder}).status == 0);
  box.queue({"one"});
  CHECK(box.outcome() == Words{"one"});
}

} // namespace
} // namespace detach::test
