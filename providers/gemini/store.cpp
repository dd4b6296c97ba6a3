// A Gemini CLI conversation is one transcript, and folders named after it in the same tmp/SLUG.
#include "core/base/encoding.hpp"
#include "core/store/stored_file.hpp"
#include "providers/conversation_store.hpp"
#include "providers/gemini/chats.hpp"
#include "providers/outside/agent_processes.hpp"
#include "providers/transcript.hpp"

#include <algorithm>

#include <fcntl.h>

namespace detach {
namespace {

/// Below tmp/SLUG: its sub-agents' transcripts, long results of tools, and its plans and tasks.
std::array<Path, 3> gemini_companions(std::string_view id) {
  return {Path{"chats"} / id, fmt::format("tool-outputs/session-{}", id), id};
}

/// What follows tmp/SLUG; empty for any other path.
Path below_gemini_project(const Path& relative) {
  const Words parts{relative.begin(), relative.end()};
  return parts.size() > 2 && parts[0] == "tmp" ? join(std::span{parts}.subspan(2), "/") : "";
}

Path gemini_project_of(const Path& transcript) {
  return transcript.parent_path().parent_path();
}

class GeminiStore final : public ConversationStore {
public:
  std::vector<Path> candidates(const Conversation& conversation) const override {
    if (const auto& known = conversation.transcript; known && os::exists(*known))
      return {*known};
    return gemini_chats::files_named_for(conversation.home, conversation.id);
  }

  std::vector<TranscriptFile> select(std::string_view id,
                                     std::vector<TranscriptFile> files) const override {
    std::erase_if(files, [&](const TranscriptFile& file) {
      return gemini_chats::conversation_in(file.content) != id || !is_valid(file);
    });
    return files;
  }

  /// A blank one cannot be resumed, and Gemini CLI deletes it.
  bool is_valid(const TranscriptFile& file) const override {
    const auto id = gemini_chats::conversation_in(file.content);
    return is_uuid(id) && gemini_chats::is_named_for(file.path, id) &&
           gemini_chats::has_prompt(file.content);
  }

  std::optional<Path> cwd_of(const Path& transcript) const override {
    return gemini_chats::project_of(gemini_project_of(transcript));
  }

  std::vector<Path> companions(const Conversation& conversation) const override {
    std::vector<Path> folders;
    for (const auto& transcript : candidates(conversation))
      for (const auto& folder : gemini_companions(conversation.id))
        folders.push_back(gemini_project_of(transcript) / folder);
    return folders;
  }

  bool owns(const Path& relative, std::string_view id) const override {
    const auto rest = below_gemini_project(relative);
    return (rest.parent_path() == "chats" && gemini_chats::is_named_for(rest, id)) ||
           std::ranges::any_of(gemini_companions(id), [&](const Path& folder) {
             return rest.native().starts_with(folder.native() + '/');
           });
  }

  bool may_travel(const Path& relative) const override {
    const auto rest = below_gemini_project(relative).native();
    return (rest.starts_with("chats/") && rest.ends_with(".jsonl")) ||
           rest.starts_with("tool-outputs/");
  }

  Result<> check_arrival(const Conversation& staged, const Conversation& here) const override;
  Result<Words> disarm(const Conversation& staged) const override;

  Path place(const Conversation& conversation, const Path& relative) const override {
    const auto live = transcripts(conversation);
    if (live.empty())
      return conversation.home / relative;
    // A checkpoint that was made under a mistaken home has its transcript at a path of no project.
    const auto rest = below_gemini_project(relative);
    return gemini_project_of(live.back()) / (rest.empty() ? "chats" / relative.filename() : rest);
  }

  Path relocate(const Path& relative, const Path& cwd) const override {
    return Path{"tmp"} / gemini_chats::usual_slug(cwd) / below_gemini_project(relative);
  }

  Result<> settle_in(const Conversation& conversation, const Path& cwd) const override;

  bool is_in_use(const Conversation& conversation) const override {
    return is_open_in_any_process(conversation);
  }
};

Result<> GeminiStore::check_arrival(const Conversation& staged, const Conversation& here) const {
  // Gemini CLI deletes conversations by the start of their id.
  for (const auto& file : gemini_chats::files_named_for(here.home, here.id))
    if (const auto other = gemini_chats::conversation_in(file); !other.empty() && other != here.id)
      return fail(Code::refused, "its id begins like that of {}, and Gemini CLI would mix them up",
                  other);
  json::Parser parser;
  bool names_another = false;
  for (const auto& file : transcripts(staged))
    TRY(read_stored_lines(file, [&](std::string_view line) {
      const auto parsed = parser.parse(line);
      // A resume glues its own id to a line that a crash has torn.
      const auto glued = line.rfind(fmt::format(R"({{"$set":{{"sessionId":"{}")", staged.id));
      names_another |= !parsed && (glued == 0 || may_spell(line.substr(0, glued), "\"sessionId\""));
      const auto record = parsed.value_or(json::View{});
      for (const auto id : {record["sessionId"], record["$set"]["sessionId"]})
        names_another |= !id.is_null() && id.text() != staged.id;
      return !names_another;
    }));
  if (names_another)
    return fail(Code::invalid, "its transcript takes the id of another conversation");
  return {};
}

/// A resume opens to the agent the folders that a transcript lists. A later record overrules that.
Result<Words> GeminiStore::disarm(const Conversation& staged) const {
  constexpr std::string_view no_folders = "{\"$set\":{\"directories\":[]}}\n";
  Words notes;
  for (const auto& file : transcripts(staged)) {
    bool may_list_folders = false;
    // By its letters, since Node may read a line that detach cannot. It never escapes a letter.
    const auto handle = TRY(os::open_file(file, O_RDWR | O_APPEND));
    std::uint64_t length = 0;
    const auto end = read_lines(handle.get(), 0, [&](std::string_view line) {
      length += line.size();
      may_list_folders =
          line != no_folders && (may_list_folders || may_spell(line, "\"directories\""));
      return true;
    });
    std::error_code ignored;
    const bool is_all_read = length == end && end == file_size(file, ignored);
    if (!may_list_folders && is_all_read)
      continue;
    TRY(os::write_all(handle.get(), fmt::format("{}{}", is_all_read ? "" : "\n", no_folders)));
    notes = {"any folders that were added to its workspace are left out; /directory adds them"};
  }
  return notes;
}

/// The slug of a project is whichever was free when Gemini CLI first ran there, so it differs after
/// the store was lost, on another machine, and in another folder.
Result<> GeminiStore::settle_in(const Conversation& conversation, const Path& cwd) const {
  const auto live = transcripts(conversation);
  if (live.empty())
    return {};
  const auto project = gemini_chats::project_folder(conversation.home, cwd);
  TRY(os::make_folders(project / "chats"));
  if (!gemini_chats::project_of(project))
    TRY(os::replace_file(project / gemini_chats::project_marker, cwd.native()));
  const auto bring = [&](const Path& from, const Path& rest) -> Result<> {
    if (!os::exists(from / rest) || os::exists(project / rest))
      return {};
    TRY(os::make_folders((project / rest).parent_path()));
    return os::move_file(from / rest, project / rest);
  };
  for (const auto& transcript : live) {
    // The transcript goes last, so that a move which is cut short is taken up again.
    for (const auto& folder : gemini_companions(conversation.id))
      TRY(bring(gemini_project_of(transcript), folder));
    TRY(bring(gemini_project_of(transcript), "chats" / transcript.filename()));
  }
  return {};
}

} // namespace

const ConversationStore& gemini_store() {
  static const GeminiStore store;
  return store;
}

} // namespace detach
