// Would typed text answer a dialog? A holder asks this of its own screen, just before it types.
#pragma once

#include "core/session/screen_rule.hpp"

namespace detach {

struct DialogEvidence {
  std::span<const ScreenRule> rules;
  /// Styled text.
  Words rows;
  /// The payload of the program's last OSC 7501.
  std::string_view status;
  /// Other programs' menus are there to be driven, so only an agent's count.
  bool is_agent = true;
  /// What has just been typed. Its echo may quote a dialog, and is none.
  std::string_view typed;
};

struct OpenDialog {
  std::string kind;
  std::string question;
  /// A rule knows it. An agent reports a dialog up to a second before it draws it.
  bool is_drawn = true;
};

/// A plain "[y/N]" prompt does not count, since it takes a line of text.
std::optional<OpenDialog> find_dialog(const DialogEvidence& evidence);

struct LastInput {
  Time at;
  /// It was the Enter of a prompt that a holder found no dialog for.
  bool submitted_prompt = false;
  /// The program's last OSC 7501, and when that came.
  std::string_view status;
  Time status_at;
};

/// Whether the input may still be opening or closing a dialog, so that the screen proves nothing.
bool may_move_dialog(const LastInput& input, Time now);

/// The first rule that applies, or null.
const ScreenRule* first_applying(std::span<const ScreenRule> rules, const Words& lines);

/// Whether `text` is the digit or the letter that the question lists for one of its choices.
/// `prompts` are what an input box starts with.
bool is_choice_key(std::string_view text, std::string_view question, const Words& prompts);

} // namespace detach
