// Colours are kept as they were spelled, and parsed only to answer a query.
#include "transports/vt/palette.hpp"

#include "transports/vt/limits.hpp"
#include "transports/vt/unicode.hpp"

#include <fmt/format.h>

#include <array>

namespace detach::vt {
namespace {

constexpr int foreground_slot = 256;
constexpr int background_slot = 257;
constexpr int cursor_slot = 258;
constexpr int foreground_osc = 10;
constexpr int last_color_osc = 19;
/// The OSC that resets a colour is this much above the one that sets it.
constexpr int reset_offset = 100;

int default_rgb(int slot) {
  constexpr std::array basic = {0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd,
                                0x00cdcd, 0xe5e5e5, 0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00,
                                0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff};
  constexpr std::array cube = {0, 95, 135, 175, 215, 255};
  if (slot >= foreground_slot)
    return basic[slot == background_slot ? 0 : 7];
  if (slot >= 232)
    return (8 + (slot - 232) * 10) * 0x010101;
  if (const int i = slot - 16; i >= 0)
    return cube[i / 36] << 16 | cube[i / 6 % 6] << 8 | cube[i % 6];
  return basic[slot];
}

/// Brings "rgb:r/g/b" or "#rgb", with 1 to 4 digits a channel, to the form of an answer.
std::optional<std::string> normalize(std::string_view spec) {
  std::array<std::string_view, 3> channels;
  if (spec.starts_with("rgb:") || spec.starts_with("rgba:")) {
    take_field(spec, ':');
    for (std::string_view& channel : channels)
      channel = take_field(spec, '/');
  } else if (spec.starts_with('#') && spec.size() % 3 == 1) {
    const std::size_t digits = spec.size() / 3;
    for (std::size_t i = 0; i < channels.size(); ++i)
      channels[i] = spec.substr(1 + i * digits, digits);
  }
  std::string result = "rgb:";
  for (const std::string_view channel : channels) {
    const auto value = parse_number(channel, 16);
    if (!value || channel.size() > 4)
      return std::nullopt;
    result += fmt::format("{:04x}/", *value * 0xffffLL / ((1 << 4 * channel.size()) - 1));
  }
  result.pop_back();
  return result;
}

bool store(std::map<int, std::string>& colors, const Osc& osc) {
  bool stored = false;
  for (const auto& [slot, spec] : color_requests(osc)) {
    if (slot <= cursor_slot && !spec.empty() && spec != "?" &&
        printable(spec, limits::color_spec_bytes) == spec) {
      colors[slot] = spec;
      stored = true;
    }
  }
  return stored;
}

} // namespace

std::vector<ColorRequest> color_requests(const Osc& osc) {
  std::vector<ColorRequest> requests;
  std::string_view fields = osc.arguments;
  if (osc.number == 4) {
    for (int i = 0; i < limits::colors_per_string && !fields.empty(); ++i) {
      const auto slot = parse_number(take_field(fields));
      const std::string_view spec = take_field(fields);
      if (slot && *slot < foreground_slot)
        requests.push_back({*slot, spec});
    }
  } else if (osc.number >= foreground_osc) {
    // Each further field is for the next OSC number.
    for (int number = osc.number; number <= last_color_osc && !fields.empty(); ++number)
      requests.push_back({foreground_slot + number - foreground_osc, take_field(fields)});
  }
  return requests;
}

std::string color_sequence(const ColorRequest& request) {
  if (request.slot < foreground_slot)
    return fmt::format("\x1b]4;{};{}", request.slot, request.spec);
  return fmt::format("\x1b]{};{}", request.slot - foreground_slot + foreground_osc, request.spec);
}

bool Palette::apply(const Osc& osc) {
  const int resets = osc.number - reset_offset;
  if (resets >= foreground_osc && resets <= last_color_osc)
    return set_.erase(foreground_slot + resets - foreground_osc) > 0;
  if (resets != 4)
    return store(set_, osc);
  if (osc.arguments.empty())
    set_.erase(set_.begin(), set_.lower_bound(foreground_slot));
  for (std::string_view fields = osc.arguments; !fields.empty();) {
    if (const auto slot = parse_number(take_field(fields)); slot && *slot < foreground_slot)
      set_.erase(*slot);
  }
  return true;
}

void Palette::learn(const Osc& answer) {
  store(learned_, answer);
}

std::vector<std::string> Palette::learned() const {
  std::vector<std::string> payloads;
  payloads.reserve(learned_.size());
  for (const auto& [slot, spec] : learned_)
    payloads.push_back(color_sequence({slot, spec}).substr(2));
  return payloads;
}

std::optional<std::string> Palette::report(int slot) const {
  if (slot > cursor_slot)
    return std::nullopt;
  for (const auto* colors : {&set_, &learned_}) {
    if (const auto found = colors->find(slot); found != colors->end()) {
      if (auto spec = normalize(found->second))
        return spec;
    }
  }
  return normalize(fmt::format("#{:06x}", default_rgb(slot)));
}

std::string Palette::replay() const {
  std::string out;
  for (const auto& [slot, spec] : set_)
    out += color_sequence({slot, spec}) + "\x1b\\";
  return out;
}

std::string Palette::undo() const {
  std::string out;
  for (const auto& [slot, spec] : set_) {
    if (slot < foreground_slot)
      out += fmt::format("\x1b]104;{}\x1b\\", slot);
    else
      out += fmt::format("\x1b]{}\x1b\\", slot - foreground_slot + foreground_osc + reset_offset);
  }
  return out;
}

} // namespace detach::vt
