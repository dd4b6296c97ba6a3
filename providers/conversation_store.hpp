// Where an agent keeps its conversations, and which of its files belong to one.
#pragma once

#include "core/session/meta.hpp"

namespace detach {

/// A file that would be, or is, at `path`, with its content at `content`.
struct TranscriptFile {
  Path path;
  Path content;
};

struct FoundConversation {
  Path transcript;
  Path cwd;
};

class ConversationStore {
public:
  virtual ~ConversationStore() = default;

  /// The agent's files that may be transcripts of `conversation`. One that the agent has
  /// compressed goes by its plain name, here and below (core/store/stored_file.hpp).
  virtual std::vector<Path> candidates(const Conversation& conversation) const = 0;
  /// Those of `files` that really are its transcripts, or that it depends on. None if its own is
  /// missing or invalid.
  virtual std::vector<TranscriptFile> select(std::string_view id,
                                             std::vector<TranscriptFile> files) const = 0;
  /// Whether the agent could read `file` as the transcript that its name says it is.
  virtual bool is_valid(const TranscriptFile& file) const = 0;
  /// The folder that the conversation in this transcript works in.
  virtual std::optional<Path> cwd_of(const Path& transcript) const = 0;
  /// Folders with the conversation's other files. They need not exist.
  virtual std::vector<Path> companions(const Conversation&) const { return {}; }

  /// Whether a file of that conversation may be at this path below the config folder.
  virtual bool owns(const Path& relative, std::string_view id) const = 0;
  /// Whether that file of its own may come from elsewhere: only one that is known to be a record of
  /// what was said, which the agent neither runs, takes orders from nor writes back.
  virtual bool may_travel(const Path& relative) const = 0;
  /// Refuses the files of `staged` if they are incomplete, or would change another conversation in
  /// the config folder of `here`.
  virtual Result<> check_arrival(const Conversation& /*staged*/,
                                 const Conversation& /*here*/) const {
    return {};
  }
  /// Changes imported files so that they grant the agent nothing, and says what it took away.
  virtual Result<Words> disarm(const Conversation& /*staged*/) const { return Words{}; }
  /// Moves the conversation to where an agent that runs in `cwd` looks for it.
  virtual Result<> settle_in(const Conversation&, const Path& /*cwd*/) const { return {}; }
  /// Where that file belongs today, which differs if the agent has moved it since.
  virtual Path place(const Conversation& conversation, const Path& relative) const = 0;
  /// Where it belongs for a conversation that works in `cwd`.
  virtual Path relocate(const Path& relative, const Path& /*cwd*/) const { return relative; }
  /// Whether any process, managed or not, has the conversation open.
  virtual bool is_in_use(const Conversation& conversation) const = 0;
  /// Whether the agent has itself cut a transcript back to `offset`, so that the rest of the copy
  /// `kept` is no longer part of the conversation. Both are open for reading.
  virtual bool has_taken_back(int /*live*/, int /*kept*/, std::uint64_t /*offset*/) const {
    return false;
  }
  /// For an agent that takes permissions from its transcript: before a resume and after an import,
  /// makes that grant no more than the session had. Returns notes if it has changed the file.
  virtual Result<std::optional<Words>> withdraw_grants(const Meta&) const { return std::nullopt; }
  /// Without it, `back_up_shared_state` is never called.
  virtual bool has_shared_state() const { return false; }
  /// Now and then, copies what the agent shares between conversations into `folder`.
  virtual Result<> back_up_shared_state(const Path& /*home*/, const Path& /*folder*/) const {
    return {};
  }

  // An agent that keeps conversations in a database has no transcript files. Its store keeps a
  // mirror of each conversation's rows instead, which all else takes for the transcript.

  /// Appends to the mirror what has changed. `Code::failed` is worth another try.
  virtual Result<> update_mirror(const Conversation&) const { return {}; }
  /// Whether the agent itself has all that is in the mirror. Nothing for one that keeps files.
  virtual std::optional<bool> has_all_mirrored(const Conversation&) const { return std::nullopt; }
  virtual void drop_mirror(const Conversation&) const {}

  /// The conversation's live transcripts.
  std::vector<Path> transcripts(const Conversation& conversation) const;
  std::optional<FoundConversation> find(const Conversation& conversation) const;
};

// Each agent's store.cpp defines one.
#define AGENT(name) const ConversationStore& name##_store();
#include "providers/agents.inc"
#undef AGENT

/// For a shell or an unknown agent, a store that has no files.
const ConversationStore& store_of(const ProviderName& provider);

} // namespace detach
