// The private tmux server, as the supervisor follows it through one control client.
#pragma once

#include "transports/tmux/control.hpp"
#include "transports/tmux/language.hpp"
#include "transports/transport.hpp"

#include <map>

namespace detach::tmux {

/// Refuses a tmux that is too old.
Result<Path> find_tmux(const Environment& environment, const Path& folder);

class Server final : public Multiplexer {
public:
  Server(Paths paths, Path holder_program)
      : paths_(std::move(paths)), holder_program_(std::move(holder_program)) {}

  /// Opens a pane, and starts the server if none runs. The pane's process will call at `meeting`.
  Result<PaneRole> open_pane(const holder::Launch& launch, const Path& meeting,
                             const Placement& place);

  std::shared_ptr<void> watch(const Meta& meta, std::function<void(PaneFacts)> tell) override;
  void refresh(Done done) override;
  Path socket() const override { return paths_.tmux_socket(); }
  void configure(const Config& config) override;
  void show(const Record& record) override;
  Result<Channel> open_viewer(std::string_view identifier, const Run& run) override;
  void kick(std::string_view identifier, Done done) override;
  void remove(std::string_view identifier, const std::string& run_token, Done done) override;

private:
  struct Watcher {
    std::string run_token;
    std::function<void(PaneFacts)> tell;
    PaneFacts told;
    std::optional<Record> record;
    /// The command that last set its bar.
    std::string bar;
  };

  Path address() const;
  os::Command client(const Path& program, const Words& arguments) const;
  std::optional<int> running_pid() const;
  Result<> start(const holder::Launch& launch, const Placement& place);
  Result<> connect(const Path& program, bool may_start);
  /// Connects to a server that runs, if need be.
  bool is_linked();
  void list();
  void take_listing(const Words& lines);
  void paint(const std::string& identifier, Watcher& watcher);
  void apply_settings();
  Words users_theme() const;
  /// `command` may return "" for nothing to do.
  void post_about(std::string_view identifier, std::function<std::string(const Pane&)> command,
                  Done done);

  const Paths paths_;
  const Path holder_program_;
  /// One launch at a time starts the server.
  std::mutex starting_;
  /// Recursive, since a lost link answers at once, on the thread that asks.
  std::recursive_mutex mutex_;
  std::shared_ptr<Control> control_;
  Config config_;
  std::vector<Pane> panes_;
  std::multimap<std::string, Watcher, std::less<>> watchers_;
  bool is_listing_ = false;
  /// For the listing after the one that is under way.
  std::vector<Done> awaiting_listing_;
};

} // namespace detach::tmux
