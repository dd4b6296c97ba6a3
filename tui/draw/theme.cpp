#include "tui/draw/theme.hpp"

namespace detach::tui {

Theme Theme::of(std::optional<int> background, int colors) {
  if (!background || colors < 256)
    return {};
  const bool dark = tui::is_dark(*background);
  const auto shade = [&](int percent) {
    return Color::rgb(blend(*background, dark ? 0xFFFFFF : 0x000000, percent));
  };
  const auto either = [&](int on_dark, int on_light) {
    return Style{Color::indexed(dark ? on_dark : on_light)};
  };
  return {.muted = {shade(55)},
          .border = {shade(24)},
          .accent = either(147, 61),
          .urgent = either(215, 130),
          .good = either(114, 28),
          .bad = either(203, 160),
          .busy = either(75, 25),
          .selection = shade(11),
          .is_dark = dark};
}

} // namespace detach::tui
