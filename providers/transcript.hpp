// Following an agent's transcript: a JSONL file that only grows, and can reach hundreds of MB.
#pragma once

#include "core/base/json.hpp"
#include "core/session/record.hpp"
#include "providers/choices.hpp"
#include "providers/open_calls.hpp"

#include <deque>

namespace detach {

struct Turn {
  std::string id;
  TurnState state = TurnState::working;
  Time started_at;
  /// Of the last record that moved it on.
  Time changed_at;
  /// The start of the prompt.
  std::string prompt;
  /// The agent's last message.
  std::string reply;
  /// The model has said that this message is its last.
  bool reply_is_final = false;
  std::optional<std::string> error;
  /// Agents that it left working in the background.
  int background = 0;
  /// The agent began it by itself, as after a usage limit or when a background task ends.
  bool is_automatic = false;
  /// By when the agent goes on by itself after the usage limit that ended it, if it still runs.
  std::optional<Time> continues_by;
  /// A usage limit ended it.
  bool is_limited = false;
  std::optional<Time> limit_resets_at;
  /// Its error is of a kind that passes, such as an overloaded API.
  bool is_error_passing = false;
  /// If a slash command began it, `prompt` is what the command stands for.
  bool expands_commands = false;

  bool operator==(const Turn&) const = default;
};

/// What the records so far add up to.
struct Transcript {
  std::optional<std::string> model;
  std::optional<std::string> title;
  bool title_is_users = false;
  std::optional<std::int64_t> context_used_tokens;
  std::optional<std::int64_t> context_window;
  /// When its user last turned to this conversation.
  Time used_at;
  /// The latest few, oldest first.
  std::deque<Turn> turns;
  /// The message that the last turn's `reply` is made of.
  std::string reply_message;
  std::uint64_t bytes = 0;
  /// The permissions last recorded, and a name for that record.
  Choices permissions;
  std::string permissions_record;
  /// The model and effort last chosen.
  Choices model_choices;
  /// The prompts that the agent has scheduled for itself, each with the last time it may run.
  std::map<std::string, Time, std::less<>> scheduled;
  /// Of the last turn.
  OpenCalls open_calls;

  Turn& begin_turn(std::string_view id, Time at);
  const Turn* last_turn() const { return turns.empty() ? nullptr : &turns.back(); }
  bool operator==(const Transcript&) const = default;
};

/// `saved` with what `transcript` has recorded since. Its permissions count only if their record
/// is new: a later key press or launch may have changed them without leaving one.
Choices with_recorded_choices(Choices saved, const Transcript& transcript);

/// Whether a crash must not lose the difference. Token counts are saved at the end, and the time of
/// a later prompt with its turn. The name of that turn's record of permissions can wait too, if
/// reading the record again would change nothing.
bool differs_lastingly(const std::optional<Conversation>& known, const Conversation& seen,
                       const Transcript& transcript);

inline constexpr std::size_t kept_prompt_bytes = 1024;
inline constexpr std::size_t kept_turns = 8;

/// Whether a request that an API answered with that HTTP status may succeed if it is made again.
constexpr bool is_passing_status(std::int64_t status) {
  return status == 408 || status == 429 || status >= 500;
}

/// Reads lines in pieces, so that memory does not grow with the file. A line past the limit is
/// skipped. Returns the offset after the last whole line.
std::uint64_t read_lines(int fd, std::uint64_t offset,
                         const std::function<bool(std::string_view)>& take_while_true);

/// Whether a line that detach cannot parse may have `word` for an agent's more lenient parser,
/// spelled out or with an escaped letter.
bool may_spell(std::string_view line, std::string_view word);

/// Calls `find` with each of the first records of `file` until it returns true.
void search_first_records(const Path& file, const std::function<bool(json::View)>& find);

class TranscriptReader {
public:
  using Fold = void (*)(json::View record, Transcript& transcript);

  explicit TranscriptReader(Fold fold) : fold_(fold) {}

  /// Reads what was appended to `file`, which may have moved, and starts over if it was replaced.
  const Transcript& catch_up(const Path& file);

private:
  Fold fold_;
  Transcript transcript_;
  std::uint64_t inode_ = 0;
  std::uint64_t offset_ = 0;
};

/// What the transcript of an agent that is not running adds up to. It may be compressed.
Transcript fold_stored_transcript(const Path& file, TranscriptReader::Fold fold);

} // namespace detach
