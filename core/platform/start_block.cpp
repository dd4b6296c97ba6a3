#include "core/platform/start_block.hpp"

#include <algorithm>
#include <cstring>

namespace detach::os {
namespace {

std::optional<std::string_view> take_string(std::string_view& bytes) {
  const auto end = bytes.find('\0');
  if (end == std::string_view::npos)
    return std::nullopt;
  const auto text = bytes.substr(0, end);
  bytes.remove_prefix(end + 1);
  return text;
}

} // namespace

StartBlock parse_start_block(std::string_view bytes) {
  int count = 0;
  if (bytes.size() < sizeof count)
    return {};
  std::memcpy(&count, bytes.data(), sizeof count);
  bytes.remove_prefix(sizeof count);

  StartBlock block{std::string{take_string(bytes).value_or("")}};
  // Skipping every null would swallow an empty first argument.
  const auto padding = 7 - block.program.size() % 8;
  bytes.remove_prefix(std::min({padding, bytes.find_first_not_of('\0'), bytes.size()}));
  for (; count > 0; --count) {
    const auto argument = take_string(bytes);
    if (!argument)
      return block;
    block.arguments.emplace_back(*argument);
  }
  // The kernel's strings may follow without a gap. They look like variables in lower case, which
  // nothing asks for.
  for (auto entry = take_string(bytes); entry && !entry->empty(); entry = take_string(bytes))
    block.environment.emplace_back(*entry);
  return block;
}

} // namespace detach::os
