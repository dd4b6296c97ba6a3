#pragma once

#include "core/os/fd.hpp"

#include <initializer_list>

namespace detach::os {

/// Turns signals into input, for an event loop. Open it before starting any thread.
class Signals {
public:
  static Result<Signals> open(std::initializer_list<int> numbers);

  int fd() const { return fd_.get(); }
  /// A signal that has arrived, if any.
  std::optional<int> next();

private:
  explicit Signals(Fd fd) : fd_(std::move(fd)) {}

  Fd fd_;
};

} // namespace detach::os
