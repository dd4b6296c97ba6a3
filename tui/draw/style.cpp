#include "tui/draw/style.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace detach::tui {
namespace {

using Channels = std::array<int, 3>;

constexpr int first_of_cube = 16;
constexpr int first_grey = 232;
constexpr std::array cube_levels{0, 95, 135, 175, 215, 255};

Channels channels_of(int rgb) {
  return {rgb >> 16 & 0xFF, rgb >> 8 & 0xFF, rgb & 0xFF};
}

/// xterm's palette, past the 16 colours that users choose themselves.
int rgb_of_index(int index) {
  if (index >= first_grey)
    return (8 + 10 * (index - first_grey)) * 0x010101;
  const int place = index - first_of_cube;
  return cube_levels[place / 36] << 16 | cube_levels[place / 6 % 6] << 8 | cube_levels[place % 6];
}

int nearest_of_256(int rgb) {
  const auto wanted = channels_of(rgb);
  int cube = 0;
  for (const int channel : wanted) {
    const auto gap = [&](int level) { return std::abs(level - channel); };
    cube = cube * 6 +
           static_cast<int>(std::ranges::min_element(cube_levels, {}, gap) - cube_levels.begin());
  }
  const int grey = std::clamp(((wanted[0] + wanted[1] + wanted[2]) / 3 - 3) / 10, 0, 23);
  return std::ranges::min({first_of_cube + cube, first_grey + grey}, {}, [&](int index) {
    const auto offered = channels_of(rgb_of_index(index));
    int distance = 0;
    for (std::size_t channel = 0; channel < wanted.size(); ++channel)
      distance += (offered[channel] - wanted[channel]) * (offered[channel] - wanted[channel]);
    return distance;
  });
}

/// By hue. A grey takes the default, which is readable on any background.
int nearest_of_8(int rgb) {
  const auto channels = channels_of(rgb);
  const auto [least, most] = std::ranges::minmax(channels);
  if (most - least < 40)
    return -1;
  const auto bit = [&, middle = (least + most) / 2](int at) {
    return channels[at] > middle ? 1 << at : 0;
  };
  return bit(0) | bit(1) | bit(2);
}

} // namespace

int blend(int from, int to, int percent) {
  int mixed = 0;
  for (const int shift : {16, 8, 0})
    mixed |= ((from >> shift & 0xFF) * (100 - percent) + (to >> shift & 0xFF) * percent) / 100
             << shift;
  return mixed;
}

int brightened(int rgb) {
  const int most = std::max(std::ranges::max(channels_of(rgb)), 1);
  return blend(blend(0, rgb, 215 * 100 / most), 0xFFFFFF, 10);
}

bool is_dark(int rgb) {
  const auto [red, green, blue] = channels_of(rgb);
  return 3 * red + 6 * green + blue < 1280;
}

int nearest_color(Color color, int colors) {
  if (color.kind == Color::Kind::unset || colors < 8)
    return -1;
  const bool is_direct = colors > 256;
  const bool is_indexed = color.kind == Color::Kind::indexed;
  if (is_indexed && color.value < colors && !is_direct)
    return color.value;
  if (is_indexed && color.value < first_of_cube)
    return color.value % 8;
  const int rgb = is_indexed ? rgb_of_index(color.value) : color.value;
  // A direct-colour terminal keeps the numbers below 8 for its palette.
  if (is_direct)
    return std::max(rgb, 8);
  return colors == 256 ? nearest_of_256(rgb) : nearest_of_8(rgb);
}

} // namespace detach::tui
