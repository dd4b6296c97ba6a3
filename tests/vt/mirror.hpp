// A terminal together with everything that it has given out, and helpers for comparing text.
#pragma once

#include "transports/vt/terminal.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <ostream>

namespace detach::vt::test {

/// Spells out controls, so that a failure can be read and does not drive the reader's terminal.
inline std::string visible(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    if (byte == '\x1b')
      text += "\\e";
    else if (byte >= 0 && byte < ' ')
      text += fmt::format("\\x{:02x}", byte);
    else
      text += byte;
  }
  return text;
}

/// Joins rows with '|', leaving out the blank ones at the end.
inline std::string joined(const std::vector<std::string>& rows) {
  std::string text = fmt::format("{}", fmt::join(rows, "|"));
  return text.erase(text.find_last_not_of('|') + 1);
}

inline std::string numbered_lines(int first, int last, std::string_view ending = "\r\n") {
  std::string text;
  for (int number = first; number <= last; ++number)
    text += fmt::format("{}{}", number, ending);
  return text;
}

struct Mirror {
  explicit Mirror(Size size, std::string_view bytes = "", std::size_t history_lines = 10000)
      : terminal(size, history_lines) {
    feed(bytes);
  }

  void feed(std::string_view bytes) { terminal.feed(bytes, effects); }
  void resize(Size size) { terminal.resize(size, effects); }

  std::string screen() const { return joined(terminal.screen_rows(false)); }
  std::string all_lines() const { return terminal.recent_lines(std::string::npos); }
  std::string log() const { return effects.retired + terminal.unretired(); }
  std::string cursor() const {
    return fmt::format("{},{}", terminal.cursor().row, terminal.cursor().column);
  }

  Terminal terminal;
  Effects effects;
};

} // namespace detach::vt::test
