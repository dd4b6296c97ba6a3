// The brief for people: short rows that need no more than a phone's width.
#include "cli/brief/brief.hpp"
#include "cli/usage/usage.hpp"

#include <algorithm>

namespace detach::cli {
namespace {

constexpr int usual_columns = 80;
constexpr int fewest_columns = 20;
constexpr int most_columns = 100;
constexpr std::size_t all_rows = std::numeric_limits<std::size_t>::max();
constexpr std::size_t prompt_rows = 2;
constexpr std::size_t reply_rows = 3;

struct SectionWords {
  std::string_view heading;
  std::string_view counted;
};
constexpr auto section_words = std::to_array<SectionWords>({{"WAITING FOR YOU", "waiting"},
                                                            {"FAILED OR STUCK", "failed"},
                                                            {"LIMITED", "limited"},
                                                            {"FINISHED", "finished"},
                                                            {"STILL AT WORK", "at work"}});

/// "45s", "12m", "1h 5m".
std::string length_words(Duration length) {
  if (length < 1s)
    return "0s";
  if (length < 1h || length >= 24h || length % 1h < 1min)
    return format_duration(length);
  return format_duration(length) + ' ' + format_duration(length % 1h);
}

/// As one line, without runs of blanks.
std::string flattened(std::string text) {
  char* const start = text.data();
  char* kept = start;
  for (const char byte : std::string_view{text}) {
    if (byte != ' ' && byte != '\n' && byte != '\r' && byte != '\t')
      *kept++ = byte;
    else if (kept != start && kept[-1] != ' ')
      *kept++ = ' ';
  }
  text.resize(kept - start);
  return text;
}

/// The command that its user most likely wants next; "" if there is none.
std::string next_step(const BriefEntry& entry) {
  const auto& record = entry.session.record;
  const auto command = [&](std::string_view verb, std::string_view rest = "") {
    return fmt::format("detach {} {}{}", verb, shell_quote(entry.name), rest);
  };
  if (entry.section == Section::question)
    return record.question && !record.question->choices.empty() ? command("answer", " CHOICE")
                                                                : command("attach");
  if (entry.section != Section::failed)
    return "";
  if (need_of(record) == Need::troubled)
    return command("status");
  if (entry.session.restorable)
    return "detach restore";
  if (record.allows(Action::recover))
    return command("recover");
  if (!record.is_live())
    return command(record.allows(Action::resume) ? "resume" : "logs");
  if (record.queue_paused && record.last_error &&
      record.last_error->ends_with(*record.queue_paused))
    return command("queue");
  if (record.attention == Attention::cut_off || record.attention == Attention::error)
    return command("continue");
  return command(record.queued > 0 ? "queue" : "attach");
}

class BriefPage {
public:
  explicit BriefPage(const ViewStyle& style)
      : style_(style),
        width_(std::clamp(style.columns.value_or(usual_columns), fewest_columns, most_columns)) {}

  /// The only way onto the page, so that nothing unsafe or too wide gets there. `lead` goes before
  /// the first row, and as many blanks before the others.
  void add(std::string_view lead, std::string_view text, std::string_view look = "",
           std::size_t most = all_rows) {
    const int indent = display_width(lead);
    const bool is_styled = style_.color && !look.empty();
    bool is_first = true;
    for (const auto& row : wrap_to_width(printable(text), width_ - indent, most)) {
      std::exchange(is_first, false) ? text_.append(lead) : text_.append(indent, ' ');
      text_.append(is_styled ? fmt::format("\x1b[{}m{}\x1b[m", look, row) : row).append("\n");
    }
  }

  void add_blank() { text_ += '\n'; }

  void add_session(const BriefEntry& entry) {
    const auto& record = entry.session.record;
    const auto since = entry.session.state_since;
    const bool tells_age = since != Time{} && record.attention != Attention::limited &&
                           (record.is_live() || record.finished_at);
    add("",
        fmt::format("{}: {}{}", entry.name, state_words(record),
                    tells_age ? " · " + length_words(style_.now - since) : ""),
        "1");
    add_cause(entry);
    for (const auto& turn : entry.work.turns)
      add_turn(turn, record, &turn == &entry.work.turns.back());
    add_queue(entry);
    add_branch(record);
    add("  $ ", next_step(entry), "2");
  }

  std::string take() { return std::move(text_); }

private:
  void add_cause(const BriefEntry& entry) {
    const auto& record = entry.session.record;
    if (const auto& question = record.question) {
      // It is about to be approved, so none of it is left out.
      const auto whole = printable_text(question->text);
      for (const auto line : split(whole, '\n'))
        add("  ", line, "33");
      for (int number = 1; const auto& choice : question->choices)
        add(fmt::format("  {}. ", number++), choice);
    }
    if (const auto until = parse_time(record.limited_until.value_or(""));
        until && entry.section == Section::limited)
      add("  ", *until > style_.now ? "Resets in " + length_words(*until - style_.now)
                                    : "The limit has reset");
    if (need_of(record) == Need::troubled)
      add("  ", "Reason: " + record.health_reason, "31");
    else if (entry.section == Section::failed && !record.is_live() && !record.exit_status)
      add("  ", "It vanished, as in a crash or reboot", "31");
    const auto& turns = entry.work.turns;
    const bool is_told_by_turn = !turns.empty() && (turns.back().outcome == TurnOutcome::failed ||
                                                    turns.back().outcome == TurnOutcome::limited);
    if (!is_told_by_turn)
      add("  ", record.last_error.value_or(""), "31");
    if (const auto& error = entry.session.checkpoint_error)
      add("  ", "Not saved: " + *error, "31");
  }

  void add_turn(const Recap& turn, const Record& record, bool is_last) {
    auto when = day_and_time(turn.ended_at);
    // Within the last day the time alone is clear.
    if (style_.now - turn.ended_at < 23h)
      when.erase(0, when.find(' ') + 1);
    const auto took = length_words(turn.ended_at - turn.started_at);
    const bool has_failed =
        turn.outcome == TurnOutcome::failed || turn.outcome == TurnOutcome::limited;
    if (turn.outcome == TurnOutcome::answered)
      add("  ✓ ", fmt::format("{}, took {}", when, took), "32");
    else if (turn.outcome != TurnOutcome::unfinished)
      add("  ✗ ", fmt::format("{}, {} after {}", when, name_of(turn.outcome), took), "31");
    else if (is_last && (record.state == State::working || record.state == State::blocked))
      add("  ● ", "since " + when, "36");
    else
      add("  ✗ ", when + ", not finished", "31");
    add("    > ", flattened(turn.prompt), "2", prompt_rows);
    add("    ", flattened(turn.text), "", has_failed ? all_rows : reply_rows);
  }

  void add_queue(const BriefEntry& entry) {
    const auto& record = entry.session.record;
    if (record.queued == 0)
      return;
    add("  ", queue_words(record) + (record.queue_paused ? ": " + *record.queue_paused : ""));
    if (!entry.work.waits_for.empty() && !record.queue_paused)
      add("    ", "It waits for " + entry.work.waits_for);
    const auto& prompts = entry.work.queue;
    for (const auto& prompt : prompts)
      add("    > ", flattened(prompt), "2", 1);
    if (const auto more = record.queued - std::ssize(prompts); more > 0)
      add("    ", fmt::format("and {} more", more), "2");
  }

  void add_branch(const Record& record) {
    if (!record.branch || (!record.base && !record.changes))
      return;
    auto words = "Branch " + *record.branch + (record.base ? " from " + *record.base : "");
    if (const auto& changes = record.changes)
      words += fmt::format(": {}, +{} -{}, {}", several(changes->files, "file"), changes->added,
                           changes->removed, several(changes->commits, "commit"));
    add("  ", words);
    if (!record.overlaps.empty())
      add("  ", "Overlaps with " + join(record.overlaps, ", "), "33");
  }

  const ViewStyle& style_;
  int width_;
  std::string text_;
};

std::string tally(const Brief& brief) {
  Words counts;
  for (std::size_t index = 0; index < section_words.size(); ++index)
    if (const auto count =
            std::ranges::count(brief.entries, static_cast<Section>(index), &BriefEntry::section))
      counts.push_back(fmt::format("{} {}", count, section_words[index].counted));
  return counts.empty() ? "nothing to tell" : join(counts, ", ");
}

} // namespace

std::string brief_page(const Brief& brief, const ViewStyle& style) {
  BriefPage page{style};
  const bool is_this_week = style.now - brief.since < std::chrono::days{6};
  page.add("", fmt::format("Since {}: {}",
                           is_this_week ? day_and_time(brief.since) : format_time(brief.since),
                           tally(brief)));
  for (const auto& [host, error] : brief.failures)
    page.add("! ", fmt::format("{}: {}", host, error), "31");
  std::optional<Section> section;
  for (const auto* entry : brief.entries) {
    page.add_blank();
    if (std::exchange(section, entry->section) != entry->section)
      page.add("", section_words[static_cast<std::size_t>(entry->section)].heading, "1;4");
    page.add_session(*entry);
  }
  return page.take();
}

std::string brief_tokens(const Result<protocol::UsageTotals>& usage, const ViewStyle& style) {
  BriefPage page{style};
  if (usage && usage->total.tokens() > 0) {
    page.add("Tokens: ", spent_words(usage->total));
    for (const auto& limit : usage->limits)
      page.add("  ", limit.words());
  }
  // A supervisor of an earlier release has no such request, which is no news.
  if (!usage && !usage.error().message.contains("is not a request of this release"))
    page.add("! ", "Tokens: " + usage.error().message, "31");
  for (const auto& note : usage ? usage->notes : Words{})
    page.add("! ", "Tokens: " + note, "31");
  const auto text = page.take();
  return text.empty() ? text : '\n' + text;
}

} // namespace detach::cli
