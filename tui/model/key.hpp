#pragma once

#include <string>

namespace detach::tui {

/// Something that the user did.
struct Key {
  /// As `detach keys` takes it ("j", "enter", "ctrl+d"), or one of "paste", "wheelup", "wheeldown"
  /// and "choose", which is a click on an item of a list.
  std::string name;
  /// What was typed or pasted.
  std::string text = {};
  /// What was chosen.
  int item = 0;

  static Key choose(int item) { return {"choose", {}, item}; }
  bool is(auto... names) const { return ((name == names) || ...); }
  bool operator==(const Key&) const = default;
};

} // namespace detach::tui
