// The parts of searching and reading that need no process.
#include "core/base/folding.hpp"
#include "history/text_index.hpp"
#include "history/usage_records.hpp"
#include "tests/history/archive.hpp"
#include "tests/keeping/power_cut.hpp"

#include <random>

namespace detach::test {
namespace {

struct MemoryIndex {
  MemoryIndex() { must(history::create_tables(database, index)); }

  void write(std::int64_t source, const std::function<void(history::Sink&)>& give) {
    const auto writer = must(index.writer(database, source));
    give(*writer);
    must(writer->finish());
  }

  Words candidates(std::string_view term) {
    Words texts;
    for (const auto chunk : must(history::candidate_chunks(database, term)))
      must(history::read_chunk(database, chunk, [&](SaidKind, std::string_view text) {
        if (!text.empty())
          texts.emplace_back(text);
        return true;
      }));
    return texts;
  }

  history::TextIndex index{false};
  sqlite::Database database = must(sqlite::Database::in_memory());
};

TEST_CASE_FIXTURE(MemoryIndex, "every part of a text leads to it, until it is cleared") {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the same texts each time.
  std::mt19937 random{1};
  const Words pieces{"a", "b", "c", "z", "9", " ", "\"", "*", "é", "語", std::string(1, '\0')};
  Words texts(50);
  for (std::int64_t source = 0; auto& text : texts) {
    while (text.size() < 60)
      text += pieces[random() % pieces.size()];
    write(++source, [&](history::Sink& sink) { sink.said({SaidKind::prompt, text}); });
  }
  std::size_t offered = 0;
  for (const auto& text : texts)
    for (std::size_t length = 1; length <= 20; ++length) {
      const auto found = candidates(fold_text(text).substr(random() % 25, length));
      CHECK(std::ranges::count(found, text) == 1);
      offered += length == 20 ? found.size() : 0;
    }
  CHECK(offered < 2 * texts.size());
  must(index.clear(database, 1));
  CHECK(must(history::candidate_chunks(database, fold_text(texts[0]))).empty());
}

TEST_CASE_FIXTURE(MemoryIndex, "later records replace, withdraw and rewind earlier ones") {
  write(1, [](history::Sink& sink) {
    sink.said({SaidKind::prompt, "kept", {}, "1"});
    sink.said({SaidKind::reply, "draft", {}, "2"});
    sink.said({SaidKind::prompt, "failed", {}, "3"});
  });
  write(2, [](history::Sink& sink) { sink.said({SaidKind::prompt, "other", {}, "3"}); });
  write(1, [](history::Sink& sink) {
    sink.said({SaidKind::prompt, "kept", {}, "1"});
    sink.said({SaidKind::reply, "final", {}, "2"});
    sink.withdrew("3");
    sink.said({SaidKind::tool_call, "ls", {}, "4"});
    sink.said({SaidKind::reply, "undone", {}, "5"});
    sink.said({SaidKind::title, "title"});
    sink.rewound_to("4");
  });
  CHECK(candidates("") == Words{"kept", "final", "title", "other"});
}

TEST_CASE("a place in folded text leads back to its character") {
  const std::string text = "Maß \n\t İx";
  REQUIRE(fold_text(text) == "mass ix");
  CHECK(unfolded_offset(text, 3) == text.find("ß"));
  CHECK(unfolded_offset(text, 5) == text.find("İ"));
  CHECK(unfolded_offset(text, 6) == text.find('x'));
  CHECK(unfolded_offset(text, 7) == text.size());
}

TEST_CASE_FIXTURE(Archive, "a sub-agent's usage counts once, also from a checkpoint's archive") {
  start_agent("claude", "job");
  take_turn(*this, "job", "one");
  const auto id = conversation("job");
  const auto row = [](int output) {
    return fmt::format(
        R"({{"type":"assistant","isSidechain":true,"message":{{"id":"sub","usage":{{"output_tokens":{}}}}}}})"
        "\n",
        output);
  };
  write_file(os::list_folder(home / ".claude/projects").at(0) / id / "subagents/agent-9.jsonl",
             row(1) + row(1000));
  take_turn(*this, "job", "two");
  ok({"stop", "job"});
  const auto output = [&] {
    Words notes;
    const auto all = must(history::load_usage(
        {paths(), environment}, {}, history::Inventory::Names::wanted,
        [](const auto&) { return Result<>{}; }, notes));
    REQUIRE(all.size() == 1);
    std::int64_t sum = 0;
    for (const auto& usage : all[0].records)
      sum += usage.output;
    return sum;
  };
  CHECK(output() == 1000 + 2 * 42);
  lose_transcripts();
  CHECK(output() == 1000 + 2 * 42);
}

} // namespace
} // namespace detach::test
