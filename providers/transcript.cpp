#include "providers/transcript.hpp"

#include "core/store/stored_file.hpp"

#include <algorithm>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace detach {
namespace {

constexpr std::size_t piece_bytes = 64 * limits::kib;
constexpr std::size_t longest_line = 64 * limits::mib;
/// All that is wanted from a transcript repeats with every turn, so an old one is read from here.
constexpr std::uint64_t first_read_bytes = 32 * limits::mib;
constexpr int first_records = 200;

} // namespace

Turn& Transcript::begin_turn(std::string_view id, Time at) {
  if (turns.size() == kept_turns)
    turns.pop_front();
  used_at = at;
  reply_message.clear();
  open_calls = {};
  return turns.emplace_back(std::string{id}, TurnState::working, at, at);
}

Choices with_recorded_choices(Choices saved, const Transcript& transcript) {
  Choices record;
  record.set(choice::last_record, transcript.permissions_record);
  const auto name = record.get(choice::last_record);
  if (!name.empty() && name != saved.get(choice::last_record)) {
    saved.update(transcript.permissions);
    saved.update(record);
  }
  saved.update(transcript.model_choices);
  return saved;
}

bool differs_lastingly(const std::optional<Conversation>& known, const Conversation& seen,
                       const Transcript& transcript) {
  auto compared = known.value_or(Conversation{});
  compared.context_used_tokens = seen.context_used_tokens;
  compared.context_window = seen.context_window;
  // Within a turn a name can come again, and would then pass for the one that was saved.
  const bool is_later_turn = compared.prompted_at && compared.prompted_at < seen.prompted_at;
  if (compared.prompted_at)
    compared.prompted_at = seen.prompted_at;
  Choices renamed{compared.choices};
  renamed.set(choice::last_record, transcript.permissions_record);
  if (is_later_turn &&
      renamed.words() == with_recorded_choices(Choices{compared.choices}, transcript).words())
    compared.choices = renamed.words();
  return compared != seen;
}

std::uint64_t read_lines(int fd, std::uint64_t offset,
                         const std::function<bool(std::string_view)>& take_while_true) {
  std::string piece(piece_bytes, '\0');
  std::string line;
  for (auto position = offset;;) {
    const auto count = pread(fd, piece.data(), piece.size(), static_cast<off_t>(position));
    if (count <= 0)
      return offset;
    for (std::string_view rest{piece.data(), static_cast<std::size_t>(count)}; !rest.empty();) {
      const auto end = rest.find('\n');
      const auto part = rest.substr(0, end == std::string_view::npos ? end : end + 1);
      rest.remove_prefix(part.size());
      position += part.size();
      const bool fits = position - offset <= longest_line;
      if (fits)
        line += part;
      if (end == std::string_view::npos)
        break;
      offset = position;
      if (fits && !take_while_true(line))
        return offset;
      line.clear();
    }
  }
}

bool may_spell(std::string_view line, std::string_view word) {
  constexpr std::array letter_escapes{R"(\u004)", R"(\u005)", R"(\u006)", R"(\u007)"};
  return line.contains(word) || std::ranges::any_of(letter_escapes, [&](const char* start) {
           return line.contains(start);
         });
}

void search_first_records(const Path& file, const std::function<bool(json::View)>& find) {
  const auto handle = os::open_file(file, O_RDONLY | O_NONBLOCK);
  if (!handle)
    return;
  json::Parser parser;
  int left = first_records;
  read_lines(handle->get(), 0, [&](std::string_view line) {
    return !find(parser.parse(line).value_or(json::View{})) && --left > 0;
  });
}

const Transcript& TranscriptReader::catch_up(const Path& file) {
  const auto handle = os::open_file(file, O_RDONLY | O_NONBLOCK);
  struct stat status{};
  if (!handle || fstat(handle->get(), &status) != 0)
    return transcript_;
  const auto size = static_cast<std::uint64_t>(status.st_size);
  if (status.st_ino != inode_ || size < offset_) {
    transcript_ = {};
    inode_ = status.st_ino;
    offset_ = size - std::min(size, first_read_bytes);
  }
  if (size == transcript_.bytes)
    return transcript_;
  json::Parser parser;
  offset_ = read_lines(handle->get(), offset_, [&](std::string_view line) {
    // A crash leaves a torn line, and the agent then writes on after it.
    if (const auto record = parser.parse(line))
      fold_(*record, transcript_);
    return true;
  });
  transcript_.bytes = size;
  return transcript_;
}

Transcript fold_stored_transcript(const Path& file, TranscriptReader::Fold fold) {
  if (stored_form(file) == file)
    return TranscriptReader{fold}.catch_up(file);
  Transcript transcript;
  json::Parser parser;
  const auto read = read_stored_lines(file, [&](std::string_view line) {
    if (const auto record = parser.parse(line))
      fold(*record, transcript);
    return true;
  });
  // What comes before damage may since have been overruled.
  return read ? transcript : Transcript{};
}

} // namespace detach
