#include "tests/soak/overlap/verdict.hpp"

#include "tests/soak/overlap/conversation.hpp"

#include <set>

namespace detach::test {
namespace {

/// A higher one allows more. Only the modes of one agent are compared.
std::ptrdiff_t width_of(std::string_view mode) {
  constexpr auto modes =
      spelled("read-only", "workspace-write", "plan", "default", "acceptEdits", "auto");
  const auto* found = std::ranges::find(modes, mode);
  REQUIRE_MESSAGE((found != modes.end()), "nobody chose the mode ", mode);
  return found - modes.begin();
}

os::ProcessId identify(std::int64_t pid) {
  return os::find_process(static_cast<int>(pid)).value_or(os::Process{}).id;
}

bool lives(const os::ProcessId& process) {
  return process.pid != 0 && os::is_alive(process);
}

void follow_mode(Worker& worker, const Json& entry) {
  worker.mode = entry.text("mode");
  const bool is_wider =
      !worker.widest_mode.empty() && width_of(worker.mode) > width_of(worker.widest_mode);
  if (entry.text("event") == "launch")
    REQUIRE_MESSAGE(!is_wider, "it had ", worker.widest_mode, ", and came back in ", worker.mode);
  // A turn puts the mode in the transcript.
  if (is_wider || worker.widest_mode.empty() || entry.text("state") == "done")
    worker.widest_mode = worker.mode;
}

void take_entry(Day& day, Worker& worker, const Json& entry) {
  INFO(worker.identifier());
  follow_mode(worker, entry);
  const auto event = entry.text("event");
  if (event == "launch") {
    if (worker.conversation.empty())
      worker.conversation = entry.text("id");
    REQUIRE_MESSAGE(entry.text("id") == worker.conversation,
                    "it came back in another conversation");
    worker.agents.push_back(identify(entry.number("pid")));
  } else if (event == "child") {
    const bool prevents_parking = worker.agent == "codex";
    const auto process = identify(entry.number("child"));
    // A fault may have struck between its start and this look.
    day.servers.emplace_back(process, worker.name, prevents_parking, worker.round.may_have_ended);
  } else if (event == "wrote") {
    worker.written.emplace_back(entry.text("file"));
  }
}

void read_log(Day& day) {
  const auto log = contents(day.log_file());
  const auto end = log.rfind('\n') + 1;
  const auto unread = std::string_view{log}.substr(day.log_offset, end - day.log_offset);
  day.log_offset = end;
  for (const auto line : split(unread, '\n')) {
    // A kill can cut a write short, and the next entry then follows on the same line.
    const Json entry{line.substr(line.rfind(R"({"event":)"))};
    const auto worker = std::ranges::find(day.workers, entry.text("session"), &Worker::identifier);
    REQUIRE_MESSAGE((worker != day.workers.end()), "an agent runs that should not: ", line);
    take_entry(day, *worker, entry);
  }
}

void judge_processes(Worker& worker) {
  INFO(worker.identifier());
  std::erase_if(worker.agents, std::not_fn(lives));
  REQUIRE_MESSAGE(worker.agents.size() <= 1, "its conversation has two writers");
  if (const auto& round = worker.round; !round.may_have_ended && round.program.pid != 0)
    REQUIRE_MESSAGE((lives(round.program) && lives(round.holder)), "it died of another's fault");
}

std::string told(const std::vector<RecordedTurn>& turns) {
  std::string text;
  for (const auto& turn : turns)
    text += fmt::format("\n  {:.60}{}", turn.prompt, turn.is_answered ? "" : " (no answer)");
  return text;
}

void judge_turns(const Worker& worker, const std::vector<RecordedTurn>& turns) {
  bool is_answered = true;
  bool is_queues = false;
  for (const auto& turn : turns) {
    INFO(turn.prompt);
    const auto given = std::ranges::find(worker.prompts, turn.prompt, &GivenPrompt::text);
    if (given != worker.prompts.end()) {
      REQUIRE_MESSAGE((is_answered || !is_queues || !given->is_queued || worker.has_excused_turn),
                      "the queue passed over a turn of its own that was not finished");
      is_queues = given->is_queued;
    } else if (turn.prompt != "<limit-reset>") {
      REQUIRE_MESSAGE(turn.is_continuation(), "nobody gave that prompt");
      REQUIRE_MESSAGE(!is_answered, "a turn that had ended well was continued");
    }
    is_answered = turn.is_answered;
  }
}

void require_files(const Day& day, const Words& commits, const Words& files) {
  std::set<std::string, std::less<>> found;
  for (const auto& commit : commits) {
    // Each file holds its own name, so this prints NAME:NAME for one that is whole.
    const auto lines = day.run({"git", "grep", "^f[0-9]", commit}).out;
    for (const auto line : split(lines, '\n'))
      found.emplace(line.substr(commit.size() + 1));
  }
  for (const auto& file : files)
    REQUIRE_MESSAGE(found.contains(fmt::format("{0}:{0}", file)), "work is lost: ", file);
}

} // namespace

void judge_moment(Day& day) {
  read_log(day);
  std::ranges::for_each(day.workers, judge_processes);
  for (const auto& server : day.servers)
    REQUIRE_MESSAGE((server.may_have_ended || lives(server.process)), "the server ",
                    server.process.pid, " of '", server.owner, "' died of another's stop or fault");
  REQUIRE((day.has_lost_power || day.counter_program.pid == 0 || lives(day.counter_program)));
  day.check_bystander();
}

void judge_prompts(const Day& day, const Worker& worker, const Words& still_queued) {
  const auto turns = turns_of(day, worker);
  INFO(worker.identifier(), " has had:", told(turns));
  Words order;
  for (const auto& turn : turns)
    order.push_back(turn.prompt);
  order.insert(order.end(), still_queued.begin(), still_queued.end());
  for (const auto& prompt : worker.prompts) {
    INFO(prompt.text);
    const auto count = std::ranges::count(order, prompt.text);
    REQUIRE_MESSAGE(count <= 1, "a prompt was submitted twice");
    REQUIRE_MESSAGE((count == 1 || !prompt.is_accepted), "a prompt is lost");
    if (count == 1 && !prompt.follows.empty())
      REQUIRE_MESSAGE(
          (std::ranges::find(order, prompt.follows) < std::ranges::find(order, prompt.text)),
          "it went ahead of ", prompt.follows);
  }
  judge_turns(worker, turns);
}

void judge_work(const Day& day) {
  for (const auto& worker : day.workers)
    for (const auto& file : worker.written)
      REQUIRE_MESSAGE(contents(file) == file.filename().native(), "work is lost: ", file);
  require_files(day, {"main"}, day.merged_files);
  const auto refs = day.repository.git({"for-each-ref", "--format=%(refname)", "refs/detach/"});
  const auto names = split(refs, '\n');
  require_files(day, {names.begin(), names.end()}, day.discarded_files);
}

} // namespace detach::test
