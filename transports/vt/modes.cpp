// The table of modes, and what follows from it.
#include "transports/vt/modes.hpp"

#include <fmt/format.h>

#include <array>

namespace detach::vt {
namespace {

enum class ModeKind : std::uint8_t {
  ansi,
  dec,
  /// Terminals differ in the default, so it is replayed whichever way the program set it.
  preference,
  /// At most one mode of each of these kinds is on.
  mouse_tracking,
  mouse_encoding,
};

struct Entry {
  Mode mode;
  int number;
  ModeKind kind = ModeKind::dec;
  bool initially_on = false;
};

constexpr std::array<Entry, mode_count> table{{
    {Mode::insert, 4, ModeKind::ansi},
    {Mode::new_line, 20, ModeKind::ansi},
    {Mode::application_cursor, 1},
    {Mode::reverse_video, 5},
    {Mode::origin, 6},
    {Mode::autowrap, 7, ModeKind::dec, true},
    {Mode::cursor_blink, 12, ModeKind::preference},
    {Mode::cursor_visible, 25, ModeKind::dec, true},
    {Mode::application_keypad, 66},
    {Mode::mouse_presses, 9, ModeKind::mouse_tracking},
    {Mode::mouse_clicks, 1000, ModeKind::mouse_tracking},
    {Mode::mouse_drags, 1002, ModeKind::mouse_tracking},
    {Mode::mouse_motion, 1003, ModeKind::mouse_tracking},
    {Mode::focus_events, 1004},
    {Mode::mouse_utf8, 1005, ModeKind::mouse_encoding},
    {Mode::mouse_sgr, 1006, ModeKind::mouse_encoding},
    {Mode::mouse_urxvt, 1015, ModeKind::mouse_encoding},
    {Mode::mouse_pixels, 1016, ModeKind::mouse_encoding},
    {Mode::alternate_scroll, 1007, ModeKind::preference, true},
    {Mode::bracketed_paste, 2004},
    {Mode::synchronized_output, 2026},
    {Mode::color_scheme_reports, 2031},
}};

constexpr std::size_t index_of(Mode mode) {
  return static_cast<std::size_t>(mode);
}

static_assert([] {
  for (std::size_t i = 0; i < table.size(); ++i) {
    if (index_of(table[i].mode) != i)
      return false;
  }
  return true;
}());

constexpr std::uint64_t always_undone =
    1U << index_of(Mode::cursor_visible) | 1U << index_of(Mode::synchronized_output);

} // namespace

std::optional<Mode> find_mode(int number, bool is_private) {
  for (const Entry& entry : table) {
    if (entry.number == number && (entry.kind != ModeKind::ansi) == is_private)
      return entry.mode;
  }
  return std::nullopt;
}

std::string mode_sequence(Mode mode, bool on) {
  // More terminals know these than mode 66.
  if (mode == Mode::application_keypad)
    return on ? "\x1b=" : "\x1b>";
  const Entry& entry = table[index_of(mode)];
  return fmt::format("\x1b[{}{}{}", entry.kind == ModeKind::ansi ? "" : "?", entry.number,
                     on ? 'h' : 'l');
}

Modes::Modes() {
  for (const Entry& entry : table)
    on_[index_of(entry.mode)] = entry.initially_on;
}

void Modes::set(Mode mode, bool on) {
  const ModeKind kind = table[index_of(mode)].kind;
  if (kind == ModeKind::mouse_tracking || (kind == ModeKind::mouse_encoding && on)) {
    for (const Entry& entry : table) {
      if (entry.kind == kind)
        on_[index_of(entry.mode)] = false;
    }
  }
  on_[index_of(mode)] = on;
  touched_[index_of(mode)] = true;
}

std::string Modes::replay() const {
  std::string out;
  for (const Entry& entry : table) {
    const bool on = (*this)[entry.mode];
    const bool chosen = entry.kind == ModeKind::preference && touched_[index_of(entry.mode)];
    if ((on != entry.initially_on || chosen) && entry.mode != Mode::insert &&
        entry.mode != Mode::origin)
      out += mode_sequence(entry.mode, on);
  }
  return out;
}

std::string Modes::undo() const {
  std::string out;
  for (const Entry& entry : table) {
    const bool always = (always_undone >> index_of(entry.mode) & 1) != 0;
    if (always || ((*this)[entry.mode] != entry.initially_on && entry.mode != Mode::origin))
      out += mode_sequence(entry.mode, entry.initially_on);
  }
  return out;
}

std::uint64_t Modes::fingerprint() const {
  return on_.to_ullong() & ~always_undone;
}

} // namespace detach::vt
