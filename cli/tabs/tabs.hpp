// The tabs that sessions are attached in: noting this one, and opening others.
#pragma once

#include "cli/command.hpp"
#include "core/protocol/terminal_requests.hpp"
#include "core/store/outside.hpp"

namespace detach::cli {

/// Runs `relay` with a note that this tab shows the session. The note stays, for `restore --tabs`,
/// unless the user leaves or the session ends by itself.
Result<protocol::Parting> in_noted_tab(const Context& context, std::string_view session_name,
                                       const std::function<Result<protocol::Parting>()>& relay);

class TabOpener {
public:
  explicit TabOpener(Context& context) : context_(context) {}

  /// Opens a tab or window that attaches to the session, in its old `place` where that can be.
  Result<> open(const std::string& session_name, const Place& place = {});

private:
  Result<> launch(const Words& command, const Path& folder, const Record& session);

  Context& context_;
  Words used_surfaces_;
};

/// This program, by the path that is likeliest to outlast an upgrade.
Path own_program(const Environment& environment);

} // namespace detach::cli
