// Takes an operating system command apart: ESC ], a number, fields between ';', a terminator.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

namespace detach::vt {

/// Removes the first field and its separator from `fields`, and gives the field.
inline std::string_view take_field(std::string_view& fields, char separator = ';') {
  const std::string_view field = fields.substr(0, fields.find(separator));
  fields.remove_prefix(std::min(fields.size(), field.size() + 1));
  return field;
}

inline std::optional<int> parse_number(std::string_view text, int base = 10) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  return error == std::errc() && end == text.end() && value >= 0 ? std::optional(value)
                                                                 : std::nullopt;
}

/// What stands between the introducer and the terminator of any string sequence.
inline std::string_view string_payload(std::string_view sequence) {
  return sequence.substr(2, sequence.size() - (sequence.ends_with('\a') ? 3 : 4));
}

struct Osc {
  explicit Osc(std::string_view payload)
      : arguments(payload), number(parse_number(take_field(arguments)).value_or(-1)) {}

  std::string_view arguments;
  int number;
};

} // namespace detach::vt
