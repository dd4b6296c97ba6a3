#include "core/base/line_matcher.hpp"

#include "core/base/limits.hpp"
#include "core/base/text.hpp"

#include <re2/re2.h>

#include <mutex>

namespace detach {

class LineMatcher::Pattern {
public:
  explicit Pattern(std::string text) : text_(std::move(text)) {}

  const std::string& text() const { return text_; }
  const re2::RE2& compiled() {
    std::call_once(once_, [this] { compiled_.emplace(text_, re2::RE2::Quiet); });
    return *compiled_;
  }

private:
  std::string text_;
  std::once_flag once_;
  std::optional<re2::RE2> compiled_;
};

Result<LineMatcher> LineMatcher::literal(const std::string& text) {
  if (text.contains('\n'))
    return fail(Code::invalid, "the text to match has a line break; matching is line by line");
  // Lines have lost their trailing blanks, yet "$ " should match a prompt.
  const auto visible = text.substr(0, text.find_last_not_of(' ') + 1);
  return regex(
      fmt::format("{}(?: {{{}}}|$)", re2::RE2::QuoteMeta(visible), text.size() - visible.size()));
}

Result<LineMatcher> LineMatcher::regex(const std::string& pattern) {
  if (pattern.size() > limits::pattern_bytes)
    return fail(Code::invalid, "the pattern has {} bytes; the limit is {}", pattern.size(),
                limits::pattern_bytes);
  auto matcher = deferred(pattern);
  if (const auto& compiled = matcher.pattern_->compiled(); !compiled.ok())
    return fail(Code::invalid, "bad pattern: {}", compiled.error());
  return matcher;
}

LineMatcher LineMatcher::deferred(std::string pattern) {
  return LineMatcher{std::make_shared<Pattern>(std::move(pattern))};
}

const std::string& LineMatcher::pattern() const {
  return pattern_->text();
}

bool LineMatcher::matches(std::string_view line) const {
  return re2::RE2::PartialMatch({line.data(), line.size()}, pattern_->compiled());
}

std::optional<std::string> LineMatcher::first_group(std::string_view text) const {
  std::string group;
  return re2::RE2::PartialMatch({text.data(), text.size()}, pattern_->compiled(), &group)
             ? std::optional{std::move(group)}
             : std::nullopt;
}

std::optional<std::string_view> LineMatcher::find(std::string_view text) const {
  for (const auto line : split(text, '\n'))
    if (matches(line))
      return line;
  return std::nullopt;
}

} // namespace detach
