#pragma once

#include "transports/pty/pty_transport.hpp"

namespace detach {

/// The holder is the command of a pane in a private tmux server, and users attach to that server.
/// The supervisor reaches the holder as it does without tmux.
class TmuxTransport final : public PtyTransport {
public:
  Result<Run> launch(const holder::Launch& launch, const Placement& place) const override;
  Multiplexer* multiplexer(const Paths& paths) const override;
};

} // namespace detach
