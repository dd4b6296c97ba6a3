#include "tests/soak/overlap/steps.hpp"

namespace detach::test {
namespace {

/// Leaves a server with no parent, terminal or variables, writes its pid to the file $0, and ends.
constexpr std::string_view leaves_server =
    R"(setsid -f sh -c 'echo $$ >"$0"; exec env -i sleep 100000' "$0"
       until [ -s "$0" ]; do sleep 0.02; done)";

bool give(Day& day, Worker& worker, bool is_queued, std::string_view script) {
  if (worker.fate != Fate::stays)
    return false;
  auto text = day.unique("p") + std::string{script};
  if (!worker.worktree.empty() && day.one_in(2))
    text += " @write=" + day.unique("f");
  text += day.one_in(2) ? " @slow=0.2" : "";
  worker.round.was_prompted = true;
  worker.prompts.emplace_back(text, is_queued, false, is_queued ? worker.last_accepted : "");
  const auto then = [&worker, text, index = worker.prompts.size() - 1](const Outcome& outcome) {
    auto& prompt = worker.prompts[index];
    prompt.is_accepted = outcome.status == 0;
    if (prompt.is_accepted && prompt.is_queued)
      worker.last_accepted = text;
    else if (prompt.is_accepted)
      REQUIRE(outcome.out == "ACK " + text + '\n');
  };
  day.begin(is_queued ? Words{"queue", worker.name, text}
                      : Words{"ask", worker.name, text, "--timeout", "10s"},
            then);
  return true;
}

bool change_mode(Day& day, Worker& worker) {
  // A holder's crash can leave text in the input box, to which a `run` would add its own.
  if (worker.fate != Fate::stays || (worker.agent == "codex" && worker.round.crashes > 0))
    return false;
  // Codex writes the change to its transcript.
  if (worker.agent == "codex")
    worker.round.was_prompted = worker.round.had_command_typed = true;
  if (worker.agent == "claude")
    day.begin({"keys", worker.name, "shift+tab"});
  else
    day.begin(
        {"run", worker.name,
         worker.mode == "read-only" ? "/permissions workspace-write" : "/permissions read-only"});
  return true;
}

bool park(Day& day, Worker& worker) {
  worker.round.may_have_ended = true;
  for (auto& server : day.servers)
    server.may_have_ended |= server.owner == worker.name && !server.prevents_parking;
  day.begin({"park", worker.name});
  return true;
}

bool stop(Day& day, Worker& worker) {
  day.expect_stop(worker);
  day.begin({"stop", worker.name});
  return true;
}

bool resume(Day& day, Worker& worker) {
  if (worker.fate != Fate::stays || !worker.round.may_have_ended)
    return false;
  day.begin({day.one_in(2) ? "resume" : "recover", "-d", worker.name});
  return true;
}

/// Holds the product where a crash is most awkward, so that the next faults find it there.
bool stall_at(Day& day, std::string_view point) {
  if (os::exists(day.root / "pause-points" / point))
    return false;
  day.note(fmt::format("stall at {}", point));
  day.undo_later([pause = std::make_shared<Pause>(day, point)] { pause->let_others_pass(); });
  return true;
}

bool stall(Day& day, Worker&) {
  constexpr auto points = spelled("queue-write", "queue-written", "holder-start", "holder-serve",
                                  "session-draft", "probe-read");
  return stall_at(day, day.any_of(points));
}

/// One worker leaves in a round. Its command is repeated, as by a user who has seen it fail.
bool dismiss(Day& day, Worker& chosen) {
  const auto leaver =
      std::ranges::find_if(day.workers, [](const Worker& one) { return one.fate != Fate::stays; });
  auto& worker = leaver != day.workers.end() ? *leaver : chosen;
  if (worker.worktree.empty())
    worker.fate = Fate::deleted;
  else if (worker.fate == Fate::stays)
    worker.fate = day.one_in(3) ? Fate::discarded : Fate::merged;
  day.expect_stop(worker);
  constexpr auto points = spelled("merge-committed", "merge-ready", "merge-landed", "task-stopped",
                                  "discard-saved", "worktree-moved", "branch-removed");
  stall_at(day, day.any_of(points));
  auto arguments = farewell(worker);
  if (worker.fate == Fate::merged && day.one_in(3))
    arguments.insert(arguments.end(), {"--check", "true"});
  day.begin(arguments);
  return true;
}

bool leave_server(Day& day, Worker&) {
  const auto name = day.visitors.emplace_back(day.unique("v"));
  day.begin({"spawn", name, "--", "sh", "-c", std::string{leaves_server}, day.root / name});
  return true;
}

constexpr std::array all_chores{
    Step{"queue", 12, [](Day& day, Worker& worker) { return give(day, worker, true, ""); }},
    Step{"meet a usage limit", 1,
         [](Day& day, Worker& worker) { return give(day, worker, true, " @limit=0"); }, 4},
    Step{"meet an error that passes", 1,
         [](Day& day, Worker& worker) { return give(day, worker, true, " @overloaded=1"); }, 2},
    Step{"start a server", 2,
         [](Day& day, Worker& worker) {
           return give(day, worker, true, worker.agent == "codex" ? " @terminal" : " @child");
         }},
    Step{"ask", 3, [](Day& day, Worker& worker) { return give(day, worker, false, ""); }, 2},
    Step{"change the mode", 4, change_mode},
    Step{"park", 4, park},
    Step{"stop", 1, stop},
    Step{"resume", 8, resume},
    Step{"restore", 4,
         [](Day& day, Worker&) {
           day.begin({"restore"});
           return true;
         }},
    Step{"merge, discard or stop for good", 8, dismiss, 2},
    Step{"leave a server", 2, leave_server},
    Step{"stall", 3, stall},
};

} // namespace

std::span<const Step> chores() {
  return all_chores;
}

Words farewell(const Worker& worker) {
  if (worker.fate == Fate::discarded)
    return {"discard", "--force", worker.name};
  return {worker.fate == Fate::merged ? "merge" : "stop", worker.name};
}

} // namespace detach::test
