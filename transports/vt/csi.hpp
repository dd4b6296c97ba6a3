// A parsed control sequence: ESC [, a prefix, parameters, an intermediate and a final byte.
#pragma once

#include "transports/vt/limits.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace detach::vt {

/// Packs the bytes that name a sequence, as in `command("?$p")`, so that one can switch on them.
constexpr std::uint32_t command(std::string_view name) {
  std::uint32_t packed = 0;
  for (const char byte : name)
    packed = packed << 8 | static_cast<unsigned char>(byte);
  return packed;
}

struct Csi {
  /// As given by `command`, or 0 if the sequence is malformed.
  std::uint32_t name = 0;
  int size = 0;
  /// Bit i is set if a colon comes before parameter i.
  std::uint64_t colons = 0;
  std::array<std::uint16_t, limits::parameters> values{};

  /// A parameter that was left out is 0.
  int operator[](int index) const { return index < size ? values[index] : 0; }
  /// A parameter that counts from 1.
  int count(int index = 0) const { return std::max(1, (*this)[index]); }
  bool follows_colon(int index) const { return index < size && (colons >> index & 1) != 0; }
};

} // namespace detach::vt
