#include "transports/pty/typist.hpp"

#include "transports/vt/keys.hpp"

namespace detach::holder {
namespace {

constexpr std::string_view paste_start = "\x1b[200~";
constexpr std::string_view paste_end = "\x1b[201~";
/// Linux's line discipline silently drops the rest of a longer line.
constexpr std::size_t longest_edited_line = 4095;

Result<> check_fits(std::string_view text, const Recipient& recipient) {
  if (text.size() > limits::input_bytes)
    return fail(Code::invalid, "the text has {} bytes; the limit is {}", text.size(),
                limits::input_bytes);
  for (std::size_t start = 0; recipient.edits_lines && start < text.size();) {
    const auto end = std::min(text.find_first_of("\r\n", start), text.size());
    if (end - start > longest_edited_line)
      return fail(Code::refused,
                  "the program reads whole lines, which the kernel cuts at {} bytes; nothing was "
                  "sent, so break the line or pass a file",
                  longest_edited_line);
    start = end + 1;
  }
  return {};
}

/// An agent's Enter completes a last word that begins with $ or @, and after a backslash breaks the
/// line. A space, which agents trim, ends the word.
std::string with_word_ended(const std::string& text) {
  const auto word = std::string_view{text}.substr(text.find_last_of(" \t\n") + 1);
  return word.starts_with('$') || word.starts_with('@') || word.ends_with('\\') ? text + ' ' : text;
}

} // namespace

Result<Keystrokes> plan_keystrokes(const protocol::Send& request, const Recipient& recipient) {
  const auto text =
      request.enter && recipient.is_agent ? with_word_ended(request.text) : request.text;
  TRY(check_fits(text, recipient));
  if (!request.enter)
    return Keystrokes{text};
  // Agents take text and Enter in one write for a paste, and submit nothing. A real paste says
  // where it ends. An editor, though, would insert a pasted ":wq" where it obeys a typed one.
  const bool pastes = recipient.modes.bracketed_paste && !text.empty() &&
                      (recipient.is_agent || !recipient.on_alternate_screen);
  if (pastes && text.contains(paste_end))
    return fail(Code::invalid,
                "the text holds the marker that ends a paste; use send for raw bytes");
  if (pastes)
    return Keystrokes{fmt::format("{}{}{}\r", paste_start, text, paste_end)};
  return recipient.is_agent ? Keystrokes{text, "\r"} : Keystrokes{text + '\r'};
}

Result<Keystrokes> plan_keystrokes(const protocol::Keys& request, const Recipient& recipient) {
  Keystrokes strokes;
  for (const auto& name : request.keys) {
    const auto encoded = vt::encode_key(name, recipient.modes);
    if (!encoded)
      return fail(Code::invalid,
                  "'{}' is not a key, so nothing was sent; keys look like ctrl+c, up, f5 or enter",
                  name);
    strokes.bytes += *encoded;
  }
  return strokes;
}

} // namespace detach::holder
