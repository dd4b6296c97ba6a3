// The targets of recent OSC 8 links. Cells refer to them by number, and the oldest are forgotten.
#pragma once

#include "transports/vt/style.hpp"

#include <map>
#include <string>
#include <string_view>

namespace detach::vt {

class Links {
public:
  /// Takes "parameters;uri". Gives 0 for the end of a link, and for one that is unfit to replay.
  LinkId intern(std::string_view target);
  /// Empty for a link that is forgotten.
  std::string_view target(LinkId id) const;
  bool ever_used() const { return last_id_ != 0; }

private:
  struct Entry {
    std::string target;
    std::uint64_t last_use = 0;
  };

  void forget_older_half();

  std::map<LinkId, Entry> entries_;
  /// The keys point into `entries_`.
  std::map<std::string_view, LinkId> ids_;
  LinkId last_id_ = 0;
  std::uint64_t uses_ = 0;
};

} // namespace detach::vt
