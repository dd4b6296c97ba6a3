// Widths and grapheme boundaries, from utf8proc's tables.
#include "transports/vt/unicode.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>

namespace detach::vt {
namespace {

constexpr std::string_view emoji_selector = "\ufe0f";

const utf8proc_property_t& properties(char32_t code) {
  return *utf8proc_get_property(static_cast<utf8proc_int32_t>(code));
}

bool has_emoji_form(char32_t code) {
  const bool is_keycap = code == '#' || code == '*' || (code >= '0' && code <= '9');
  return is_keycap || properties(code).boundclass == UTF8PROC_BOUNDCLASS_EXTENDED_PICTOGRAPHIC;
}

} // namespace

void append_utf8(std::string& out, char32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data());
  out.append(reinterpret_cast<const char*>(bytes.data()), length);
}

std::string printable(std::string_view text, std::size_t max_bytes) {
  std::string result;
  while (!text.empty()) {
    const Decoded next = decode_utf8(text);
    if (result.size() + next.length > max_bytes)
      break;
    if (next.status == Decoded::Status::valid && !is_control(next.code))
      result += text.substr(0, next.length);
    text.remove_prefix(next.length);
  }
  return result;
}

CharacterShape shape_of(char32_t code) {
  const utf8proc_property_t& property = properties(code);
  const auto width = static_cast<int>(property.charwidth);
  switch (property.boundclass) {
  case UTF8PROC_BOUNDCLASS_REGIONAL_INDICATOR:
    return {.width = 2, .may_join = true};
  case UTF8PROC_BOUNDCLASS_OTHER:
  case UTF8PROC_BOUNDCLASS_LV:
  case UTF8PROC_BOUNDCLASS_LVT:
    return {.width = width, .may_join = width == 0};
  default:
    return {.width = width, .may_join = true};
  }
}

bool continues_grapheme(std::string_view grapheme, char32_t next) {
  utf8proc_int32_t state = 0;
  utf8proc_int32_t previous = -1;
  const auto breaks_before = [&](char32_t code) {
    const auto current = static_cast<utf8proc_int32_t>(code);
    const bool breaks = previous < 0 || utf8proc_grapheme_break_stateful(previous, current, &state);
    previous = current;
    return breaks;
  };
  while (!grapheme.empty()) {
    const Decoded character = decode_utf8(grapheme);
    breaks_before(character.code);
    grapheme.remove_prefix(character.length);
  }
  return !breaks_before(next);
}

void finish_emoji(std::string& grapheme) {
  constexpr char32_t any_emoji = U'\u2764';
  if (grapheme.ends_with(joiner) && continues_grapheme(grapheme, any_emoji))
    grapheme.resize(grapheme.size() - joiner.size());
}

int grapheme_width(std::string_view grapheme) {
  const Decoded base = decode_utf8(grapheme);
  if (grapheme.substr(base.length).starts_with(emoji_selector) && has_emoji_form(base.code))
    return 2;
  return std::max(1, shape_of(base.code).width);
}

char32_t line_drawing(char ascii) {
  constexpr std::u32string_view glyphs = U" ◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·";
  return ascii >= '_' ? glyphs[ascii - '_'] : static_cast<char32_t>(ascii);
}

} // namespace detach::vt
