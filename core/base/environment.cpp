#include "core/base/environment.hpp"

#include <unistd.h>

// The headers of macOS do not declare it.
extern char** environ; // NOLINT(readability-redundant-declaration)

namespace detach {
namespace {

bool assigns(std::string_view entry, std::string_view name) {
  return entry.starts_with(name) && entry.substr(name.size()).starts_with('=');
}

} // namespace

Environment Environment::current() {
  Words entries;
  for (char** entry = environ; *entry != nullptr; ++entry)
    entries.emplace_back(*entry);
  return Environment{std::move(entries)};
}

std::optional<std::string> Environment::get(std::string_view name) const {
  for (const auto& entry : entries_)
    if (assigns(entry, name) && entry.size() > name.size() + 1)
      return entry.substr(name.size() + 1);
  return std::nullopt;
}

void Environment::set(std::string_view name, std::string_view value) {
  unset(name);
  entries_.emplace_back(name).append("=").append(value);
}

void Environment::unset(std::string_view name) {
  std::erase_if(entries_, [&](const auto& entry) { return assigns(entry, name); });
}

} // namespace detach
