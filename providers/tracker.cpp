#include "providers/tracker.hpp"

#include "core/platform/process_table.hpp"
#include "core/store/document.hpp"
#include "providers/catalog.hpp"
#include "providers/conversation_store.hpp"

#include <algorithm>

namespace detach {
namespace {

/// Enough for an agent behind wrappers, without walking through a whole build.
constexpr std::size_t most_candidates = 24;

/// Whether an agent started `process` as a tool. A session's own program never has these markers.
bool is_agents_tool(const os::Process& process) {
  const auto environment = os::environment_of(process.id.pid);
  return std::ranges::any_of(known_agents(), [&](const CatalogEntry& entry) {
    return std::ranges::any_of(split(agent_of(entry.provider()).variables().markers, ' '),
                               [&](auto marker) { return environment.get(marker).has_value(); });
  });
}

/// The descendants of `leader` that may be its agent, outermost first: those in its group, and
/// those that a wrapper such as `script` has put in the foreground of a terminal. What an agent's
/// tools start is left out or comes later, so it is never taken for the session's agent.
std::vector<os::Process> job_below(const os::Process& leader,
                                   const std::optional<os::ProcessId>& last_agent) {
  std::size_t taken = 0;
  return os::descendants(leader.id.pid, [&](const os::Process& process) {
    if (taken >= most_candidates ||
        (last_agent && process.parent == last_agent->pid && process.group != leader.group))
      return false;
    const bool belongs = process.group == leader.group ||
                         (process.group == process.foreground && !is_agents_tool(process));
    taken += belongs ? 1 : 0;
    return belongs;
  });
}

/// The process at which the search for the agent begins. Nothing once the program has gone.
std::optional<os::Process> find_leader(const TrackerQuery& query) {
  auto leader = os::find_process(query.provider.is_agent() ? query.program.pid : query.foreground);
  const bool is_program = leader && leader->id == query.program && !leader->is_zombie;
  return is_program || os::is_alive(query.program) ? leader : std::nullopt;
}

/// A script is known by its own name rather than its interpreter's.
Words names_of(const os::Process& process) {
  Words names{process.name};
  const auto arguments = os::arguments_of(process.id.pid);
  for (std::size_t index = 0; index < std::min<std::size_t>(arguments.size(), 2); ++index)
    if (index == 0 || is_listed("node bun deno python python3 sh bash", names.back()))
      names.push_back(Path{arguments[index]}.filename());
  return names;
}

void summarise(const Transcript& transcript, Conversation& conversation) {
  conversation.model = transcript.model ? transcript.model : conversation.model;
  conversation.title = transcript.title ? transcript.title : conversation.title;
  if (const auto* turn = transcript.last_turn())
    conversation.prompted_at = turn->started_at;
  if (transcript.context_used_tokens)
    conversation.context_used_tokens = transcript.context_used_tokens;
  if (transcript.context_window)
    conversation.context_window = transcript.context_window;
}

/// Brings the conversation's choices and permissions up to date.
void note_choices(const Agent& agent, Choices choices, const std::optional<Permissions>& launched,
                  Conversation& conversation) {
  const auto before = conversation.permissions ? conversation.permissions : launched;
  if (auto mode = agent.mode_name(choices); !mode.empty()) {
    const bool has_changed = before && !before->mode.empty() && before->mode != mode;
    if (has_changed)
      choices.set(choice::changed, "yes");
    conversation.permissions = {std::move(mode),
                                before && !has_changed ? before->source : mode_source::agent};
  }
  conversation.choices = choices.words();
}

} // namespace

AgentFacts Tracker::look(const TrackerQuery& query) {
  const bool is_managed = query.provider.is_agent();
  AgentFacts facts{.program = is_managed ? std::string{name_of(query.provider)} : ""};
  const auto leader = find_leader(query);
  const auto is_the_agent = [&](const os::Process& process) {
    if (facts.program.empty())
      facts.program = query.rules->recognise(names_of(process));
    const auto kind = find_provider(facts.program).value_or(ProviderName::shell());
    return kind.is_agent() && look_at(process, kind, query, facts);
  };
  if (leader) {
    if (!is_managed)
      facts.folder = os::process_link(query.program.pid, "cwd");
    if (is_the_agent(*leader) ||
        std::ranges::any_of(job_below(*leader, last_.process), is_the_agent))
      return last_ = std::move(facts);
  }
  // Before the agent shows itself and after it has gone, its transcript still tells the rest.
  if (const auto& known = query.known; known && (is_managed || last_.process)) {
    const auto& agent = agent_of(known->provider);
    best_effort(store_of(known->provider).update_mirror(*known));
    auto transcript = known->transcript;
    // It may have died before its first turn was seen.
    if (const auto found =
            !transcript && !leader ? store_of(known->provider).find(*known) : std::nullopt)
      transcript = found->transcript;
    follow(agent, *known, {{{known->id, transcript}}}, facts);
    note_choices(agent, with_recorded_choices(Choices{known->choices}, facts.transcript),
                 query.permissions, *facts.conversation);
  }
  return last_ = std::move(facts);
}

bool Tracker::look_at(const os::Process& process, const ProviderName& kind,
                      const TrackerQuery& query, AgentFacts& facts) {
  const auto& agent = agent_of(kind);
  const auto pid = process.id.pid;
  const auto environment = os::environment_of(pid);
  const auto home = agent.home(environment, os::folder_link(pid));
  auto sighting = agent.sight(process, home, query.known);
  // A process has no environment while it exits or becomes another program, and may have another
  // afterwards. Its conversation would then seem to belong to another home.
  if (environment.entries().empty() || os::environment_of(pid).entries() != environment.entries())
    return false;
  if (!sighting) {
    // The agent may have drawn its last before it shows its conversation.
    facts.watch.push_back(agent.first_sign(pid, home));
    return false;
  }
  if (sighting->conversations.empty() && last_.process == process.id) {
    facts = last_; // Caught in the middle of a change.
    return true;
  }
  facts.process = process.id;
  facts.status = sighting->status;
  facts.watch = sighting->watch;
  auto known = query.known && query.known->provider == kind ? *query.known : Conversation{};
  known.provider = kind;
  known.home = home;
  follow(agent, std::move(known), std::move(*sighting), facts);
  if (!facts.conversation)
    return true;

  auto choices = with_recorded_choices(Choices{facts.conversation->choices}, facts.transcript);
  const RunningAgent running{process, facts.transcript, choices, query.screen};
  facts.waits_for_reset = agent.waits_for_reset(running);
  facts.starting_until = agent.starting_until(running, *facts.conversation);
  facts.unfinished = agent.unfinished_work(running);
  if (facts.waits_for_reset)
    facts.unfinished = "it waits for a usage limit to reset, and will then go on by itself";
  else if (facts.status && facts.status->kind == "background")
    facts.unfinished = "a shell of its own still runs in the background";
  else if (facts.background > 0)
    facts.unfinished = "a sub-agent still works in the background";
  choices.update(agent.choices_on_screen(running));
  note_choices(agent, std::move(choices), query.permissions, *facts.conversation);
  return true;
}

void Tracker::follow(const Agent& agent, Conversation conversation, Sighting sighting,
                     AgentFacts& facts) {
  const auto open = std::move(sighting.conversations);
  std::erase_if(readers_, [&](const auto& reader) {
    return std::ranges::find(open, reader.first, &OpenConversation::id) == open.end();
  });

  const OpenConversation* current = nullptr;
  Time latest;
  for (const auto& candidate : open) {
    auto& reader = readers_.try_emplace(candidate.id, agent.transcript_fold()).first->second;
    const auto& transcript = reader.catch_up(candidate.transcript.value_or(""));
    if (candidate.is_sub_agent) {
      const auto* task = transcript.last_turn();
      facts.background += task != nullptr && task->state == TurnState::working &&
                          task->started_at >= candidate.opened_at;
      continue;
    }
    const auto used_at = std::max(candidate.opened_at, transcript.used_at);
    // A thread that appears during a turn, with no file yet, is a helper of that turn.
    const auto* turn = facts.transcript.last_turn();
    const bool is_helper = !candidate.transcript && turn != nullptr &&
                           (turn->state == TurnState::working || turn->changed_at > used_at);
    if (current == nullptr || (used_at > latest && !is_helper)) {
      current = &candidate;
      latest = used_at;
      facts.transcript = transcript;
    }
  }
  if (current == nullptr)
    return;
  if (current->id != conversation.id)
    // The mode belongs to the process, and so stays when that begins another conversation.
    conversation = {.provider = conversation.provider,
                    .id = current->id,
                    .home = conversation.home,
                    .choices = conversation.choices,
                    .permissions = conversation.permissions};
  if (current->transcript)
    conversation.transcript = current->transcript;
  summarise(facts.transcript, conversation);
  if (auto title = agent.find_title(conversation))
    conversation.title = std::move(title);
  cut_to_limits(conversation);
  facts.conversation = std::move(conversation);
}

} // namespace detach
