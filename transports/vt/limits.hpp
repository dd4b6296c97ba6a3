// Every bound that keeps the mirror's time and memory in check, whatever a program prints.
#pragma once

#include <cstddef>

namespace detach::vt::limits {

/// Columns and rows. Larger sizes are clamped.
inline constexpr int dimension = 1000;

/// A longer OSC, DCS or APC string is dropped whole.
inline constexpr std::size_t string_bytes = 4 << 20;
/// A longer CSI or escape sequence is dropped whole.
inline constexpr std::size_t sequence_bytes = 256;
/// Further parameters of a CSI sequence are ignored.
inline constexpr int parameters = 32;
inline constexpr int parameter_value = 65535;
/// One REP makes at most this many copies, and fills at most this many rows.
inline constexpr int repeats = dimension;
inline constexpr int repeated_rows = 8;
/// DECALN, SL, SR, DECIC and DECDC are ignored on screens with more cells. Only terminal tests send
/// them, and a few bytes would stand for up to a megabyte of text.
inline constexpr int cells_edited_at_once = 16384;

/// Further marks on one character are dropped.
inline constexpr std::size_t grapheme_bytes = 64;
/// A longer title is cut.
inline constexpr std::size_t title_bytes = 1024;
/// Text under a longer link is kept without it.
inline constexpr std::size_t link_bytes = 2048;
/// Text on the screen loses its link once this many others have followed.
inline constexpr std::size_t links = 1024;
inline constexpr std::size_t color_spec_bytes = 64;
/// Colours set or asked for by one OSC.
inline constexpr int colors_per_string = 256;
/// A longer OSC 7 is passed on but not repeated to later viewers.
inline constexpr std::size_t folder_url_bytes = 16384;
/// A longer OSC 7501 report is passed on but not reported.
inline constexpr std::size_t status_bytes = 16 << 10;
/// Depth of a kitty keyboard stack. A further push evicts the oldest.
inline constexpr std::size_t keyboard_stack = 64;

/// Styled text in history, before compression.
inline constexpr std::size_t history_bytes = 16 << 20;
/// History is compressed in blocks of this size. Larger ones gain little more.
inline constexpr std::size_t history_block_bytes = 128 << 10;
/// History that one resize lays out again.
inline constexpr std::size_t recalled_bytes = 1 << 20;

} // namespace detach::vt::limits
