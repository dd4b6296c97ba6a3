// The holder's event loop: it moves bytes between the pty, the mirror, the log and the clients.
#pragma once

#include "core/base/json.hpp"
#include "core/platform/signals.hpp"
#include "core/protocol/restart_request.hpp"
#include "transports/pty/program.hpp"
#include "transports/pty/readers.hpp"
#include "transports/pty/runtime_files.hpp"
#include "transports/pty/supervisor_link.hpp"
#include "transports/pty/typing_queue.hpp"
#include "transports/pty/viewers.hpp"

#include <memory>

namespace detach::holder {

class Holder final : private TypingQueue::Host {
public:
  /// What must be had before there is a session.
  struct Resources {
    os::Signals signals;
    RuntimeFiles files;
    RetainedLog log;
    Program program;
    Run run;
  };

  static Result<Resources> acquire(const Launch& launch);

  static Result<Resources> reacquire(const Handoff& handoff);

  /// `launch` must outlive it.
  Holder(const Launch& launch, Resources resources);
  /// Begins a new run. Under tmux, `viewer` leads to the process that draws in the pane.
  void begin(std::optional<PaneHost> pane, Channel viewer);
  /// Or goes on where an earlier image left off.
  void resume(const Handoff& handoff);

  struct End {
    int status = 0;
    /// The keeper's listener, if the session was parked.
    os::Fd keeper;
  };
  /// Returns when the program has ended and everyone has been told.
  End serve(int crashes);

private:
  /// A restart waits for the lines that are being typed.
  struct DeferredRestart {
    Channel client;
    protocol::Restart request;
  };

  // holder.cpp
  static Result<os::Signals> open_signals();
  void show_earlier_output(std::size_t lines, const std::string& banner);
  void wait();
  void handle_signals();
  void advance_viewers();
  bool reads_output() const;
  std::size_t read_output();
  void drain_output() override;
  void absorb_effects();
  void resize(const protocol::WindowSize& window);
  void mark_changed();
  void run_timers();
  int clients() const { return pane_ ? tmux_clients_ : viewers_.count(); }
  void publish();

  // holder_finish.cpp
  void finish(int status);

  // holder_requests.cpp
  void accept_requests();
  bool take_request(Channel& connection);
  Result<> serve_request(Channel& client, json::View request);
  void obey(std::string_view command);
  void terminate(const Terminate& command);
  void note_viewers(const Viewed& news);
  Result<> attach(Channel& client, const protocol::Attach& request);
  protocol::Text read(const protocol::Read& request) const;
  Traffic traffic() const override;
  Recipient recipient() const override;
  std::string_view status() const override;
  Time last_input_at() const override { return observed_.input_at; }
  Time last_status_at() const override { return observed_.status_at; }
  void note_prompt() override;
  Result<InputQueue::Ticket> type(const Keystrokes& strokes) override;

  // holder_restart.cpp
  /// What the next image needs even after a crash.
  Handoff essentials() const;
  Result<> restart(Channel& client, const protocol::Restart& request);
  void run_deferred_restart();

  const Launch& launch_;
  std::optional<PaneHost> pane_;
  int tmux_clients_ = 0;
  os::Signals signals_;
  RuntimeFiles files_;
  RetainedLog log_;
  Program program_;
  Run run_;

  vt::Terminal terminal_;
  vt::Effects effects_;
  InputQueue input_;
  Viewers viewers_{terminal_, input_};
  Readers readers_{terminal_, input_};
  TypingQueue typing_{*this, terminal_, readers_, launch_};
  SupervisorLink link_;
  std::list<Channel> connections_;
  std::optional<DeferredRestart> deferred_restart_;
  os::PollSet poll_;
  std::optional<CrashNet> net_;

  /// Kept up to date, except for what `publish` reads off the screen.
  Observation observed_;
  /// The process group that had the terminal at the last OSC 7501.
  int status_group_ = 0;
  std::uint64_t output_bytes_ = 0;
  /// macOS closes a pty with its session's leader, after which it is readable for ever.
  bool output_has_ended_ = false;
  os::Pixels pixels_;
  Ending ending_;
  /// If the program ends before then with no further input, the TERM for the holder was a shutdown.
  Deadline shutdown_until_;
  os::Fd keeper_listener_;
  /// Until then the first output waits for the first viewer and its colours.
  Deadline hold_output_until_;
  Deadline sample_at_;
  Clock::time_point sampled_at_;
  Deadline compact_at_;
  Deadline compact_by_;
  Deadline restore_size_at_;
};

} // namespace detach::holder
