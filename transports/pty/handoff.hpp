// A holder's state on its way through `execv`. The image that reads it may be of any later release,
// so add members and never change them. Descriptors stay open, and are named by their numbers.
#pragma once

#include "core/protocol/channel.hpp"
#include "core/protocol/terminal_requests.hpp"
#include "transports/holder_protocol.hpp"

namespace detach::holder {

struct CarriedChannel {
  int fd = -1;
  std::string unread;
  std::string unsent;

  static CarriedChannel of(const Channel& channel) {
    return {channel.fd(), std::string{channel.unread()}, std::string{channel.unsent_bytes()}};
  }
  Channel adopt() const { return {os::adopt(fd), unread, unsent}; }

  static void fields(auto& self, auto&& field) {
    field("fd", self.fd);
    field("unread", self.unread);
    field("unsent", self.unsent);
  }
};

struct CarriedViewer {
  CarriedChannel channel;
  protocol::Attach request;
  std::uint64_t turn = 0;
  bool skipping = false;
  bool parting = false;
  bool garbled = false;

  static void fields(auto& self, auto&& field) {
    field("channel", self.channel);
    field("request", self.request);
    field("turn", self.turn);
    field("skipping", self.skipping);
    field("parting", self.parting);
    field("garbled", self.garbled);
  }
};

/// With none of its tasks, it only has its answer left to take.
struct CarriedReader {
  CarriedChannel channel;
  std::optional<protocol::Wait> wait;
  std::optional<protocol::Logs> follow;
  /// The part of the screen that a follower has.
  std::string given;
  bool watches = false;
  bool sends = false;
  bool wants_progress = false;

  static void fields(auto& self, auto&& field) {
    field("channel", self.channel);
    field("wait", self.wait);
    field("follow", self.follow);
    field("given", self.given);
    field("watches", self.watches);
    field("sends", self.sends);
    field("wants_progress", self.wants_progress);
  }
};

struct CarriedFiles {
  int folder = -1;
  int listener = -1;
  int lock = -1;
  std::optional<Path> ssh_agent;

  static void fields(auto& self, auto&& field) {
    field("folder", self.folder);
    field("listener", self.listener);
    field("lock", self.lock);
    field("ssh_agent", self.ssh_agent);
  }
};

/// The processes around a holder that runs in a tmux pane.
struct PaneHost {
  os::ProcessId server;
  /// It draws the session in the pane.
  os::ProcessId viewer;

  static void fields(auto& self, auto&& field) {
    field("server", self.server);
    field("viewer", self.viewer);
  }
};

/// After a crash only the members down to `viewers` are known, and of those only the pane's. So is
/// `observed.prompted_at`.
struct Handoff {
  Launch launch;
  Run run;
  int pty_master = -1;
  int pty_slave = -1;
  CarriedFiles files;
  std::optional<PaneHost> pane;
  /// The real size, if the image began by giving the pty a row more.
  std::optional<Size> stretched_from;
  std::vector<CarriedViewer> viewers;
  /// Output that gives a new mirror the state of the old.
  std::optional<std::string> terminal;
  Words learned_colors;
  Observation observed;
  /// The process group that had the terminal at the last OSC 7501.
  std::optional<int> status_group;
  /// What the program has yet to read.
  std::string input;
  std::vector<CarriedReader> readers;
  /// Those whose request is not whole yet.
  std::vector<CarriedChannel> connections;
  CarriedChannel link;
  /// Whoever asked for the restart.
  CarriedChannel caller;

  static void fields(auto& self, auto&& field) {
    field("launch", self.launch);
    field("run", self.run);
    field("pty_master", self.pty_master);
    field("pty_slave", self.pty_slave);
    field("files", self.files);
    field("pane", self.pane);
    field("stretched_from", self.stretched_from);
    field("viewers", self.viewers);
    field("terminal", self.terminal);
    field("learned_colors", self.learned_colors);
    field("observed", self.observed);
    field("status_group", self.status_group);
    field("input", self.input);
    field("readers", self.readers);
    field("connections", self.connections);
    field("link", self.link);
    field("caller", self.caller);
  }
};

/// The descriptors that it names.
std::vector<int> descriptors_of(const Handoff& handoff);

/// Replaces this process's image, once `program` has shown that it can read `handoff`. Returns only
/// if that fails, and then nothing has changed.
Failure hand_over(const Path& program, const Handoff& handoff);

/// While this lives, a fatal signal starts the running binary again with `handoff`, unless it has
/// crashed too often already.
class CrashNet {
public:
  CrashNet(Handoff handoff, int crashes);
  CrashNet(const CrashNet&) = delete;
  CrashNet& operator=(const CrashNet&) = delete;
  ~CrashNet();

  void note_prompt(Time at);

private:
  Handoff handoff_;
  os::Fd state_;
};

// How the next image is started: `--check` with a handoff on standard input, which it answers with
// the run token, and `--resume DESCRIPTOR CRASHES SESSION`.
inline constexpr std::string_view check_flag = "--check";
inline constexpr std::string_view resume_flag = "--resume";

Result<Handoff> read_handoff(int fd);

} // namespace detach::holder
