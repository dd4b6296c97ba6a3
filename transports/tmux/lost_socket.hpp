// A tmux server lives on when its socket is deleted, and makes that again on SIGUSR1.
#pragma once

#include "core/store/paths.hpp"

namespace detach::tmux {

/// Gets the socket back, if this state root's server still runs. A second server would split the
/// sessions between the two. `address` is the socket as tmux was given it. This looks at all
/// processes, and blocks.
void recover_socket(const Paths& paths, const Path& address);

} // namespace detach::tmux
