// The transcripts of Copilot CLI, Gemini CLI and opencode, as state and history read them.
#include "providers/agent.hpp"
#include "providers/copilot/permissions.hpp"
#include "providers/gemini/chats.hpp"
#include "providers/history.hpp"
#include "providers/opencode/disarm.hpp"
#include "tests/fuzz/scratch.hpp"
#include "tests/fuzz/targets.hpp"

#include <fcntl.h>

namespace detach::fuzz {
namespace {

struct CheckingSink : history::Sink {
  void said(const history::Entry& entry) override { expect(is_utf8(entry.text)); }
  void used(const history::Usage& usage) override {
    expect(!usage.key.empty());
    expect(std::min({usage.input, usage.output, usage.cache_read, usage.cache_write}) >= 0);
  }
};

/// A transcript that is followed as it grows adds up to the same as one that is read at once.
Transcript read_records(std::string_view agent, const Path& file, std::string_view input) {
  const ProviderName provider{std::string{agent}};
  const auto fold = agent_of(provider).transcript_fold();
  const auto output = os::open_file(file, O_WRONLY | O_CREAT).value();
  TranscriptReader follower{fold};
  for (const auto half : {input.substr(0, input.size() / 2), input.substr(input.size() / 2)}) {
    expect(os::write_all(output.get(), half).has_value());
    follower.catch_up(file);
  }
  auto whole = TranscriptReader{fold}.catch_up(file);
  expect(whole == follower.catch_up(file) && whole.turns.size() <= kept_turns);

  const history::Source source{file, file};
  history::Cursor cursor;
  CheckingSink sink;
  history_of(provider).identify(source);
  expect(history_of(provider).read(source, cursor, sink).has_value());
  return whole;
}

} // namespace

void copilot_records(std::string_view input) {
  const Scratch scratch;
  const auto transcript = read_records("copilot", scratch.path / "events.jsonl", input);
  const auto withdrawal = copilot::plan_withdrawal(transcript, {});
  for (json::Parser parser; const auto line : split(withdrawal.records, '\n'))
    expect(parser.parse(line).has_value());
}

void gemini_records(std::string_view input) {
  const Scratch scratch;
  const auto file = scratch.path / "session-2026-01-01T00-00-11111111.jsonl";
  read_records("gemini", file, input);
  gemini_chats::conversation_in(file);
  gemini_chats::has_prompt(file);
  gemini_chats::is_resumable(file);
}

void opencode_records(std::string_view input) {
  using opencode::Table;
  const Scratch scratch;
  read_records("opencode", scratch.path / "ses_1.jsonl", input);
  // A row that has been disarmed has nothing left to take away.
  for (const auto line : split(input, '\n'))
    for (const auto table : {Table::session, Table::message, Table::part})
      if (const auto row = opencode::disarm(table, opencode::data_of(line), true))
        expect(opencode::disarm(table, *row, true) == *row);
}

} // namespace detach::fuzz
