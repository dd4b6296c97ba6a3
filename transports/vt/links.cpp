// Numbers are not reused, so a forgotten link never turns into another.
#include "transports/vt/links.hpp"

#include "transports/vt/unicode.hpp"

namespace detach::vt {

LinkId Links::intern(std::string_view target) {
  auto known = ids_.find(target);
  if (known == ids_.end()) {
    const std::size_t separator = target.find(';');
    if (separator == std::string_view::npos || separator + 1 == target.size() ||
        printable(target, limits::link_bytes) != target)
      return 0;
    if (entries_.size() >= 2 * limits::links)
      forget_older_half();
    Entry& entry = entries_[++last_id_];
    entry.target = target;
    known = ids_.emplace(entry.target, last_id_).first;
  }
  entries_[known->second].last_use = ++uses_;
  return known->second;
}

std::string_view Links::target(LinkId id) const {
  const auto found = entries_.find(id);
  return found == entries_.end() ? std::string_view() : found->second.target;
}

void Links::forget_older_half() {
  std::erase_if(entries_, [this](const auto& numbered) {
    const Entry& entry = numbered.second;
    return entry.last_use + limits::links <= uses_ && ids_.erase(entry.target) > 0;
  });
}

} // namespace detach::vt
