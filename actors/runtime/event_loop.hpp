// A libuv loop with waits that can be cancelled. That takes effect before `cancel` returns, so its
// caller may close the descriptor at once.
#pragma once

#include "actors/runtime/reactor.hpp"
#include "core/platform/path_watcher.hpp"

#include <map>

#include <uv.h>

namespace detach {

class EventLoop {
public:
  using Id = std::uint64_t;
  /// Gives nothing once a condition holds, and else when to ask again.
  using Check = std::function<std::optional<Duration>()>;
  enum class Repeat : bool { no, yes };

  static Result<std::shared_ptr<EventLoop>> open();
  EventLoop() = default;
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;
  ~EventLoop();

  // `Reactor` describes these four.
  void turn(Deadline deadline);
  void wake();
  Id watch_descriptor(int fd, short events, Repeat repeat, Task task);
  Id watch_path(const Path& path, Task task);
  /// Runs `task` once the condition holds. It is first asked after `delay`.
  Id watch_condition(Duration delay, Check check, Task task);
  void cancel(Id id);

private:
  struct Wait;

  Wait& add(Task task);
  Wait& renew(Wait& wait);
  bool start_polling(Wait& wait);
  static void poll(Wait& wait);
  void note_ready(Wait& wait);
  Result<> open_path_watcher();
  void start_checking(Wait& wait, Duration delay, Check check);
  static void check_after(Wait& wait, Duration delay);
  Task close(Wait& wait);
  static void follow(Wait& wait);
  void note_change(Wait& wait, std::string_view name, int events);
  void finish(Wait& wait);

  uv_loop_t loop_{};
  uv_async_t wake_{};
  uv_timer_t deadline_{};
  /// Takes the place of libuv's file events where those miss writes to a file that stays open.
  std::optional<os::PathWatcher> paths_;
  uv_poll_t paths_changed_{};
  bool is_open_ = false;
  Id last_id_ = 0;
  /// libuv's close callback frees each, after it has left these.
  std::map<Id, Wait*> waits_;
  std::map<int, Wait*> by_descriptor_;
  /// In the order of their events.
  std::vector<Task> due_;
  /// The watches that had a change in this turn, and whether that may have moved their folder.
  std::map<Id, bool> changed_;
  int changes_in_turn_ = 0;
};

} // namespace detach
