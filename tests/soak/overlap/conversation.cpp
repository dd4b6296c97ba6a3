#include "tests/soak/overlap/conversation.hpp"

#include "core/store/manifest.hpp"

namespace detach::test {
namespace {

/// A transcript that a fault has deleted comes back only with its agent. Until then, the turns must
/// be in the copy that the checkpoint has.
std::string conversation_text(const Day& day, const Worker& worker) {
  if (const auto transcript = transcript_of(day, worker); !transcript.empty())
    return contents(transcript);
  const auto folder = checkpoint_folder(
      day.paths().sessions(ProviderName{worker.agent}) / worker.identifier(), worker.conversation);
  const auto manifest = load_manifest(folder);
  REQUIRE_MESSAGE((manifest && manifest->transcripts.size() == 1), "the conversation is lost");
  const auto& copy = manifest->transcripts.front().piece;
  return contents(folder / copy.name).substr(0, copy.length);
}

} // namespace

Path transcript_of(const Day& day, const Worker& worker) {
  const auto folder =
      day.home / (worker.agent == "claude" ? ".claude/projects" : ".codex/sessions");
  std::vector<Path> found;
  for (const auto& file : std::filesystem::recursive_directory_iterator{folder})
    if (file.path().filename().native().ends_with(worker.conversation + ".jsonl"))
      found.push_back(file);
  REQUIRE_MESSAGE(found.size() <= 1, "a conversation has two transcripts");
  return found.empty() ? Path{} : found.front();
}

std::vector<RecordedTurn> turns_of(const Day& day, const Worker& worker) {
  std::vector<RecordedTurn> turns;
  const auto text = conversation_text(day, worker);
  json::Parser parser;
  for (const auto line : split(text, '\n')) {
    const auto record = parser.parse(line).value_or(json::View{});
    const auto item = record["payload"]["item"];
    if (record["promptSource"].string())
      turns.emplace_back(std::string{record["message"]["content"].text()});
    else if (item["type"].text() == "UserMessage")
      turns.emplace_back(std::string{item["content"].items().at(0)["text"].text()});
    else if ((worker.agent == "claude" && line.contains(R"("text":"ACK )")) ||
             record["payload"]["last_agent_message"].string())
      turns.at(turns.size() - 1).is_answered = true;
  }
  return turns;
}

} // namespace detach::test
