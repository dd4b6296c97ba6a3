// UTF-8, and how characters occupy cells.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace detach::vt {

inline constexpr char32_t replacement_character = 0xfffd;
inline constexpr std::string_view joiner = "\u200d";

struct Decoded {
  enum class Status : std::uint8_t { valid, invalid, unfinished };

  char32_t code = replacement_character;
  /// Bytes taken. If they are invalid, the longest run that could have begun a character.
  std::uint8_t length = 1;
  Status status = Status::invalid;
};

/// Decodes the first character of `bytes`, which must not be empty.
inline Decoded decode_utf8(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes[0]);
  if (lead < 0x80)
    return {lead, 1, Decoded::Status::valid};
  if (lead < 0xc2 || lead > 0xf4)
    return {};
  const auto length = static_cast<std::uint8_t>(2 + int{lead >= 0xe0} + int{lead >= 0xf0});
  // The range of the second byte rules out overlong forms, surrogates and codes past U+10FFFF.
  int low = 0x80 + (lead == 0xe0 ? 0x20 : 0) + (lead == 0xf0 ? 0x10 : 0);
  int high = 0xbf - (lead == 0xed ? 0x20 : 0) - (lead == 0xf4 ? 0x30 : 0);
  char32_t code = lead & (0x7fU >> length);
  for (std::uint8_t i = 1; i < length; ++i) {
    if (std::size_t{i} == bytes.size())
      return {replacement_character, i, Decoded::Status::unfinished};
    const auto byte = static_cast<unsigned char>(bytes[i]);
    if (std::cmp_less(byte, low) || std::cmp_greater(byte, high))
      return {replacement_character, i, Decoded::Status::invalid};
    code = code << 6 | (byte & 0x3fU);
    low = 0x80;
    high = 0xbf;
  }
  return {code, length, Decoded::Status::valid};
}

void append_utf8(std::string& out, char32_t code);

constexpr bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0);
}

/// At most `max_bytes` of `text`, without controls and invalid bytes.
std::string printable(std::string_view text, std::size_t max_bytes);

struct CharacterShape {
  /// Cells taken when it begins a grapheme: 0, 1 or 2.
  int width = 1;
  /// False for the many characters that always begin a grapheme.
  bool may_join = false;

  bool operator==(const CharacterShape&) const = default;
};

CharacterShape shape_of(char32_t code);
bool continues_grapheme(std::string_view grapheme, char32_t next);
/// Cuts the joiner off an unfinished emoji sequence, so that it cannot capture the next emoji.
void finish_emoji(std::string& grapheme);
/// The width of the first character, or 2 if a selector asks for it as an emoji.
int grapheme_width(std::string_view grapheme);

/// What an ASCII character stands for in the DEC line-drawing set.
char32_t line_drawing(char ascii);

} // namespace detach::vt
