// The holder's side of its link to detachd, and its duty to bring back one that crashed.
#pragma once

#include "core/platform/poll_set.hpp"
#include "core/protocol/channel.hpp"
#include "core/protocol/daemon_socket.hpp"
#include "transports/pty/handoff.hpp"

namespace detach::holder {

class SupervisorLink {
public:
  SupervisorLink(Paths paths, Path session_folder);

  /// Replaces any earlier link.
  void adopt(Channel channel);
  /// Sends nothing that the supervisor knows: no repetition, and the memo only on a new link. False
  /// if the supervisor is too far behind, and it should be tried again later.
  bool publish(Observation observation);
  CarriedChannel carry() const { return CarriedChannel::of(channel_); }
  bool is_linked() const { return static_cast<bool>(channel_); }
  bool has_unsent() const { return channel_.unsent() > 0; }

  void prepare(os::PollSet& poll) const;
  /// The commands that have arrived, as lines.
  Words advance(const os::PollSet& poll);
  /// The supervisor will close the link on purpose.
  void expect_departure() { departs_ = true; }
  /// Not as this holder's child: it would adopt the other holders too, and all that their sessions
  /// leave running, and `stop` could not tell those from its own.
  static Result<> start_supervisor(const StartDaemon& request);

private:
  Result<> exchange(const os::PollSet& poll, Words& commands);
  void restart_supervisor();

  Paths paths_;
  Path session_folder_;
  Path daemon_program_ = os::sibling_program("detachd");
  Channel channel_;
  /// A digest, since a screen would add to every holder's memory.
  std::optional<std::size_t> last_sent_;
  bool departs_ = false;
  Deadline restart_at_;
  Duration restart_pause_;
};

} // namespace detach::holder
