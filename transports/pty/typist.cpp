#include "transports/pty/typist.hpp"

#include "core/platform/abilities.hpp"
#include "transports/vt/keys.hpp"

namespace detach::holder {
namespace {

constexpr std::string_view paste_start = "\x1b[200~";
constexpr std::string_view paste_end = "\x1b[201~";

Result<> check_fits(std::string_view text, const Recipient& recipient) {
  if (text.size() > limits::input_bytes)
    return fail(Code::invalid, "the text has {} bytes; the limit is {}", text.size(),
                limits::input_bytes);
  for (std::size_t start = 0; recipient.edits_lines && start < text.size();) {
    const auto end = std::min(text.find_first_of("\r\n", start), text.size());
    if (end - start > os::longest_edited_line())
      return fail(Code::refused,
                  "the program reads whole lines, which the kernel cuts at {} bytes; nothing was "
                  "sent, so break the line or pass a file",
                  os::longest_edited_line());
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

/// Agents take text and Enter in one write for a paste, and submit nothing. A real paste says where
/// it ends. An editor, though, would insert a pasted ":wq" where it obeys a typed one.
bool is_pasted(std::string_view text, const Recipient& recipient) {
  return recipient.modes.bracketed_paste && !text.empty() &&
         (recipient.is_agent || !recipient.on_alternate_screen);
}

} // namespace

Result<> check_backlog(std::size_t backlog, std::size_t more) {
  if (backlog + more > limits::queued_input_bytes)
    return fail(Code::refused, "the program has not read the {} bytes before; nothing was sent",
                backlog);
  return {};
}

Result<std::string> plan_line(const std::string& text, const Recipient& recipient) {
  auto line = recipient.is_agent ? with_word_ended(text) : text;
  TRY(check_fits(line, recipient));
  if (!is_pasted(line, recipient))
    return line;
  if (line.contains(paste_end))
    return fail(Code::invalid,
                "the text holds the marker that ends a paste; use send for raw bytes");
  return fmt::format("{}{}{}", paste_start, line, paste_end);
}

Result<Keystrokes> plan_keystrokes(const protocol::Send& request, const Recipient& recipient) {
  if (!request.enter) {
    TRY(check_fits(request.text, recipient));
    return Keystrokes{request.text};
  }
  auto line = TRY(plan_line(request.text, recipient));
  if (recipient.is_agent && !is_pasted(request.text, recipient))
    return Keystrokes{std::move(line), "\r"};
  return Keystrokes{std::move(line) + '\r'};
}

Result<Keystrokes> plan_keystrokes(const protocol::Keys& request, const Recipient& recipient) {
  Keystrokes strokes;
  for (const auto& name : request.keys) {
    const auto encoded = vt::encode_key(name, recipient.modes);
    if (!encoded)
      return fail(
          Code::invalid,
          "'{:.60}' is not a key, so nothing was sent; keys look like ctrl+c, up, f5 or enter",
          name);
    strokes.bytes += *encoded;
  }
  return strokes;
}

} // namespace detach::holder
