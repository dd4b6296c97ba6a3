#include "core/base/text.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>

namespace detach {
namespace {

struct Character {
  std::string_view bytes;
  /// Negative for a byte that is not UTF-8.
  utf8proc_int32_t code = -1;
};

/// How many bytes at its start are printable ASCII. Most text is, and needs no decoding.
std::size_t plain_length(std::string_view text) {
  const auto is_plain = [](char byte) {
    return static_cast<unsigned char>(byte - ' ') <= '~' - ' ';
  };
  // A block with no branch in it compiles to a few vector instructions.
  constexpr std::size_t block = 16;
  std::size_t length = 0;
  for (; length + block <= text.size(); length += block) {
    std::uint8_t others = 0;
    for (std::size_t index = 0; index < block; ++index)
      others |= is_plain(text[length + index]) ? 0 : 1;
    if (others != 0)
      break;
  }
  while (length < text.size() && is_plain(text[length]))
    ++length;
  return length;
}

/// Moves the printable ASCII at the start of `text` to `safe`. False if that was all of it.
bool move_plain(std::string_view& text, std::string& safe) {
  const auto plain = plain_length(text);
  safe += text.substr(0, plain);
  text.remove_prefix(plain);
  return !text.empty();
}

Character take_character(std::string_view& text) {
  Character next;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &next.code);
  next.bytes = text.substr(0, length > 0 ? length : 1);
  text.remove_prefix(next.bytes.size());
  return next;
}

bool acts_on_terminal(utf8proc_int32_t code) {
  const bool overrides_direction =
      (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || overrides_direction;
}

std::string defuse(std::string_view text, bool keep_layout) {
  std::string safe;
  while (move_plain(text, safe)) {
    const auto next = take_character(text);
    if (next.code == '\n' || next.code == '\t')
      safe += keep_layout ? next.bytes : " ";
    else
      safe += acts_on_terminal(next.code) ? "\uFFFD" : next.bytes;
  }
  return safe;
}

int width_of(const Character& character) {
  return character.code < 0 ? 1 : utf8proc_charwidth(character.code);
}

/// The longest start of `text` that fits in `width` cells, and at least one character.
std::string_view start_that_fits(std::string_view text, int width) {
  const auto plain = plain_length(text.substr(0, std::max(width, 0)));
  width -= static_cast<int>(plain);
  for (auto rest = text.substr(plain); !rest.empty();) {
    const auto taken = text.size() - rest.size();
    width -= width_of(take_character(rest));
    if (width < 0 && taken > 0)
      return text.substr(0, taken);
  }
  return text;
}

} // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    pieces.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(text.size(), pieces.back().size() + 1));
  }
  return pieces;
}

std::string join(std::span<const std::string> words, std::string_view separator) {
  std::string joined;
  for (const auto& word : words) {
    if (&word != words.data())
      joined += separator;
    joined += word;
  }
  return joined;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view last_lines(std::string_view text, std::size_t count) {
  auto start = text.size();
  for (; count > 0 && start > 0; --count)
    start = text.substr(0, start - 1).rfind('\n') + 1;
  return text.substr(start);
}

std::string in_lower_case(std::string_view text) {
  std::string lower{text};
  for (char& byte : lower)
    if (byte >= 'A' && byte <= 'Z')
      byte += 'a' - 'A';
  return lower;
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\uFEFF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::string several(std::size_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

bool is_utf8(std::string_view text) {
  while (true) {
    text.remove_prefix(plain_length(text));
    if (text.empty())
      return true;
    if (take_character(text).code < 0)
      return false;
  }
}

std::string printable(std::string_view text) {
  return defuse(text, false);
}

std::string printable_lines(std::string_view text) {
  return defuse(text, true);
}

std::string printable_text(std::string_view text) {
  std::string safe;
  for (auto end = text.find("\r\n"); end != std::string_view::npos; end = text.find("\r\n")) {
    safe += printable_lines(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  return safe + printable_lines(text);
}

std::string printable_json(std::string_view json) {
  std::string safe;
  while (move_plain(json, safe)) {
    if (const auto next = take_character(json); acts_on_terminal(next.code))
      safe += fmt::format("\\u{:04x}", next.code < 0 ? 0xFFFD : next.code);
    else
      safe += next.bytes;
  }
  return safe;
}

std::string_view cut_to_bytes(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes)
    return text;
  const auto lowest = bytes - std::min<std::size_t>(bytes, 3);
  while (bytes > lowest && (text[bytes] & 0xC0) == 0x80)
    --bytes;
  return text.substr(0, bytes);
}

int display_width(std::string_view text) {
  auto width = static_cast<int>(plain_length(text));
  for (text.remove_prefix(width); !text.empty();)
    width += width_of(take_character(text));
  return width;
}

std::string cut_to_width(std::string_view text, int width) {
  if (display_width(text) <= width)
    return std::string{text};
  std::string kept;
  for (int room = width - 1; !text.empty();) {
    const auto next = take_character(text);
    room -= width_of(next);
    if (room < 0)
      break;
    kept += next.bytes;
  }
  return kept + "…";
}

Words wrap_to_width(std::string_view line, int width, std::size_t most) {
  Words rows;
  while (!line.empty() && rows.size() < most) {
    auto row = start_that_fits(line, width);
    const bool is_cut = row.size() < line.size() && rows.size() + 1 == most;
    if (is_cut)
      row = start_that_fits(row, width - 1);
    if (const auto blank = line.rfind(' ', row.size());
        row.size() < line.size() && blank != std::string_view::npos && blank > row.size() / 3)
      row = row.substr(0, blank);
    rows.emplace_back(row).append(is_cut ? "…" : "");
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(' ', row.size())));
  }
  return rows;
}

std::string strip_styles(std::string_view styled) {
  std::string plain;
  plain.reserve(styled.size());
  while (true) {
    const auto escape = styled.find('\x1b');
    plain += styled.substr(0, escape);
    if (escape == std::string_view::npos)
      return plain;
    styled.remove_prefix(escape + 1);
    const std::string_view terminator = styled.starts_with(']') ? "\x1b\\" : "m";
    const auto end = styled.find(terminator);
    if (end == std::string_view::npos)
      return plain;
    styled.remove_prefix(end + terminator.size());
  }
}

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char byte : printable(text)) {
    switch (byte) {
    case '&':
      escaped += "&amp;";
      break;
    case '<':
      escaped += "&lt;";
      break;
    case '>':
      escaped += "&gt;";
      break;
    default:
      escaped += byte;
    }
  }
  return escaped;
}

std::string shell_quote(std::string_view word) {
  const auto is_plain = [](unsigned char byte) {
    return std::isalnum(byte) != 0 ||
           std::string_view{"_-./:=@%+,"}.contains(static_cast<char>(byte));
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain))
    return std::string{word};
  std::string quoted = "'";
  for (const char byte : word)
    quoted += byte == '\'' ? R"('\'')" : std::string{byte};
  return quoted + "'";
}

std::string shell_words(Words words) {
  std::ranges::transform(words, words.begin(), shell_quote);
  return join(words, " ");
}

} // namespace detach
