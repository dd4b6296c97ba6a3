// Telling the user: on the desktop, and through a command of theirs. Both block.
#pragma once

#include "actors/registry/events.hpp"

namespace detach {

struct NoticeText {
  std::string summary;
  std::string body;
};

NoticeText describe(const Event& event);
Result<> notify_desktop(const Event& event);
/// The event reaches the command only on its standard input, never through the shell.
Result<> run_notify_command(const std::string& command, const Event& event);

} // namespace detach
