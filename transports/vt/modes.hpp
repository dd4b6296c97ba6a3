// The on/off modes that the mirror knows, in one table for setting, reporting and replaying.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>

namespace detach::vt {

enum class Mode : std::uint8_t {
  insert,
  new_line,
  application_cursor,
  reverse_video,
  origin,
  autowrap,
  cursor_blink,
  cursor_visible,
  application_keypad,
  mouse_presses,
  mouse_clicks,
  mouse_drags,
  mouse_motion,
  focus_events,
  mouse_utf8,
  mouse_sgr,
  mouse_urxvt,
  mouse_pixels,
  alternate_scroll,
  bracketed_paste,
  synchronized_output,
  color_scheme_reports,
};

inline constexpr std::size_t mode_count = static_cast<std::size_t>(Mode::color_scheme_reports) + 1;

std::optional<Mode> find_mode(int number, bool is_private);
/// The sequence that sets or resets a mode.
std::string mode_sequence(Mode mode, bool on);

class Modes {
public:
  Modes();

  bool operator[](Mode mode) const { return on_[static_cast<std::size_t>(mode)]; }
  void set(Mode mode, bool on);

  /// Sets these modes in a terminal that has the defaults. Insert and origin modes are left out,
  /// as they change how the rest of a snapshot is read.
  std::string replay() const;
  /// Brings back the defaults, but for origin mode, whose reset moves the cursor. It always shows
  /// the cursor and ends synchronized output, which programs toggle with every frame.
  std::string undo() const;
  /// Equal fingerprints mean an equal `undo()`.
  std::uint64_t fingerprint() const;

private:
  std::bitset<mode_count> on_;
  std::bitset<mode_count> touched_;
};

} // namespace detach::vt
