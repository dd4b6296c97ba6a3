// The colours of OSC 4, 10, 11 and 12: as the program set them, as a viewer has them, or xterm's.
#pragma once

#include "transports/vt/osc.hpp"

#include <map>
#include <string>
#include <vector>

namespace detach::vt {

/// One colour that an OSC sets or, if `spec` is "?", asks for.
struct ColorRequest {
  /// 0 to 255 for indexed colours. From 256 on, those of OSC 10 and up.
  int slot = 0;
  std::string_view spec;
};

/// Empty unless `osc` is one that sets colours.
std::vector<ColorRequest> color_requests(const Osc& osc);
/// The OSC that carries `request`, without a terminator.
std::string color_sequence(const ColorRequest& request);

class Palette {
public:
  /// Follows an OSC that sets or resets colours. Gives false for any other.
  bool apply(const Osc& osc);
  void learn(const Osc& answer);
  void reset() { set_.clear(); }

  /// As "rgb:rrrr/gggg/bbbb", or nothing for a slot that the mirror does not keep.
  std::optional<std::string> report(int slot) const;
  /// What `learn` was given, as OSC payloads.
  std::vector<std::string> learned() const;
  std::string replay() const;
  std::string undo() const;

private:
  std::map<int, std::string> set_;
  std::map<int, std::string> learned_;
};

} // namespace detach::vt
