// Requests about agents that were started without detach (docs/outside.md).
#pragma once

#include "core/protocol/requests.hpp"
#include "core/session/outsider.hpp"

namespace detach::protocol {

/// Answered with `Outsiders`.
struct Scan {
  static constexpr std::string_view op = "scan";
  static void fields(auto&, auto&&) {}
};

struct Outsiders {
  /// Oldest first.
  std::vector<ScanRecord> agents;

  bool operator==(const Outsiders&) const = default;
  static void fields(auto& self, auto&& field) { field("agents", self.agents); }
};

/// Answered with the `Outsiders` that are being watched, once those that were lost are sessions.
struct Watched {
  static constexpr std::string_view op = "watched";
  /// Send them as an item instead, now and on each change.
  bool follow = false;

  static void fields(auto& self, auto&& field) { field("follow", self.follow); }
};

/// Ends an idle outsider. Answered with the `Listing` of the session that can now resume it.
struct Adopt {
  static constexpr std::string_view op = "adopt";
  /// From its `ScanRecord`.
  std::string key;
  Caller caller;

  static void fields(auto& self, auto&& field) {
    field("key", self.key);
    Caller::fields(self.caller, field);
  }
};

/// Answered with the `Listing` of an interrupted session that stands in for an outsider.
struct Rescue {
  static constexpr std::string_view op = "rescue";
  Outsider outsider;
  /// Its tab is to be opened again.
  bool lost_tab = false;
  /// It is only read from a list: its flags are unchecked, its settings are the caller's, and it is
  /// `refused` if its conversation still runs.
  bool is_hearsay = false;
  Caller caller;

  static void fields(auto& self, auto&& field) {
    field("outsider", self.outsider);
    field("lost_tab", self.lost_tab);
    field("is_hearsay", self.is_hearsay);
    Caller::fields(self.caller, field);
  }
};

} // namespace detach::protocol
