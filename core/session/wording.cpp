#include "core/session/wording.hpp"

#include <ctime>

namespace detach {
namespace {

std::optional<Need> need_for_attention(const Record& record) {
  if (record.attention == Attention::limited)
    return Need::limited;
  if (record.attention == Attention::error || record.attention == Attention::cut_off)
    return Need::stalled;
  if (record.attention == Attention::answer || record.answer_ready)
    return Need::answer_ready;
  if (record.queue_paused && record.queued > 0 && record.state != State::working)
    return Need::stalled;
  return std::nullopt;
}

} // namespace

Need need_of(const Record& record) {
  switch (record.effective_status) {
  case Status::hung:
  case Status::corrupt:
  case Status::collision:
    return Need::troubled;
  case Status::parked:
    return need_for_attention(record).value_or(Need::dormant);
  case Status::recoverable:
  case Status::unknown:
    return Need::dormant;
  default:
    break;
  }
  if (!record.is_live())
    return Need::finished;
  if (record.state == State::blocked)
    return Need::blocked;
  return need_for_attention(record).value_or(record.state == State::working ? Need::working
                                                                            : Need::idle);
}

std::pair<Need, Duration> rank_of(const Record& record, Time state_since) {
  const auto need = need_of(record);
  const auto since = state_since.time_since_epoch();
  return {need, need == Need::finished ? -since : since};
}

bool is_at_error(const Record& record) {
  return record.attention ? record.attention == Attention::error
                          : record.answer_ready && record.last_error;
}

std::string_view attention_event(const Record& before, const Record& after) {
  const auto kind = after.attention;
  const bool has_event =
      kind == Attention::error || kind == Attention::limited || kind == Attention::cut_off;
  return has_event && kind != before.attention ? name_of(*kind) : "";
}

std::string state_words(const Record& record) {
  const auto need = need_of(record);
  const auto status = record.effective_status;
  if (need == Need::blocked)
    return fmt::format("blocked ({})", record.blocked_on.value_or("input"));
  auto attention = attention_words(record);
  if (status == Status::running)
    return attention.empty() ? std::string{name_of(record.state)} : attention;
  std::string words{name_of(status)};
  if ((status == Status::failed || need == Need::troubled) && record.exit_status)
    words += fmt::format(" ({})", *record.exit_status);
  return attention.empty() ? words : fmt::format("{}, {}", words, attention);
}

std::string attention_words(const Record& record) {
  if (record.attention == Attention::limited) {
    const auto until = parse_time(record.limited_until.value_or(""));
    return until ? "limited until " + day_and_time(*until) : "limited";
  }
  if (record.attention == Attention::cut_off)
    return "cut off";
  if (is_at_error(record))
    return "error";
  return record.attention == Attention::answer || record.answer_ready ? "answer ready" : "";
}

std::string queue_words(const Record& record) {
  if (record.queued == 0)
    return "";
  return fmt::format("{} queued{}", record.queued, record.queue_paused ? ", paused" : "");
}

std::string day_and_time(Time time) {
  return format_local(time, "%a %H:%M");
}

std::string context_words(const Record& record) {
  const auto used = record.context_used_tokens;
  if (!used)
    return "";
  if (record.context_window > 0)
    return fmt::format("{:.0f}%", 100.0 * static_cast<double>(*used) /
                                      static_cast<double>(*record.context_window));
  return *used < 1000 ? std::to_string(*used) : fmt::format("{}k", *used / 1000);
}

std::optional<int> parse_color(std::string_view color) {
  unsigned rgb = 0;
  if (color.size() != 7 ||
      std::from_chars(color.begin() + 1, color.end(), rgb, 16).ptr != color.end())
    return std::nullopt;
  return static_cast<int>(rgb);
}

std::string home_relative(std::string path, const std::string& home) {
  if (home.size() > 1 && (path + '/').starts_with(home + '/'))
    path.replace(0, home.size(), "~");
  return path;
}

std::string shorten_path(std::string path, int width) {
  while (display_width(path) > width && path.find('/', 4) != std::string::npos)
    path = "…" + path.substr(path.find('/', 4));
  return path;
}

std::string human_size(std::int64_t bytes) {
  auto size = static_cast<double>(bytes);
  for (const auto* unit : {"B", "KiB", "MiB"}) {
    if (size < 1024)
      return fmt::format("{:.0f} {}", size, unit);
    size /= 1024;
  }
  return fmt::format("{:.1f} GiB", size);
}

std::string spell_question(const Question& question) {
  auto lines = printable_lines(question.text);
  for (std::size_t number = 1; const auto& choice : question.choices)
    lines += fmt::format("\n  {}. {}", number++, printable(choice));
  return lines;
}

} // namespace detach
