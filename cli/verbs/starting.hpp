// What the commands that start or attach have in common.
#pragma once

#include "cli/command.hpp"
#include "core/protocol/terminal_requests.hpp"

namespace detach::cli {

/// This process as the parent that a session's program should seem to have. On another machine,
/// a login shell there.
Result<protocol::Caller> describe_caller(const Context& context, bool attaching);

/// Makes a call, and again after waking the session if that was parked.
Result<json::View> call_awake(Context& context, const protocol::Selector& session, bool attaching,
                              const std::function<Result<json::View>()>& call);

/// How an attachment ended.
struct Visit {
  std::string session_name;
  protocol::Parting parting;

  std::string words() const;
};

/// Attaches until the user leaves or the session ends, and on to each session that they switch to.
Result<Visit> visit_sessions(Context& context, const protocol::Selector& first);

/// `visit_sessions`, and a line on how it ended. With `just_started`, an agent that fails right
/// away makes this fail too.
Result<> attach_to(Context& context, const protocol::Selector& session, bool just_started = false);

} // namespace detach::cli
