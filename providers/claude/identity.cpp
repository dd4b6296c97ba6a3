// Which conversation a Claude Code process is in, from the status file that it keeps for itself.
#include "core/base/encoding.hpp"
#include "core/platform/process_table.hpp"
#include "providers/claude/claude.hpp"

namespace detach {
namespace {

constexpr std::size_t longest_slug = 200;

std::string base36(std::uint32_t number) {
  std::array<char, 8> digits{};
  return {digits.begin(), std::to_chars(digits.begin(), digits.end(), number, 36).ptr};
}

/// `noted` is the kernel's own count on Linux, and on macOS what `ps -o lstart` prints, in UTC.
bool is_start_of(const os::ProcessId& process, const std::string& noted) {
  std::tm parts{};
  if (strptime(noted.c_str(), "%a %b %d %H:%M:%S %Y", &parts) == nullptr)
    return noted == std::to_string(process.start);
  return abs(os::start_time(process) - Time{std::chrono::seconds{timegm(&parts)}}) < 2s;
}

std::optional<Signal> status_in(json::View file) {
  const auto status = file["status"].text();
  const auto stamp =
      file["statusUpdatedAt"].integer().value_or(file["updatedAt"].integer().value_or(0));
  const Time at{Duration{stamp}};
  if (status == "idle" || status == "busy")
    return Signal{status == "idle" ? State::idle : State::working, at};
  if (status == "shell")
    return Signal{State::working, at, "background", "a shell still runs"};
  if (status != "waiting")
    return std::nullopt;
  const auto reason = file["waitingFor"].text();
  if (reason == "permission prompt")
    return Signal{State::blocked, at, "permission"};
  return Signal{State::blocked, at, reason == "input needed" ? "question" : "dialog"};
}

std::optional<Path> transcript_of(const Path& home, const std::string& id, const Path& usual,
                                  const std::optional<Conversation>& known) {
  if (known && known->id == id && known->transcript && os::exists(*known->transcript))
    return known->transcript;
  if (os::exists(usual))
    return usual;
  const auto found = find_claude_transcripts(home, id);
  return found.empty() ? std::nullopt : std::optional{found.front()};
}

} // namespace

std::string claude_project_slug(const Path& cwd) {
  std::string slug;
  std::uint32_t hash = 0;
  for (const auto unit :
       (is_utf8(cwd.native()) ? cwd : Path{printable(cwd.native())}).u16string()) {
    slug += unit < 0x80 && std::isalnum(unit) != 0 ? static_cast<char>(unit) : '-';
    hash = hash * 31 + unit;
  }
  if (slug.size() <= longest_slug)
    return slug;
  return slug.substr(0, longest_slug) + '-' + base36(hash >> 31 != 0 ? -hash : hash);
}

std::vector<Path> find_claude_transcripts(const Path& home, std::string_view id) {
  std::vector<Path> found;
  for (const auto& project : os::list_folder(home / "projects"))
    if (auto file = project / fmt::format("{}.jsonl", id); os::exists(file))
      found.push_back(std::move(file));
  return found;
}

bool Claude::has_process_name(std::string_view name) const {
  return name == "claude" || name == "claude.exe";
}

std::optional<Conversation> Claude::latest_conversation(const Path& home, const Path& cwd) const {
  std::optional<Conversation> latest;
  for (const auto& file : os::list_folder(home / "projects" / claude_project_slug(cwd)))
    if (file.extension() == ".jsonl" && is_uuid(file.stem().native()) &&
        (!latest || os::modified_at(file) > os::modified_at(*latest->transcript)))
      latest = {entry().provider(), file.stem(), home, file};
  return latest;
}

Path Claude::first_sign(int pid, const Path& home) const {
  return home / "sessions" / fmt::format("{}.json", pid);
}

std::optional<Sighting> Claude::sight(const os::Process& process, const Path& home,
                                      const std::optional<Conversation>& known) const {
  const auto status_file = first_sign(process.id.pid, home);
  const auto content = os::read_file(status_file);
  if (!content)
    return std::nullopt;
  json::Parser parser;
  const auto file = parser.parse(*content);
  // It is rewritten in place. The rest of that write will be the next change.
  if (!file)
    return Sighting{.watch = {status_file}};
  // The file outlives a process that was killed, and its pid may come round again.
  const std::string id{(*file)["sessionId"].text()};
  if (!is_start_of(process.id, std::string{(*file)["procStart"].text()}) || !is_uuid(id))
    return std::nullopt;

  const auto usual =
      home / "projects" / claude_project_slug((*file)["cwd"].text()) / (id + ".jsonl");
  const auto transcript = transcript_of(home, id, usual, known);
  return Sighting{{{id, transcript}}, status_in(*file), {status_file, transcript.value_or(usual)}};
}

} // namespace detach
