#pragma once

#include "providers/conversation_store.hpp"

namespace detach {

/// Rollouts under sessions/. A conversation spans its own segments, those that it was forked from,
/// and its sub-agents'.
class CodexStore final : public ConversationStore {
public:
  std::vector<Path> candidates(const Conversation& conversation) const override;
  std::vector<TranscriptFile> select(std::string_view id,
                                     std::vector<TranscriptFile> files) const override;
  bool is_valid(const TranscriptFile& file) const override;
  std::optional<Path> cwd_of(const Path& transcript) const override;
  bool owns(const Path& relative, std::string_view id) const override;
  bool may_travel(const Path&) const override { return true; }
  Path place(const Conversation& conversation, const Path& relative) const override;
  bool is_in_use(const Conversation& conversation) const override;

  // arrival.cpp
  Result<> check_arrival(const Conversation& staged, const Conversation& here) const override;

  // database.cpp
  bool has_shared_state() const override { return true; }
  Result<> back_up_shared_state(const Path& home, const Path& folder) const override;
};

} // namespace detach
