// The grammar is a few lists of patterns, mixed so that text outweighs the rest.
#include "tests/vt/stream_generator.hpp"

#include <array>

namespace detach::vt::test {
namespace {

const std::vector<std::string_view> text = {
    "a", "word ", "%%", "a longer run of text", "ñandú", "e\u0301", "─", "\r\n", "\r\n", "x\r\n"};

/// Terminals differ in their widths, and in the style of what is left when half is overwritten.
const std::vector<std::string_view> wide_text = {"日",      "日本語", "👩\u200d💻",
                                                 "❤\ufe0f", "🇫🇷",     "\u0301"};

const std::vector<std::string_view> styles = {
    "\033[m",    "\033[m",      "\033[1m",  "\033[2;3m",     "\033[22m",
    "\033[7;9m", "\033[3%m",    "\033[4%m", "\033[38;5;1%m", "\033[48;2;%;%;%m",
    "\033[4:3m", "\033[24;49m", "\033[53m"};

const std::vector<std::string_view> common_edits = {
    "\r",          "\033[%;%H", "\033[%A",          "\033[%B",     "\033[%C",     "\033[%G",
    "\r\033[K",    "\r\033[2K", "\r\033[%L",        "\r\033[%M",   "\r\033M",     "\033[?1h",
    "\033[?25l",   "\033[?25h", "\033[?1002;1006h", "\033[?1003h", "\033[?1004h", "\033[?2004h",
    "\033[?2004l", "\033=",     "\033]0;title %\a", "\033[6n",     "\033[c"};

const std::vector<std::string_view> other_edits = {
    "\n",        "\b",      "\t",      "\033[%Z", "\033H",   "\033[g",         "\033[%D",
    "\033[%d",   "\033[K",  "\033[1K", "\033[J",  "\033[1J", "\033[2J",        "\033[3J",
    "\033[%X",   "\033[%@", "\033[%P", "\033[%S", "\033[%T", "\033[% @",       "\033[%'}",
    "\033[%;%r", "\033[r",  "\0337",   "\0338",   "\033#8",  "\033[4lr\033[%b"};

const std::vector<std::string_view> other_modes = {"\033[?1049h",    "\033[?1049l",
                                                   "\033[?47h",      "\033[?1047l",
                                                   "\033[?6h",       "\033[?6l",
                                                   "\033[?7l",       "\033[?7h",
                                                   "\033[4h",        "\033[4l",
                                                   "\033[20h",       "\033[?2026h",
                                                   "\033[?2031h",    "\033[?1007l",
                                                   "\033[>%u",       "\033[<u",
                                                   "\033[=%u",       "\033[>4;2m",
                                                   "\033[% q",       "\033(0",
                                                   "\033(B",         "\033)0\016",
                                                   "\017",           "\033]8;;file:///%\033\\",
                                                   "\033]8;;\a",     "\033]4;%;#123456\a",
                                                   "\033]11;#000\a", "\033]104\a",
                                                   "\033]11;?\a",    "\033[16t",
                                                   "\033[58:5:%m",   "\033[!p",
                                                   "\033c"};

const std::vector<std::string_view> fragments = {"\033",   "\033[", "\033[%;", "\033]",    "\033P",
                                                 "\033\\", "\a",    "\030",    "\xe2\x82", "\xf0"};

} // namespace

int StreamGenerator::number(int least, int most) {
  return least + static_cast<int>(random_() % (most - least + 1));
}

std::string StreamGenerator::stream(int pieces) {
  std::string bytes;
  for (int i = 0; i < pieces; ++i)
    bytes += piece();
  return bytes;
}

std::string StreamGenerator::piece() {
  constexpr std::array last_choice_by_dialect = {11, 19, 21};
  const int choice = number(0, last_choice_by_dialect[static_cast<std::size_t>(dialect_)]);
  if (choice < 7)
    return pick(text);
  if (choice < 9)
    return pick(styles);
  if (choice < 12)
    return pick(common_edits);
  if (choice < 16)
    return pick(other_edits);
  if (choice < 19)
    return pick(other_modes);
  if (choice < 20)
    return pick(fragments) + static_cast<char>(number(0, 255));
  return pick(wide_text);
}

std::string StreamGenerator::pick(const std::vector<std::string_view>& patterns) {
  std::string bytes;
  for (const char byte : patterns[random_() % patterns.size()])
    bytes += byte == '%' ? static_cast<char>(number('0', '7')) : byte;
  return bytes;
}

} // namespace detach::vt::test
