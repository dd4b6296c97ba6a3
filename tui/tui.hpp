// The dashboard and the picker (docs/dashboard.md).
//
// draw/, model/ and pages/ decide what is shown and asked, and do no I/O. shell/ connects them to
// ncurses and the sockets.
#pragma once

#include "tui/outside.hpp"

#include <functional>

namespace detach::tui {

/// Runs until the user quits.
Result<> run_dashboard(Outside& outside);

struct Choice {
  /// What the session is picked for, as in "Attach to".
  std::string title;
  std::function<bool(const Record&)> offers;
  /// The identifier of a session that the user has just left, and so is least likely to want.
  std::string last;
  /// Replaces the usual name of each session.
  std::function<std::string(const protocol::Listing&)> label;
};

/// Nothing if the user picks none.
Result<std::optional<SessionId>> run_picker(Outside& outside, Choice choice);

} // namespace detach::tui
