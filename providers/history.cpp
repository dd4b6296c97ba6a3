#include "providers/history.hpp"

#include "core/base/json_values.hpp"
#include "core/store/stored_file.hpp"
#include "providers/transcript.hpp"

#include <fcntl.h>

namespace detach::history {
namespace {

void add_values(json::View value, std::string& lines) {
  if (const auto text = value.string(); text && !text->empty())
    lines.append(lines.empty() ? "" : "\n").append(*text);
  for (const auto item : value.items())
    add_values(item, lines);
  for (const auto& [key, member] : json::members_of(value))
    add_values(member, lines);
}

/// Every search lists thousands of files, and taking a `Path` apart costs more than the system
/// call.
void add_transcripts(const std::string& folder, const std::string& relative, int depth,
                     std::vector<Source>& sources) {
  for (const auto& entry : os::entries_of(folder)) {
    std::string_view name = entry.name;
    const bool is_packed = name.ends_with(compressed_suffix);
    name.remove_suffix(is_packed ? compressed_suffix.size() : 0);
    const auto below = [&](const std::string& parent) {
      return fmt::format("{}/{}", parent, name);
    };
    if (name.ends_with(".jsonl")) {
      if (!is_packed || !os::exists(below(folder)))
        sources.push_back({below(relative), below(folder)});
    } else if (depth > 0 && !entry.is_regular_file) {
      add_transcripts(below(folder), below(relative), depth - 1, sources);
    }
  }
}

} // namespace

Result<> Reader::read(const Source& source, Cursor& cursor, Sink& sink) const {
  if (source.rows_version)
    return read_rows(source, cursor, sink);
  const auto end = source.length.value_or(UINT64_MAX);
  json::Parser parser;
  const auto take = [&](std::string_view line) {
    if (cursor.offset + line.size() > end)
      return false;
    cursor.offset += line.size();
    // A crash leaves a torn line, and the agent then writes on after it.
    if (const auto record = parser.parse(without_byte_order_mark(line)))
      read_record(*record, cursor, sink);
    return !sink.has_enough();
  };
  if (stored_form(source.content) != source.content) {
    std::uint64_t passed = 0;
    return read_stored_lines(source.content, [&](std::string_view line) {
      passed += line.size();
      return passed <= cursor.offset || take(line);
    });
  }
  const auto file = TRY(os::open_file(source.content, O_RDONLY | O_NONBLOCK));
  std::size_t refused = 0;
  const auto reached = read_lines(file.get(), cursor.offset, [&](std::string_view line) {
    refused = cursor.offset + line.size() > end ? line.size() : 0;
    return take(line);
  });
  // This also counts the lines that were too long to be given.
  cursor.offset = reached - refused;
  return {};
}

std::string argument_text(json::View arguments) {
  std::string lines;
  add_values(arguments, lines);
  return lines;
}

std::int64_t token_count(json::View count) {
  // Small enough that no sum of them overflows.
  constexpr std::int64_t most = std::int64_t{1} << 40;
  const auto given = count.integer().value_or(0);
  return given >= 0 && given <= most ? given : 0;
}

std::vector<Source> transcripts_below(const Path& home, const Path& folder, int depth) {
  std::vector<Source> sources;
  add_transcripts(home / folder, folder, depth, sources);
  return sources;
}

} // namespace detach::history

namespace detach {

const history::Reader& history_of(const ProviderName& provider) {
#define AGENT(name)                                                                                \
  if (provider.text() == #name)                                                                    \
    return name##_history();
#include "providers/agents.inc"
#undef AGENT
  static const history::Reader unknown;
  return unknown;
}

} // namespace detach
