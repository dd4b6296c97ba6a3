// A folder for each conversation, of which the transcript alone is enough to resume it.
#include "core/store/stored_file.hpp"
#include "providers/conversation_store.hpp"
#include "providers/copilot/copilot.hpp"
#include "providers/copilot/permissions.hpp"
#include "providers/outside/agent_processes.hpp"

#include <algorithm>

#include <fcntl.h>
#include <unistd.h>

namespace detach {
namespace copilot {
namespace {

/// Beside the transcript, without its locks and its backups.
constexpr std::string_view companion_names =
    "workspace.yaml plan.md checkpoints files research rewind-file-snapshots";

/// Calls `find` with each record from `offset` on until it returns true, and says whether it did.
bool has_record(int fd, std::uint64_t offset, const std::function<bool(json::View)>& find) {
  json::Parser parser;
  bool is_found = false;
  read_lines(fd, offset, [&](std::string_view line) {
    is_found = find(parser.parse(line).value_or(json::View{}));
    return !is_found;
  });
  return is_found;
}

/// The data of the first record, if that begins a conversation.
void with_start(const Path& file, const std::function<void(json::View)>& take) {
  search_first_records(file, [&](json::View record) {
    if (record["type"].text() == "session.start")
      take(record["data"]);
    return true;
  });
}

class Store final : public ConversationStore {
public:
  std::vector<Path> candidates(const Conversation& conversation) const override {
    const auto file = folder_of(conversation.home, conversation.id) / transcript_name;
    return os::exists(file) ? std::vector{file} : std::vector<Path>{};
  }

  std::vector<TranscriptFile> select(std::string_view id,
                                     std::vector<TranscriptFile> files) const override {
    std::erase_if(files, [&](const TranscriptFile& file) {
      return file.path.parent_path().filename() != id || !is_valid(file);
    });
    return files;
  }

  bool is_valid(const TranscriptFile& file) const override {
    bool is_own = false;
    with_start(file.content, [&](json::View data) {
      is_own = data["sessionId"].text() == file.path.parent_path().filename();
    });
    return is_own;
  }

  std::optional<Path> cwd_of(const Path& transcript) const override {
    std::optional<Path> cwd;
    const auto handle = os::open_file(transcript, O_RDONLY | O_NONBLOCK);
    json::Parser parser;
    read_lines(handle ? handle->get() : -1, 0, [&](std::string_view line) {
      if (line.contains(R"("cwd")"))
        if (const auto named = folder_named_by(parser.parse(line).value_or(json::View{})))
          cwd = *named;
      return true;
    });
    return cwd;
  }

  std::vector<Path> companions(const Conversation& conversation) const override {
    std::vector<Path> paths;
    for (const auto name : split(companion_names, ' '))
      paths.push_back(folder_of(conversation.home, conversation.id) / name);
    return paths;
  }

  bool owns(const Path& relative, std::string_view id) const override {
    const Words parts{relative.begin(), relative.end()};
    return parts.size() > 2 && parts[0] == conversations_folder && parts[1] == id &&
           (may_travel(relative) || is_listed(companion_names, parts[2]));
  }

  /// The model is told to follow its plan, and a rewind writes snapshots into the project.
  bool may_travel(const Path& relative) const override {
    return std::distance(relative.begin(), relative.end()) == 3 &&
           relative.filename() == transcript_name;
  }

  /// What detach cannot read, it could not withdraw.
  Result<> check_arrival(const Conversation& staged, const Conversation&) const override {
    json::Parser parser;
    bool hides_grant = false;
    for (const auto& file : transcripts(staged))
      TRY(read_stored_lines(file, [&](std::string_view line) {
        hides_grant = (may_spell(line, "schedule_created") || may_spell(line, "mode_changed")) &&
                      !parser.parse(line);
        return !hides_grant;
      }));
    if (hides_grant)
      return fail(Code::invalid, "its transcript has a damaged record of a mode or a schedule");
    return {};
  }

  Path place(const Conversation& conversation, const Path& relative) const override {
    return conversation.home / relative;
  }

  /// Its own lock is taken only at the first prompt after a resume.
  bool is_in_use(const Conversation& conversation) const override {
    return is_open_in_any_process(conversation);
  }

  /// Esc before any reply takes the prompt out again. /rewind takes out more, and says so.
  bool has_taken_back(int live, int kept, std::uint64_t offset) const override {
    int left = 3;
    bool is_rewound = false;
    has_record(live, offset, [&](json::View record) {
      is_rewound = record["data"]["infoType"].text() == "rewind";
      return is_rewound || --left == 0;
    });
    return is_rewound || !has_record(kept, offset, [](json::View record) {
             return record["type"].text() == "assistant.message";
           });
  }

  Result<std::optional<Words>> withdraw_grants(const Meta& meta) const override {
    const auto& conversation = *meta.conversation;
    if (const auto blank = blank_transcript(meta);
        !blank.empty() && candidates(conversation).empty()) {
      const auto folder = folder_of(conversation.home, conversation.id);
      TRY(os::make_folders(folder));
      TRY(os::replace_file(folder / transcript_name, blank));
    }
    const auto files = transcripts(conversation);
    if (files.empty())
      return std::nullopt;
    const auto handle = TRY(os::open_file(files.front(), O_RDONLY | O_NOFOLLOW));
    // From the very start, since a grant is recorded only once.
    Transcript recorded;
    const auto fold = Copilot{}.transcript_fold();
    json::Parser parser;
    const auto end_of_lines = read_lines(handle.get(), 0, [&](std::string_view line) {
      fold(parser.parse(line).value_or(json::View{}), recorded);
      return true;
    });
    auto [records, notes] = plan_withdrawal(recorded, meta);
    if (records.empty())
      return std::nullopt;
    // Copilot drops a torn line at the end too, but not one with records after it.
    const auto output = TRY(os::open_file(files.front(), O_WRONLY | O_NOFOLLOW));
    if (ftruncate(output.get(), static_cast<off_t>(end_of_lines)) != 0)
      return fail_errno("cannot write {}", files.front().native());
    TRY(within(files.front().native(), os::write_at(output.get(), records, end_of_lines)));
    TRY(os::sync_file(output.get()));
    return std::move(notes);
  }
};

} // namespace
} // namespace copilot

const ConversationStore& copilot_store() {
  static const copilot::Store store;
  return store;
}

} // namespace detach
