// Claude Code. docs/agents.md lists what detach relies on.
#pragma once

#include "providers/agent.hpp"

namespace detach {

class Claude final : public Agent {
public:
  // launch.cpp
  CommandSyntax syntax() const override;
  Result<Invocation> invoke(LaunchWishes wishes) const override;
  Path home(const Environment& environment, const Path& folder) const override;

  // identity.cpp
  std::optional<Sighting> sight(const os::Process& process, const Path& home,
                                const std::optional<Conversation>& known) const override;
  Path first_sign(int pid, const Path& home) const override;

  // records.cpp
  TranscriptReader::Fold transcript_fold() const override;
};

/// The name of the folder under projects/ for conversations in `cwd`.
std::string claude_project_slug(const Path& cwd);
/// Every projects/*/ID.jsonl: a transcript moves when its conversation changes folder.
std::vector<Path> find_claude_transcripts(const Path& home, std::string_view id);

} // namespace detach
