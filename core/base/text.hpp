// Text from users and programs: splitting it, measuring it, and keeping it from acting as controls.
#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace detach {

using Words = std::vector<std::string>;

/// The pieces between separators. A final separator starts no empty piece.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> words, std::string_view separator);
std::string_view trim(std::string_view text);
/// The last `count` lines.
std::string_view last_lines(std::string_view text, std::size_t count);

/// With A to Z alone changed, whatever the locale.
std::string in_lower_case(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);
/// "1 file", "2 files".
std::string several(std::size_t count, std::string_view thing);

/// The whole of `text` as a number.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [rest, status] = std::from_chars(text.begin(), text.end(), number);
  if (status != std::errc{} || rest != text.end())
    return std::nullopt;
  return number;
}

bool is_utf8(std::string_view text);
/// Replaces all that a terminal could act on: line breaks and tabs by a space; other controls,
/// direction overrides and bytes that are not UTF-8 by U+FFFD.
std::string printable(std::string_view text);
/// Like `printable`, but keeps line breaks and tabs.
std::string printable_lines(std::string_view text);
/// Like `printable_lines`, and takes CRLF for a line break.
std::string printable_text(std::string_view text);
/// The same JSON, with the controls that it may hold raw written as escapes.
std::string printable_json(std::string_view json);
/// The longest start of `text` that fits in `bytes` and ends between characters.
std::string_view cut_to_bytes(std::string_view text, std::size_t bytes);
int display_width(std::string_view text);
/// Shortens `text` to `width` cells, with an ellipsis if anything was cut.
std::string cut_to_width(std::string_view text, int width);
/// Breaks one line into rows of at most `width` cells, at blanks where it can. Past `most` rows
/// it ends in an ellipsis.
Words wrap_to_width(std::string_view line, int width, std::size_t most);

/// Removes the SGR and OSC 8 sequences from the mirror's styled text.
std::string strip_styles(std::string_view styled);
/// `printable`, and safe as the markup that notification servers and Waybar read.
std::string escape_markup(std::string_view text);
/// `word` as it would be typed in a POSIX shell, for the commands that messages suggest.
std::string shell_quote(std::string_view word);
std::string shell_words(Words words);

} // namespace detach
