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

// Those that have files of their own.
void copilot_records(std::string_view input);
void gemini_records(std::string_view input);
void opencode_records(std::string_view input);
void dialog(std::string_view input);
void git_output(std::string_view input);

} // namespace detach::fuzz
