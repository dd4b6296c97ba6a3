#include "actors/prompts/choices.hpp"

#include <set>

namespace detach {
namespace {

constexpr std::size_t longest_answer = 16 * limits::kib;

std::string spelled_out(std::string_view word) {
  const auto lower = in_lower_case(trim(word));
  if (lower == "y")
    return "yes";
  return lower == "n" ? "no" : lower;
}

std::string list_choices(const Question& question) {
  Words choices;
  for (const auto& label : question.choices)
    choices.push_back(fmt::format("{}. '{}'", choices.size() + 1, cut_to_width(label, 60)));
  return "the choices are " + join(choices, ", ");
}

/// The choices that have `word` for their label or their number.
std::set<std::size_t> choices_named(const std::string& word, const Words& labels) {
  std::set<std::size_t> named;
  for (std::size_t index = 0; index < labels.size(); ++index) {
    const auto label = in_lower_case(trim(labels[index]));
    const auto number = std::to_string(index + 1);
    if (word == number + '.')
      return {index};
    // "Red (Recommended)" and "Yes, proceed (y)" need not be typed to the end.
    const auto remark = label.ends_with(')') ? label.rfind(" (") : std::string::npos;
    if (word == number || word == label || word == label.substr(0, remark))
      named.insert(index);
  }
  return named;
}

Result<std::size_t> choice_meant(std::string_view typed, const Question& question,
                                 const ScreenRules& rules) {
  const auto word = spelled_out(typed);
  const auto refuse = [&](std::string_view cause) {
    return fail(Code::invalid, "'{:.60}' {}, so nothing was typed; {}", printable(typed), cause,
                list_choices(question));
  };
  if (word == "yes" || word == "no") {
    if (const auto index = rules.find_meaning(word, question.choices))
      return *index;
    return refuse("fits no choice for certain");
  }
  const auto named = choices_named(word, question.choices);
  if (named.size() != 1)
    return refuse(named.empty()
                      ? "is none of the choices"
                      : "fits several choices (a number with a dot, as in '2.', fits one)");
  if (*named.begin() == rules.find_meaning("text", question.choices))
    return refuse("is the choice that needs --text");
  return *named.begin();
}

} // namespace

Result<> check_answer(const protocol::Choose& answer) {
  if (answer.choices.empty() != answer.text.has_value())
    return fail(Code::invalid, "an answer is either a choice or --text");
  if (answer.text && trim(*answer.text).empty())
    return fail(Code::invalid, "the text is empty");
  if (answer.text && answer.text->size() > longest_answer)
    return fail(Code::invalid, "the text has {} bytes; the limit is {}", answer.text->size(),
                longest_answer);
  return {};
}

Result<std::vector<std::size_t>> choices_meant(const protocol::Choose& answer,
                                               const Question& question, bool takes_several,
                                               const ScreenRules& rules) {
  if (answer.text) {
    const auto index = rules.find_meaning("text", question.choices);
    if (!index || takes_several)
      return fail(Code::invalid, "this question takes a choice and no text; {}",
                  list_choices(question));
    return std::vector{*index};
  }
  if (answer.choices.size() > 1 && !takes_several)
    return fail(Code::invalid, "this question takes one choice, so quote a label with spaces; {}",
                list_choices(question));
  // A plan has no choice that refuses it, and a long command can push that one off the screen.
  if (question.kind == "permission" && spelled_out(answer.choices.front()) == "no" &&
      !rules.find_meaning("no", question.choices))
    return {};
  std::set<std::size_t> indices;
  for (const auto& word : answer.choices)
    indices.insert(TRY(choice_meant(word, question, rules)));
  return std::vector(indices.begin(), indices.end());
}

} // namespace detach
