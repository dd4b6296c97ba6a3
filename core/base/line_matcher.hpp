// What `wait` looks for. Patterns are RE2's, which match in linear time: no pattern can stall or
// crash the holder that runs it.
#pragma once

#include "core/base/result.hpp"

#include <memory>
#include <optional>

namespace detach {

class LineMatcher {
public:
  static Result<LineMatcher> literal(const std::string& text);
  static Result<LineMatcher> regex(const std::string& pattern);
  /// For a pattern of our own. It is compiled at its first use, which most never have.
  static LineMatcher deferred(std::string pattern);

  const std::string& pattern() const;
  bool matches(std::string_view line) const;
  /// What the pattern's first group matched, which may be "". Nothing if it does not match.
  std::optional<std::string> first_group(std::string_view text) const;
  /// The first line of `text` that matches.
  std::optional<std::string_view> find(std::string_view text) const;

private:
  class Pattern;
  explicit LineMatcher(std::shared_ptr<Pattern> pattern) : pattern_(std::move(pattern)) {}

  std::shared_ptr<Pattern> pattern_;
};

} // namespace detach
