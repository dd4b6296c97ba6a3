// The parsers that we wrote, each as a function of arbitrary bytes that aborts on a wrong result.
#pragma once

#include <span>
#include <string_view>

namespace detach::fuzz {

struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
};

std::span<const Target> targets();

} // namespace detach::fuzz
