#include "tests/fuzz/targets.hpp"

#include "core/base/json_fields.hpp"
#include "core/protocol/attach/input_scanner.hpp"
#include "core/protocol/channel.hpp"
#include "core/protocol/envelope.hpp"
#include "core/protocol/requests.hpp"
#include "core/protocol/terminal_requests.hpp"
#include "core/session/activity.hpp"
#include "core/store/queue.hpp"
#include "providers/agent.hpp"
#include "providers/checkpoint/archive.hpp"
#include "providers/checkpoint/portable.hpp"
#include "providers/checkpoint/record_check.hpp"
#include "providers/codex/rollout.hpp"
#include "tests/fuzz/scratch.hpp"
#include "transports/vt/terminal.hpp"

namespace detach::fuzz {
namespace {

/// The first four bytes are two sizes, and the resize comes half way.
void terminal(std::string_view input) {
  if (input.size() < 4)
    return;
  const auto side = [&](int index) { return 1 + static_cast<unsigned char>(input[index]) % 24; };
  vt::Terminal mirror{{side(0), side(1)}, 20};
  vt::Effects effects;
  const auto output = input.substr(4);
  mirror.feed(output.substr(0, output.size() / 2), effects);
  mirror.resize({side(2), side(3)}, effects);
  mirror.compact();
  mirror.feed(output.substr(output.size() / 2), effects);
  for (const auto& report : effects.status_reports)
    parse_program_status(report, {});
  expect(is_utf8(effects.retired + mirror.unretired() + mirror.recent_lines(30)));
  expect(!strip_styles(mirror.recent_lines(30)).contains('\x1b'));
  expect(mirror.cursor().row < side(3) && mirror.cursor().column < side(2));
  vt::Terminal{mirror.size(), 20}.feed(mirror.snapshot({}) + mirror.farewell(), effects);
}

void keys(std::string_view input) {
  InputScanner scanner;
  std::string passed;
  for (const auto& found : {scanner.scan(input.substr(0, input.size() / 2)),
                            scanner.scan(input.substr(input.size() / 2)), scanner.flush()})
    for (const auto& piece : found)
      passed += piece.bytes;
  expect(passed == input);
  has_suspend_key(input);
}

void messages(std::string_view input) {
  Channel channel{{}, std::string{input}, {}};
  if (const auto line = channel.next_line().value_or(std::nullopt)) {
    best_effort(protocol::parse_hello(*line));
    if (const auto start = json::parse<protocol::Start>(*line))
      expect(json::parse<protocol::Start>(json::dump(*start)).value().arguments ==
             start->arguments);
    best_effort(json::parse<protocol::Listing>(*line));
    best_effort(json::parse<protocol::Attach>(*line));
  }
  while (channel.next_frame().value_or(std::nullopt)) {
  }
}

void transcript(std::string_view input) {
  const Scratch scratch;
  checkpoint::could_be_written(input);
  read_rollout_head(scratch.write("packed", input));
  for (const auto& provider : {ProviderName{"claude"}, ProviderName{"codex"}}) {
    TranscriptReader reader{agent_of(provider).transcript_fold()};
    expect(reader.catch_up(scratch.write("t.jsonl", input)).bytes == input.size());
  }
}

constexpr std::string_view id = "11111111-2222-4333-a444-555555555555";

void manifest(std::string_view input) {
  const Scratch scratch;
  scratch.write(manifest_file, input);
  const auto named = load_manifest(scratch.path).value_or(Manifest{.id = std::string{id}});
  // It has none of the files that it names.
  expect(named.provider.is_shell() || !checkpoint::verify(scratch.path, named.provider, named.id));
}

void archive(std::string_view input) {
  const Scratch scratch;
  const auto file = scratch.write("export", input);
  if (const auto header = checkpoint::read_export_header(file, scratch.path / "work"))
    best_effort(checkpoint::import_checkpoint(
        file, {header->provider, header->id, scratch.path / "home"}, "/project",
        scratch.path / "checkpoint", scratch.path / "work"));
  for (const auto& written : checkpoint::files_below(scratch.path))
    expect(written == file || written.parent_path() == scratch.path / "checkpoint");
}

void queue_file(std::string_view input) {
  const Scratch scratch;
  scratch.write("queue.json", input);
  const auto queue = load_queue(scratch.path);
  const auto status = status_of(queue);
  expect(queue || status.paused);
  if (!queue)
    return;
  for (const auto& prompt : queue->waiting)
    expect(is_utf8(format_time(prompt.queued_at) + format_local_time(prompt.at.value_or(Time{}))));
  expect(json::parse<Queue>(json::dump(*queue)) == *queue);
}

} // namespace

std::span<const Target> targets() {
  static constexpr std::array all{
      Target{"terminal", terminal},         Target{"keys", keys},
      Target{"messages", messages},         Target{"transcript", transcript},
      Target{"manifest", manifest},         Target{"archive", archive},
      Target{"copilot", copilot_records},   Target{"gemini", gemini_records},
      Target{"opencode", opencode_records}, Target{"dialog", dialog},
      Target{"queue", queue_file},          Target{"git", git_output}};
  return all;
}

} // namespace detach::fuzz
