#include "transports/pty/line_follower.hpp"

#include <algorithm>

namespace detach::holder {
namespace {

Words lines_of(std::string_view text) {
  const auto lines = split(text, '\n');
  return {lines.begin(), lines.end()};
}

std::ptrdiff_t common_start(const Words& first, const Words& second) {
  return std::ranges::mismatch(first, second).in1 - first.begin();
}

std::string text_of(const Words& lines, std::ptrdiff_t from, std::ptrdiff_t to) {
  std::string text;
  for (; from < to; ++from)
    text.append(lines[from]).push_back('\n');
  return text;
}

} // namespace

LineFollower::LineFollower(std::string_view shown) : given_(lines_of(shown)), sampled_(given_) {}

std::string LineFollower::retire(std::string_view lines) {
  const auto gone = lines_of(lines);
  const auto known = common_start(gone, given_);
  given_.erase(given_.begin(), known == std::ssize(gone) ? given_.begin() + known : given_.end());
  sampled_ = given_;
  return text_of(gone, known, std::ssize(gone));
}

std::string LineFollower::sample(std::string_view screen) {
  auto lines = lines_of(screen);
  const auto known = common_start(lines, given_);
  const auto settled = std::max(known, common_start(lines, sampled_));
  auto fresh = text_of(lines, known, settled);
  // While the cursor is only passing over lines that were given, they stay given.
  if (known < std::ssize(lines))
    given_.assign(lines.begin(), lines.begin() + settled);
  sampled_ = std::move(lines);
  return fresh;
}

std::string LineFollower::given() const {
  return text_of(given_, 0, std::ssize(given_));
}

} // namespace detach::holder
