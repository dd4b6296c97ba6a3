// Bringing a cache up to date.
#include "core/base/encoding.hpp"
#include "core/platform/pause_point.hpp"
#include "core/store/stored_file.hpp"
#include "history/cache.hpp"
#include "providers/checkpoint/archive.hpp"
#include "providers/checkpoint/pieces.hpp"

#include <algorithm>
#include <unordered_map>

#include <unistd.h>

namespace detach::history {
namespace {

/// Less than this is read without a word, and at the usual priority.
constexpr std::uint64_t much_bytes = 8 * limits::mib;
constexpr Duration report_interval = 250ms;
constexpr Duration commit_interval = 3s;
constexpr int background_niceness = 10;

/// A row of `sources`, as far as every request needs it.
struct Stored {
  std::int64_t id = 0;
  Identity identity;
  /// Of the copy when all of it had been read.
  std::string version;
  Outline outline;
  std::uint64_t offset = 0;
  bool is_listed = false;

  bool has_content() const { return offset > 0 || !version.empty(); }
};

std::int64_t milliseconds_of(Time time) {
  return time.time_since_epoch().count();
}

bool is_plain_file(const Copy& copy) {
  return !copy.source.rows_version && !copy.is_archive && !copy.is_compressed;
}

/// The two ends of what has been read, which tell an append from a rewrite.
std::string mark_of(const Copy& copy, std::uint64_t offset) {
  std::error_code ignored;
  const auto file = checkpoint::Source::open(canonical(copy.source.content, ignored));
  const auto count = std::min<std::uint64_t>(offset, limits::kib);
  return file ? sha256_hex(file->read(0, count) + file->read(offset - count, count)) : "";
}

/// Keeps the outline, and stops a file's reader now and then.
class Outliner final : public Sink {
public:
  Outliner(Outline& outline, Writer& writer, Deadline pause)
      : outline_(outline), writer_(writer), pause_(pause) {}

  void said(const Entry& entry) override {
    if (entry.text.empty())
      return;
    outline_.note(entry);
    writer_.said(entry);
  }
  void withdrew(std::string_view key) override { writer_.withdrew(key); }
  void rewound_to(std::string_view key) override { writer_.rewound_to(key); }
  void worked_in(std::string_view folder) override { outline_.folder = folder; }
  void used(const Usage& usage) override { writer_.used(usage); }
  void reached(const PlanLimit& limit) override { writer_.reached(limit); }
  bool has_enough() const override { return has_paused_ = is_due(pause_); }
  bool has_paused() const { return has_paused_; }

private:
  Outline& outline_;
  Writer& writer_;
  Deadline pause_;
  mutable bool has_paused_ = false;
};

/// The transcripts among a checkpoint's small files, one at a time through `scratch`.
Result<> read_archived(const Copy& archive, const Path& scratch, Sink& sink) {
  return checkpoint::read_archive(
      archive.source.content, [&](const checkpoint::Entry& member) -> Result<> {
        if (member.name.extension() != ".jsonl")
          return {};
        const Source source{member.name, scratch / fmt::format("{:.16}", random_token())};
        TRY(os::make_folders(scratch));
        auto outcome = member.extract(source.content);
        if (Cursor cursor; outcome && archive.reader().identify(source))
          outcome = archive.reader().read(source, cursor, sink);
        unlink(source.content.c_str());
        return outcome;
      });
}

class Refresher {
public:
  Refresher(sqlite::Database& database, const Refresh& work) : database_(database), work_(work) {}

  Result<std::vector<KnownConversation>> run() {
    TRY(load());
    TRY(database_.run("BEGIN"));
    for (auto& copy : work_.inventory.copies)
      TRY(enter(copy));
    TRY(drop_unlisted());
    auto conversations = work_.inventory.conversations();
    TRY(clear_unchosen(conversations));
    std::erase_if(conversations, std::not_fn(work_.is_wanted));
    for (auto* copy : find_behind(conversations))
      TRY(catch_up(*copy));
    TRY(database_.run("COMMIT"));
    return conversations;
  }

private:
  Result<> load() {
    stored_.reserve(work_.inventory.copies.size());
    return database_.each(
        "SELECT name, id, conversation, part, is_sub_agent, version, folder, title, first, last,"
        " offset FROM sources",
        {}, [&](const sqlite::Row& row) {
          const auto text = [&](int column) { return std::string{row.text(column)}; };
          const auto time = [&](int column) { return Time{Duration{row.integer(column)}}; };
          stored_[text(0)] = {row.integer(1),
                              {text(2), text(3), row.integer(4) != 0},
                              text(5),
                              {text(6), text(7), time(8), time(9)},
                              static_cast<std::uint64_t>(row.integer(10))};
          return true;
        });
  }

  /// Gives the copy its row, which is made if it is new.
  Result<> enter(Copy& copy) {
    const auto name = copy.name();
    auto known = stored_.find(name);
    if (known == stored_.end()) {
      if (!copy.is_archive)
        copy.identity = copy.reader().identify(copy.source);
      if (!copy.identity)
        return {};
      const auto& [conversation, part, is_sub_agent] = *copy.identity;
      TRY(database_.run("INSERT INTO sources(name, home, content, conversation, part, is_sub_agent)"
                        " VALUES(?, ?, ?, ?, ?, ?)",
                        {name, copy.home->native(), copy.source.content.native(), conversation,
                         part, std::int64_t{is_sub_agent ? 1 : 0}}));
      const auto id = TRY(database_.integer("SELECT last_insert_rowid()"));
      known = stored_.emplace(name, Stored{id.value_or(0), *copy.identity}).first;
    }
    auto& stored = known->second;
    stored.is_listed = true;
    copy.identity = stored.identity;
    copy.outline = stored.outline;
    copy.row = stored.id;
    by_row_[stored.id] = &stored;
    return {};
  }

  /// What lies in a config folder that only other callers name is left for them.
  Result<> drop_unlisted() {
    for (const auto& [name, stored] : stored_) {
      if (stored.is_listed)
        continue;
      bool is_elsewhere = false;
      TRY(database_.each("SELECT home, content FROM sources WHERE id = ?", {stored.id},
                         [&](const sqlite::Row& row) {
                           is_elsewhere = !work_.inventory.looks_in(row.text(0)) &&
                                          os::exists(stored_form(row.text(1)));
                           return false;
                         }));
      if (is_elsewhere)
        continue;
      TRY(work_.contents.clear(database_, stored.id));
      TRY(database_.run("DELETE FROM sources WHERE id = ?", {stored.id}));
    }
    return {};
  }

  Result<> clear_unchosen(const std::vector<KnownConversation>& conversations) {
    std::vector<bool> is_chosen(work_.inventory.copies.size());
    for (const auto& conversation : conversations)
      for (const auto* copies : {&conversation.parts, &conversation.sub_agents})
        for (const auto* copy : *copies)
          is_chosen[copy - work_.inventory.copies.data()] = true;
    for (std::size_t index = 0; const auto& copy : work_.inventory.copies)
      if (!is_chosen[index++] && copy.identity && by_row_[copy.row]->has_content())
        TRY(clear(copy.row));
    return {};
  }

  Result<> clear(std::int64_t row) {
    TRY(work_.contents.clear(database_, row));
    return save(Copy{.row = row}, {}, "");
  }

  /// In the order of their rows, so that new entries go to the end of their table.
  std::vector<Copy*> find_behind(const std::vector<KnownConversation>& conversations) {
    std::vector<Copy*> behind;
    for (const auto& conversation : conversations) {
      behind.insert(behind.end(), conversation.parts.begin(), conversation.parts.end());
      if (work_.contents.covers_sub_agents())
        behind.insert(behind.end(), conversation.sub_agents.begin(), conversation.sub_agents.end());
    }
    std::erase_if(behind,
                  [&](const Copy* copy) { return by_row_[copy->row]->version == copy->version; });
    std::ranges::sort(behind, {}, &Copy::row);
    for (const auto* copy : behind)
      progress_.total_bytes += unread_bytes(*copy);
    if (progress_.total_bytes >= much_bytes) {
      std::ignore = nice(background_niceness);
      report_at_ = after(0ms);
    }
    return behind;
  }

  std::uint64_t unread_bytes(const Copy& copy) {
    const auto offset = by_row_[copy.row]->offset;
    return copy.size > offset ? copy.size - offset : copy.size;
  }

  /// Where the last reading stopped, if what follows was only appended.
  Result<std::optional<Cursor>> cursor_to_resume(const Copy& copy) {
    std::optional<Cursor> cursor;
    TRY(database_.each("SELECT offset, inode, mark, notes FROM sources WHERE id = ?", {copy.row},
                       [&](const sqlite::Row& row) {
                         const auto offset = static_cast<std::uint64_t>(row.integer(0));
                         const auto notes = json::parse<Words>(row.text(3));
                         const auto inode = static_cast<std::int64_t>(copy.inode);
                         const bool has_grown = is_plain_file(copy) && copy.size > offset &&
                                                inode == row.integer(1) &&
                                                mark_of(copy, offset) == row.text(2);
                         if (!notes || (!has_grown && !copy.source.rows_version))
                           return false;
                         cursor = {offset};
                         for (std::size_t index = 0; index + 1 < notes->size(); index += 2)
                           cursor->notes[(*notes)[index]] = (*notes)[index + 1];
                         return false;
                       }));
    return cursor;
  }

  Result<> catch_up(Copy& copy) {
    auto resumed = TRY(cursor_to_resume(copy));
    if (!resumed) {
      TRY(work_.contents.clear(database_, copy.row));
      copy.outline = {};
    }
    auto cursor = std::move(resumed).value_or(Cursor{});
    const auto read_before = progress_.read_bytes;
    const auto start = cursor.offset;
    // Only a plain file can be taken up again in its middle.
    const bool may_pause = is_plain_file(copy);
    for (bool is_done = false; !is_done;) {
      TRY(pause());
      const auto writer = TRY(work_.contents.writer(database_, copy.row));
      Outliner sink{copy.outline, *writer, may_pause ? after(report_interval) : Deadline{}};
      const auto read = copy.is_archive ? read_archived(copy, work_.scratch, sink)
                                        : copy.reader().read(copy.source, cursor, sink);
      TRY(writer->finish());
      if (!read && read.error().code != Code::not_found)
        work_.notes.push_back(within(copy.name(), read).error().message);
      is_done = !read || !sink.has_paused();
      TRY(save(copy, cursor, read && is_done ? copy.version : ""));
      progress_.read_bytes = read_before + (is_done ? unread_bytes(copy) : cursor.offset - start);
    }
    return {};
  }

  Result<> save(const Copy& copy, const Cursor& cursor, std::string_view version) {
    Words notes;
    for (const auto& [key, value] : cursor.notes)
      notes.insert(notes.end(), {key, value});
    const auto& outline = copy.outline;
    return database_.run(
        "UPDATE sources SET (version, folder, title, first, last, offset, inode, mark, notes) ="
        " (?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
        {version, outline.folder, outline.title, milliseconds_of(outline.first),
         milliseconds_of(outline.last), static_cast<std::int64_t>(cursor.offset),
         static_cast<std::int64_t>(copy.inode),
         is_plain_file(copy) ? mark_of(copy, cursor.offset) : "", json::dump(notes), copy.row});
  }

  /// Between two readings the rows agree with the cursors, so what is done can be kept.
  Result<> pause() {
    os::pause_point("history-reading");
    Result<> reported;
    if (is_due(report_at_)) {
      reported = work_.on_progress(progress_);
      report_at_ = after(report_interval);
    }
    if (!reported || is_due(commit_at_)) {
      TRY(database_.script("COMMIT; BEGIN"));
      commit_at_ = after(commit_interval);
    }
    return reported;
  }

  sqlite::Database& database_;
  const Refresh& work_;
  /// By name.
  std::unordered_map<std::string, Stored> stored_;
  std::unordered_map<std::int64_t, const Stored*> by_row_;
  protocol::Progress progress_;
  Deadline report_at_;
  Deadline commit_at_ = after(commit_interval);
};

} // namespace

Result<std::vector<KnownConversation>> refresh(sqlite::Database& database, const Refresh& work) {
  return Refresher{database, work}.run();
}

} // namespace detach::history
