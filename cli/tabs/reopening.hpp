// The part of `restore` that reopens lost tabs.
#pragma once

#include "cli/tabs/tabs.hpp"

namespace detach::cli {

/// One line of `restore --tabs`, and one item of "tabs" in its JSON.
struct TabStep {
  std::string session_name;
  /// "planned", "opened" or "failed".
  std::string outcome = "planned";
  std::optional<std::string> error;

  std::string words() const;
  static void fields(auto& self, auto&& field) {
    field("session_name", self.session_name);
    field("outcome", self.outcome);
    field("error", self.error);
  }
};

struct Reopening {
  Context& context;
  bool is_wanted = false;
  bool dry_run = false;
  /// The calling terminal can take the first.
  bool has_terminal = false;

  /// The session that is left for the calling terminal.
  std::optional<std::string> here;
  std::vector<TabStep> steps;
  TabOpener opener{context};

  /// Opens the lost tabs whose sessions run with nobody attached, once each. One that fails, or
  /// whose session is still to be restored, stays for another try.
  Result<> open(const std::optional<Words>& only_sessions);
};

} // namespace detach::cli
