#include "core/session/open_dialog.hpp"

#include "core/base/line_matcher.hpp"
#include "core/session/activity.hpp"
#include "core/session/screen_text.hpp"

#include <ranges>

namespace detach {
namespace {

/// Without numbers, a dialog's choices are looked for in this many of its last lines.
constexpr std::size_t unnumbered_choice_lines = 8;

/// Compiled for this one use, so that a holder keeps no memory for it.
bool has_pattern(const std::string& pattern, std::string_view text) {
  const auto matcher = LineMatcher::regex(pattern);
  return matcher && matcher->matches(text);
}

/// A line without the cursor or the prompt sign that it starts with.
std::string_view without_marker(std::string_view line) {
  const auto space = line.find(' ');
  const auto is_alphanumeric = [](unsigned char byte) { return std::isalnum(byte) != 0; };
  const bool has_marker = space != std::string_view::npos &&
                          std::ranges::none_of(line.substr(0, space), is_alphanumeric);
  return has_marker ? line.substr(space + 1) : line;
}

/// Leaves an empty line for each, so that the lines above come no closer to the bottom.
void blank_echo(Words& lines, std::string_view typed) {
  std::string flat{typed};
  std::ranges::replace_if(
      flat, [](char byte) { return byte == '\n' || byte == '\r' || byte == '\t'; }, ' ');
  const auto words = row_words(flat);
  for (auto& line : lines)
    if (words.contains(without_marker(line)))
      line.clear();
}

bool is_agents_kind(std::string_view kind) {
  return kind == "permission" || kind == "trust" || kind == "login" || kind == "question";
}

std::string kind_or_input(const std::string& kind) {
  return kind.empty() ? "input" : kind;
}

bool ends_in_yes_or_no(const Words& lines) {
  return !lines.empty() && has_pattern(R"((?i)[\[(]y(es)?/no?[\])] ?[:?]?$)", lines.back());
}

/// The digit of a line such as "❯ 2. No".
std::optional<char> choice_digit(std::string_view line) {
  const auto choice = without_marker(line);
  const bool is_numbered = choice.size() > 2 && choice[0] >= '1' && choice[0] <= '9' &&
                           (choice[1] == '.' || choice[1] == ')') && choice[2] == ' ';
  return is_numbered ? std::optional{choice[0]} : std::nullopt;
}

bool is_input_box(std::string_view line, const Words& prompts) {
  return !choice_digit(line) && std::ranges::any_of(prompts, [&](const std::string& prompt) {
    const auto sign = row_words(prompt);
    return !sign.empty() && line.starts_with(sign);
  });
}

} // namespace

bool may_move_dialog(const LastInput& input, Time now) {
  constexpr Duration working_time = 250ms;
  const auto status = parse_program_status(input.status, input.status_at);
  // An error may be followed by a dialog, such as one to log in.
  const bool is_answered = input.submitted_prompt && status && status->ends_turn &&
                           !status->failed && input.status_at > input.at;
  return !is_answered && now < input.at + working_time;
}

const ScreenRule* first_applying(std::span<const ScreenRule> rules, const Words& lines) {
  const auto found = std::ranges::find_if(
      rules, [&](const ScreenRule& rule) { return rule_applies(rule, lines, has_pattern); });
  return found != rules.end() ? &*found : nullptr;
}

std::optional<OpenDialog> find_dialog(const DialogEvidence& evidence) {
  auto lines = screen_lines(evidence.rows);
  const auto* rule = first_applying(evidence.rules, lines);
  if (rule != nullptr && rule->state == State::blocked && !evidence.typed.empty()) {
    blank_echo(lines, evidence.typed);
    rule = first_applying(evidence.rules, lines);
  }

  const bool is_drawn = rule != nullptr && rule->state == State::blocked;
  if (is_drawn && is_agents_kind(rule->kind))
    return OpenDialog{rule->kind, dialog_text(evidence.rows)};

  // An agent that is killed behind ssh leaves its last report standing, above a shell's prompt.
  const bool is_at_shell = !evidence.is_agent && rule != nullptr && rule->state == State::unknown;
  if (const auto report = parse_program_status(evidence.status, {});
      report && report->signal.state == State::blocked && !is_at_shell) {
    const auto question = dialog_text(evidence.rows);
    return OpenDialog{kind_or_input(report->signal.kind),
                      question.empty() ? report->signal.detail : question, is_drawn};
  }
  if (is_drawn && evidence.is_agent && !ends_in_yes_or_no(lines))
    return OpenDialog{kind_or_input(rule->kind), dialog_text(evidence.rows)};
  return std::nullopt;
}

bool is_choice_key(std::string_view text, std::string_view question, const Words& prompts) {
  if (text.size() != 1 || std::isalnum(static_cast<unsigned char>(text.front())) == 0)
    return false;
  // The choices are the last list that is numbered from 1. One further up belongs to a reply.
  const auto lines = split(question, '\n');
  const auto last_first = std::ranges::find(lines | std::views::reverse, '1', choice_digit);
  const bool is_numbered = last_first.base() != lines.begin();
  const auto choices = is_numbered
                           ? std::span{last_first.base() - 1, lines.end()}
                           : std::span{lines}.last(std::min(lines.size(), unnumbered_choice_lines));
  // A box below the choices has the focus, and would take the key for a message.
  if (is_numbered &&
      std::ranges::any_of(choices, [&](auto line) { return is_input_box(line, prompts); }))
    return false;
  // "(y)", "[q]", "(esc or n)", "(y/n)".
  const auto in_brackets =
      fmt::format(R"((^| )[(\[](\w+(/| or ))*{}((/| or )\w+)*[)\]]( |$))", text);
  return std::ranges::any_of(choices, [&](std::string_view line) {
    return choice_digit(line) == text.front() || has_pattern(in_brackets, line);
  });
}

} // namespace detach
