// Finds the agent in a session and the conversation that it is in, from that process's own
// evidence. It reads files, so the supervisor runs it on a worker.
#pragma once

#include "providers/agent.hpp"
#include "providers/screen_rules.hpp"

#include <map>

namespace detach {

struct TrackerQuery {
  ProviderName provider;
  os::ProcessId program;
  /// The process group that owns the session's terminal.
  int foreground = 0;
  std::optional<Conversation> known;
  std::shared_ptr<const ScreenRules> rules;
  /// Styled text, one string a row.
  Words screen;
  /// What the run was launched with.
  std::optional<Permissions> permissions;
};

struct AgentFacts {
  /// The name that the screen rules have for what runs in the foreground; empty if they have none.
  std::string program;
  /// The agent's own process, once it has shown a conversation.
  std::optional<os::ProcessId> process;
  std::optional<Conversation> conversation;
  Transcript transcript;
  std::optional<Signal> status;
  /// Sub-agents in the middle of a turn.
  int background = 0;
  /// Why ending the agent now would destroy work, although it is idle.
  std::optional<std::string> unfinished;
  /// It will go on by itself once its usage limit has reset.
  bool waits_for_reset = false;
  /// Until then it would lose a prompt.
  std::optional<Time> starting_until;
  /// The current folder of a shell session's program.
  std::optional<Path> folder;
  std::vector<Path> watch;

  bool operator==(const AgentFacts&) const = default;
};

class Tracker {
public:
  AgentFacts look(const TrackerQuery& query);

private:
  bool look_at(const os::Process& process, const ProviderName& kind, const TrackerQuery& query,
               AgentFacts& facts);
  void follow(const Agent& agent, Conversation conversation, Sighting sighting, AgentFacts& facts);

  /// By conversation; an agent can have several open.
  std::map<std::string, TranscriptReader> readers_;
  AgentFacts last_;
};

} // namespace detach
