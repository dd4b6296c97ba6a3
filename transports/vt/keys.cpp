// Three encodings, from the most exact down: the kitty protocol, modifyOtherKeys, and plain xterm.
#include "transports/vt/keys.hpp"

#include "transports/vt/unicode.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace detach::vt {
namespace {

// Sequences carry the sum of these, plus one.
constexpr int shift = 1;
constexpr int alt = 2;
constexpr int ctrl = 4;
constexpr int super = 8;

constexpr int kitty_disambiguate = 1;
constexpr int kitty_all_keys = 8;
constexpr int kitty_text = 16;

constexpr char32_t escape_code = 0x1b;
constexpr char32_t backspace = 0x7f;

template <class Value>
using Named = std::pair<std::string_view, Value>;

constexpr auto modifier_names = std::to_array<Named<int>>({{"shift", shift},
                                                           {"alt", alt},
                                                           {"meta", alt},
                                                           {"ctrl", ctrl},
                                                           {"control", ctrl},
                                                           {"super", super}});

constexpr auto character_names = std::to_array<Named<char32_t>>({
    {"enter", '\r'},
    {"return", '\r'},
    {"tab", '\t'},
    {"esc", escape_code},
    {"escape", escape_code},
    {"space", ' '},
    {"backspace", backspace},
});

struct FunctionKey {
  int number;
  char letter;
};

constexpr auto function_keys = std::to_array<Named<FunctionKey>>({
    {"up", {1, 'A'}},     {"down", {1, 'B'}},     {"right", {1, 'C'}},  {"left", {1, 'D'}},
    {"home", {1, 'H'}},   {"end", {1, 'F'}},      {"insert", {2, '~'}}, {"delete", {3, '~'}},
    {"pageup", {5, '~'}}, {"pagedown", {6, '~'}}, {"f1", {1, 'P'}},     {"f2", {1, 'Q'}},
    {"f3", {1, 'R'}},     {"f4", {1, 'S'}},       {"f5", {15, '~'}},    {"f6", {17, '~'}},
    {"f7", {18, '~'}},    {"f8", {19, '~'}},      {"f9", {20, '~'}},    {"f10", {21, '~'}},
    {"f11", {23, '~'}},   {"f12", {24, '~'}},
});

constexpr char32_t to_lower(char32_t code) {
  return code >= 'A' && code <= 'Z' ? code + ('a' - 'A') : code;
}

constexpr char32_t to_upper(char32_t code) {
  return code >= 'a' && code <= 'z' ? code - ('a' - 'A') : code;
}

template <class Value, std::size_t size>
std::optional<Value> look_up(const std::array<Named<Value>, size>& table, std::string_view name) {
  const auto lower = [](char byte) { return to_lower(static_cast<unsigned char>(byte)); };
  for (const auto& [known, value] : table) {
    if (std::ranges::equal(known, name, {}, lower, lower))
      return value;
  }
  return std::nullopt;
}

bool uses_kitty(const InputModes& modes) {
  return (modes.kitty_flags & (kitty_disambiguate | kitty_all_keys)) != 0;
}

std::string encode_function_key(FunctionKey key, int modifiers, const InputModes& modes) {
  // The kitty protocol moves F3, which would read as a cursor position report.
  if (key.letter == 'R' && uses_kitty(modes))
    key = {13, '~'};
  if (modifiers != 0)
    return fmt::format("\x1b[{};{}{}", key.number, modifiers + 1, key.letter);
  if (key.letter == '~')
    return fmt::format("\x1b[{}~", key.number);
  const bool ss3 = !uses_kitty(modes) && (modes.application_cursor || key.letter >= 'P');
  return {'\x1b', ss3 ? 'O' : '[', key.letter};
}

/// What a key types along with ctrl, where ASCII has a control for it.
std::optional<char32_t> control_code(char32_t code) {
  if (code == ' ' || code == '2')
    return 0;
  if (code >= '@' && code <= '~')
    return code & 0x1f;
  if (code >= '3' && code <= '7')
    return escape_code + (code - '3');
  if (code == '/' || code == '-')
    return 0x1f;
  if (code == '8' || code == '?')
    return backspace;
  return code == backspace ? std::optional<char32_t>('\b') : std::nullopt;
}

std::string encode_legacy(char32_t typed, int modifiers) {
  std::string out = modifiers & alt ? "\x1b" : "";
  if (typed == '\t' && modifiers & shift)
    return out + "\x1b[Z";
  append_utf8(out, modifiers & ctrl ? control_code(typed).value_or(typed) : typed);
  return out;
}

std::string encode_kitty(char32_t typed, int modifiers, int flags) {
  const bool is_text = !is_control(typed) && (modifiers & ~shift) == 0;
  // Unmodified enter, tab and backspace keep their bytes, so that one can still type `reset`.
  if (!(flags & kitty_all_keys) && (is_text || (modifiers == 0 && typed != escape_code)))
    return encode_legacy(typed, 0);
  const std::uint32_t key = to_lower(typed);
  if (is_text && flags & kitty_text)
    return fmt::format("\x1b[{};{};{}u", key, modifiers + 1, std::uint32_t{typed});
  return modifiers == 0 ? fmt::format("\x1b[{}u", key)
                        : fmt::format("\x1b[{};{}u", key, modifiers + 1);
}

/// Level 1 of modifyOtherKeys is for the keys whose modifiers would be lost, and 2 for nearly all.
bool is_other_key(char32_t typed, int modifiers, int level) {
  if (level == 0 || modifiers == 0)
    return false;
  if (modifiers == shift)
    return typed == '\r' || (level >= 2 && typed != '\t' && (typed <= ' ' || typed == backspace));
  return level >= 2 || (modifiers & ctrl && !control_code(typed));
}

std::string encode_character(char32_t code, int modifiers, const InputModes& modes) {
  // A capital is typed with shift, but "ctrl+C" is the usual way to write ctrl+c.
  if (to_lower(code) != code && !(modifiers & ctrl))
    modifiers |= shift;
  const char32_t typed = modifiers & shift ? to_upper(code) : to_lower(code);
  if (uses_kitty(modes))
    return encode_kitty(typed, modifiers, modes.kitty_flags);
  if (is_other_key(typed, modifiers, modes.modify_other_keys))
    return fmt::format("\x1b[27;{};{}~", modifiers + 1, std::uint32_t{typed});
  return encode_legacy(typed, modifiers);
}

} // namespace

std::optional<std::string> encode_key(std::string_view name, const InputModes& modes) {
  int modifiers = 0;
  // The search starts at 1, because '+' is also a key.
  for (std::size_t plus = 0; (plus = name.find('+', 1)) != std::string_view::npos;) {
    const auto modifier = look_up(modifier_names, name.substr(0, plus));
    if (!modifier)
      return std::nullopt;
    modifiers |= *modifier;
    name.remove_prefix(plus + 1);
  }
  if (const auto key = look_up(function_keys, name))
    return encode_function_key(*key, modifiers, modes);
  if (const auto code = look_up(character_names, name))
    return encode_character(*code, modifiers, modes);
  if (name.empty())
    return std::nullopt;
  const Decoded character = decode_utf8(name);
  if (character.status != Decoded::Status::valid || character.length != name.size() ||
      is_control(character.code))
    return std::nullopt;
  return encode_character(character.code, modifiers, modes);
}

} // namespace detach::vt
