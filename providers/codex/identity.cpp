// Which conversations a Codex process is in, from the locks and rollouts that it holds open.
#include "core/base/encoding.hpp"
#include "providers/codex/codex.hpp"
#include "providers/codex/rollout.hpp"

#include <algorithm>

#include <fcntl.h>
#include <unistd.h>

namespace detach {
namespace {

constexpr std::string_view locks_folder = "thread-writer-locks";
constexpr std::string_view title_index = "session_index.jsonl";
/// Titles are appended, and that of a conversation in use is near the end.
constexpr off_t title_search_bytes = 256 * limits::kib;

OpenConversation& entry_for(std::vector<OpenConversation>& open, const std::string& id) {
  const auto found = std::ranges::find(open, id, &OpenConversation::id);
  return found != open.end() ? *found : open.emplace_back(id);
}

} // namespace

bool Codex::has_process_name(std::string_view name) const {
  // Releases that are installed by hand keep their platform in the name.
  return name == "codex" || name.starts_with("codex-x86_64") || name.starts_with("codex-aarch64");
}

/// A rollout begins at a thread's first prompt and at a rewind, in the folder of the day.
std::vector<Path> Codex::signs_of_new_transcripts(const Path& home) const {
  return {home / "history.jsonl", home / format_local(now(), "sessions/%Y/%m/%d/")};
}

Path Codex::first_sign(int, const Path& home) const {
  return home / locks_folder / "";
}

std::optional<Sighting> Codex::sight(const os::Process& process, const Path& home,
                                     const std::optional<Conversation>&) const {
  Sighting sighting{.watch = {first_sign(process.id.pid, home), home / title_index}};
  auto& open = sighting.conversations;
  // In name order, a later segment of a rewound thread comes after an earlier one.
  for (const auto& file : os::files_open_for_writing(process.id.pid)) {
    if (file.parent_path().filename() == locks_folder && is_uuid(file.stem().native())) {
      entry_for(open, file.stem()).opened_at = os::modified_at(file).value_or(Time{});
    } else if (const auto head = is_rollout(file) ? read_rollout_head(file) : std::nullopt) {
      auto& conversation = entry_for(open, head->id);
      conversation.transcript = file;
      conversation.is_sub_agent = head->parent.has_value();
      sighting.watch.push_back(file);
    }
  }
  return open.empty() ? std::nullopt : std::optional{sighting};
}

std::optional<std::string> Codex::find_title(const Conversation& conversation) const {
  const auto index = os::open_file(conversation.home / title_index, O_RDONLY | O_NONBLOCK);
  if (!index)
    return std::nullopt;
  const auto start = std::max<off_t>(0, lseek(index->get(), 0, SEEK_END) - title_search_bytes);
  std::optional<std::string> title;
  json::Parser parser;
  read_lines(index->get(), start, [&](std::string_view line) {
    if (line.contains(conversation.id))
      if (const auto name = parser.parse(line).value_or(json::View{})["thread_name"].string())
        title = *name;
    return true;
  });
  return title;
}

} // namespace detach
