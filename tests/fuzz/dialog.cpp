// A screen, as the readers of dialogs and input boxes see it.
#include "core/session/form.hpp"
#include "core/session/open_dialog.hpp"
#include "providers/catalog.hpp"
#include "providers/open_calls.hpp"
#include "providers/screen_rules.hpp"
#include "tests/fuzz/scratch.hpp"
#include "tests/fuzz/targets.hpp"
#include "transports/vt/terminal.hpp"

namespace detach::fuzz {
namespace {

/// `answer` steers by these, so a cursor that is on no choice would choose at random.
void check_menu(const std::optional<Menu>& menu) {
  if (!menu)
    return;
  expect(menu->cursor < menu->choices.size() + (menu->has_button ? 1 : 0));
  for (const auto& choice : menu->choices)
    expect(is_utf8(choice.label) && is_utf8(choice.description));
  OpenCalls calls;
  calls.open("1", "touch file && make all");
  calls.open("2", "one\ntwo", "file");
  expect(is_utf8(calls.complete(menu->heading, menu->may_be_cut)));
  expect(is_utf8(without_layout(join(menu->heading, " "))));
}

} // namespace

/// The first byte is the width. The rest is drawn, so the rows are such as a mirror can give.
void dialog(std::string_view input) {
  static const auto rules = ScreenRules::parse().value();
  if (input.empty())
    return;
  vt::Terminal mirror{{2 + static_cast<unsigned char>(input[0]) % 128, 24}, 0};
  vt::Effects effects;
  for (const auto line : split(input.substr(1), '\n'))
    mirror.feed(fmt::format("\r\n{}", line), effects);
  const auto rows = mirror.screen_rows(true);
  check_menu(read_menu(rows));
  check_menu(read_form(rows));
  const auto question = dialog_text(rows);
  expect(is_utf8(question) && !question.contains('\x1b'));
  for (const auto& agent : known_agents()) {
    rules.read(agent.name, rows);
    expect(is_utf8(rules.draft(agent.name, rows).value_or("")));
    is_choice_key("1", question, rules.prompts_of(agent.name));
  }
}

} // namespace detach::fuzz
