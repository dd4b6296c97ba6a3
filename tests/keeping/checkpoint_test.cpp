// Writing, verifying and restoring checkpoints, without a supervisor.
#include "providers/checkpoint/archive.hpp"
#include "providers/checkpoint/pieces.hpp"
#include "providers/conversation_store.hpp"
#include "tests/keeping/conversation.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <random>

#include <fcntl.h>

namespace detach::test {
namespace {

namespace fs = std::filesystem;

struct Fixture : Sandbox, KeptConversation {
  Fixture() : KeptConversation(root) {
    append(first);
    must(save());
  }
  using KeptConversation::folder;
  using KeptConversation::home;

  const std::string first = turn("one") + turn("two");
};

std::uint64_t bytes_read() {
  const auto counters = contents("/proc/thread-self/io");
  return parse_number<std::uint64_t>(split(split(counters, '\n').at(0), ' ').at(1)).value();
}

TEST_CASE_FIXTURE(Fixture, "a checkpoint takes whole lines, however the appends are cut") {
  std::mt19937 random{7}; // NOLINT(bugprone-random-generator-seed): repeatable on purpose.
  std::string rest;
  for (int number = 0; number < 12; ++number)
    rest += turn(std::string(random() % 50'000, 'x'));
  for (std::string_view left = rest; !left.empty();) {
    append(left.substr(0, 1 + random() % 70'000));
    const auto live = contents(transcript);
    left = std::string_view{rest}.substr(live.size() - first.size());
    must(save());
    CHECK(must(verify()).manifest.transcripts.at(0).piece.length == live.rfind('\n') + 1);
  }
  CHECK(recovered() == first + rest);
}

TEST_CASE_FIXTURE(Fixture, "a checkpoint reads what was appended, not what exists") {
  append(turn(std::string(20 * limits::mib, 'x')));
  must(save());
  const auto file = must(os::open_file(transcript, O_WRONLY | O_APPEND));
  must(os::write_all(file.get(), turn("three")));
  const auto before = bytes_read();
  CHECK(must(checkpoint::write(folder, {conversation(), "/project", false})).changed);
  CHECK(bytes_read() - before < limits::mib);
  CHECK_FALSE(must(save()).changed);
}

TEST_CASE_FIXTURE(Fixture, "a source that goes bad never destroys the last good checkpoint") {
  SUBCASE("removed") {
    fs::remove(transcript);
  }
  SUBCASE("emptied") {
    write_file(transcript, "");
  }
  SUBCASE("shrunk") {
    write_file(transcript, turn("one"));
  }
  SUBCASE("zeroed") {
    write_file(transcript, std::string(first.size() * 2, '\0'));
  }
  SUBCASE("rewritten") {
    write_file(transcript, turn("other"));
  }
  CHECK(must(save()).warning.value_or("") == Containing{"the last good checkpoint is kept"});
  CHECK(recovered() == first);
}

TEST_CASE_FIXTURE(Fixture,
                  "recovery replaces a transcript that is behind or invalid, and keeps it") {
  std::string live;
  SUBCASE("behind") {
    live = turn("one");
  }
  SUBCASE("torn") {
    live = first.substr(0, first.size() - 9);
  }
  SUBCASE("invalid") {
    live = std::string(first.size() * 2, '\0');
  }
  write_file(transcript, live);
  CHECK(join(must(restore()), "") == Containing{"is kept as"});
  CHECK(contents(transcript) == first);
  CHECK(contents(os::list_folder(replaced).at(0)) == live);
}

TEST_CASE_FIXTURE(Fixture, "recovery never replaces newer turns") {
  std::string live;
  SUBCASE("ahead") {
    live = first + turn("three");
  }
  SUBCASE("ahead, with a bad line") {
    live = first + "{\"torn\n" + turn("three");
  }
  SUBCASE("shorter, but with a turn of its own") {
    live = turn("one") + turn("2");
  }
  write_file(transcript, live);
  must(restore());
  CHECK(contents(transcript) == live);
  CHECK_FALSE(os::exists(replaced));
}

TEST_CASE_FIXTURE(Fixture,
                  "companions come back in their newest version, and only the conversation's") {
  const auto team = [&](std::string_view name) { return home / "teams" / name / "config.json"; };
  const auto result = transcript.parent_path() / id / "tool-results" / "é $x.txt";
  const auto foreign = home / "file-history" / "99999999-2222-4333-a444-555555555555" / "b";
  write_file(team("ours"), fmt::format(R"({{"leadSessionId":"{}"}})", id));
  write_file(team("theirs"), R"({"leadSessionId":"another"})");
  write_file(result, "result");
  write_file(foreign, "foreign");
  // More versions than there may be archives.
  for (int version = 0; version < 40; ++version) {
    write_file(companion, std::to_string(version));
    must(save());
  }
  fs::create_symlink(foreign, companion.parent_path() / "link");
  must(save());
  CHECK(must(verify()).manifest.archives.size() < 32);
  CHECK(recovered() == first);
  CHECK(contents(companion) == "39");
  CHECK(contents(result) == "result");
  CHECK(checkpoint::files_below(home).size() == 4);
  CHECK(os::exists(team("ours")));

  write_file(companion, "the agent's newer version");
  must(restore());
  CHECK(contents(companion) == "the agent's newer version");
}

TEST_CASE_FIXTURE(Fixture,
                  "a damaged or foreign checkpoint is refused before anything is written") {
  auto manifest = must(load_manifest(folder));
  const auto add_archive = [&](const Path& member) {
    must(checkpoint::write_archive(folder / "a.tar.zst", {{member, transcript}}));
    const auto archive = must(checkpoint::Source::open(folder / "a.tar.zst"));
    manifest.archives.push_back(checkpoint::extend_hash({"a.tar.zst"}, archive, archive.size));
  };
  auto& copy = manifest.transcripts.at(0);
  SUBCASE("a changed byte") {
    write_file(folder / copy.piece.name, turn("one") + turn("twO"));
  }
  SUBCASE("a missing copy") {
    fs::remove(folder / copy.piece.name);
  }
  SUBCASE("another conversation") {
    manifest.id = "99999999-2222-4333-a444-555555555555";
  }
  SUBCASE("a path that leaves the folder") {
    copy.path = "projects/../.." / copy.path.filename();
  }
  SUBCASE("an absolute member") {
    add_archive(root / "escaped");
  }
  SUBCASE("a member with ..") {
    add_archive(Path{"tasks"} / id / "../../../escaped");
  }
  SUBCASE("another conversation's member") {
    add_archive("tasks/99999999-2222-4333-a444-555555555555/1");
  }
  SUBCASE("the agent's settings") {
    add_archive("settings.json");
  }
  must(save_manifest(folder, manifest));
  must(os::remove_tree(home));
  const auto outcome = restore();
  REQUIRE_FALSE(outcome);
  CHECK(outcome.error().code == Code::invalid);
  CHECK_FALSE(os::exists(home));
  CHECK_FALSE(os::exists(root / "escaped"));
}

TEST_CASE_FIXTURE(Fixture, "recovery writes through no link") {
  write_file(companion, "old");
  must(save());
  must(os::remove_tree(companion.parent_path()));
  fs::remove(transcript);
  fs::create_symlink(project, companion.parent_path());
  CHECK(restore().error().message == Containing{"is a link"});
  CHECK_FALSE(os::exists(project / companion.filename()));
  CHECK_FALSE(os::exists(transcript));
}

TEST_CASE_FIXTURE(Fixture, "a transcript that has moved is continued, not copied again") {
  const auto moved = home / "projects" / "-elsewhere" / transcript.filename();
  write_file(moved, first + turn("three"));
  fs::remove(transcript);
  CHECK_FALSE(must(save()).warning);
  CHECK(must(load_manifest(folder)).transcripts.size() == 1);
  must(os::remove_tree(home));
  must(restore());
  CHECK(contents(moved) == first + turn("three"));
}

TEST_CASE_FIXTURE(Fixture, "what a crash has left is swept, even if nothing else has changed") {
  write_file(folder / "replaced.tar.zst", "x");
  CHECK_FALSE(must(save()).changed);
  CHECK_FALSE(os::exists(folder / "replaced.tar.zst"));
  CHECK(recovered() == first);
}

TEST_CASE_FIXTURE(Fixture, "a manifest of a later format is left alone") {
  write_file(folder / manifest_file, R"({"schema":2})");
  CHECK(save().error().code == Code::incompatible);
  CHECK(os::list_folder(folder).size() == 2);
}

TEST_CASE("Codex's index is backed up whole while it is being written, and seldom") {
  const Sandbox box;
  const auto rows_in = [](const Path& file, const char* first = "") {
    sqlite3* database = nullptr;
    sqlite3_open(file.c_str(), &database);
    REQUIRE(sqlite3_exec(database, first, nullptr, nullptr, nullptr) == SQLITE_OK);
    int rows = 0;
    const auto count = [](void* total, int, char**, char**) {
      return ++*static_cast<int*>(total), 0;
    };
    sqlite3_exec(database, "SELECT * FROM threads", count, &rows, nullptr);
    return std::pair{rows, std::shared_ptr<sqlite3>{database, sqlite3_close}};
  };
  // It stays open, so that its rows are in the write-ahead log alone.
  const auto live = rows_in(
      box.home / "state_5.sqlite",
      "PRAGMA journal_mode=WAL; CREATE TABLE threads(id); INSERT INTO threads VALUES (1), (2)");
  const ProviderName codex{"codex"};
  const auto& store = store_of(codex);
  must(store.back_up_shared_state(box.home, box.root / "backups"));
  rows_in(box.home / "state_5.sqlite", "INSERT INTO threads VALUES (3)");
  must(store.back_up_shared_state(box.home, box.root / "backups"));

  auto backups = os::list_folder(box.root / "backups");
  std::erase_if(backups, [](const Path& file) { return file.extension() != ".sqlite"; });
  REQUIRE(backups.size() == 1);
  CHECK(rows_in(backups.front()).first == 2);
}

} // namespace
} // namespace detach::test
