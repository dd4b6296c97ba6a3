// The kitty keyboard protocol's stack of flags. Each screen has its own.
#pragma once

#include "transports/vt/limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

namespace detach::vt {

class KeyboardStack {
public:
  int flags() const { return pushed_.empty() ? base_ : pushed_.back(); }

  void push(int flags) {
    if (pushed_.size() == limits::keyboard_stack)
      pushed_.erase(pushed_.begin());
    pushed_.push_back(flags & known_flags);
  }

  void pop(std::size_t count) {
    if (count > pushed_.size())
      base_ = 0;
    pushed_.resize(pushed_.size() - std::min(count, pushed_.size()));
  }

  /// `how` is 1 to replace the flags, 2 to add to them and 3 to take from them.
  void change(int flags, int how) {
    int& current = pushed_.empty() ? base_ : pushed_.back();
    if (how == 1)
      current = flags & known_flags;
    else if (how == 2)
      current |= flags & known_flags;
    else if (how == 3)
      current &= ~flags;
  }

  std::string replay() const {
    std::string out = base_ == 0 ? "" : fmt::format("\x1b[={}u", base_);
    for (const int flags : pushed_)
      out += fmt::format("\x1b[>{}u", flags);
    return out;
  }

  std::string undo() const {
    std::string out;
    if (!pushed_.empty())
      out = pushed_.size() == 1 ? "\x1b[<u" : fmt::format("\x1b[<{}u", pushed_.size());
    return base_ == 0 ? out : out + "\x1b[=0u";
  }

private:
  static constexpr int known_flags = 0b11111;

  /// What the program set without a push.
  int base_ = 0;
  std::vector<int> pushed_;
};

} // namespace detach::vt
