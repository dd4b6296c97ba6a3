// A libuv loop that any thread may add waits to and take them from.
//
// libuv is not thread-safe, so every call into it is made under one lock. The reactor's thread
// sleeps on the loop's descriptor without that lock, as libuv allows a program that embeds it. So
// `cancel` takes effect before it returns, and its caller may close the descriptor at once.
#pragma once

#include "actors/runtime/reactor.hpp"
#include "core/platform/path_watcher.hpp"

#include <map>
#include <mutex>

#include <uv.h>

namespace detach {

class EventLoop {
public:
  using Id = std::uint64_t;

  static Result<std::shared_ptr<EventLoop>> open();
  EventLoop() = default;
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;
  ~EventLoop();

  /// Runs the tasks that fall due, until `stop`.
  void run();
  void stop();

  // `Reactor` describes these two.
  Id watch_descriptor(int fd, short events, Task task);
  Id watch_path(const Path& path, Task task);
  /// Runs `task` once `holds` says yes. It is asked at once, and then at each `interval`.
  Id watch_condition(std::function<bool()> holds, Duration interval, Task task);
  void cancel(Id id);

private:
  struct Wait;

  Wait& add(Task task);
  Wait& renew(Wait& wait);
  bool start_polling(Wait& wait);
  void note_ready(Wait& wait);
  Result<> open_path_watcher();
  void start_checking(Wait& wait, std::function<bool()> holds, Duration interval);
  Task close(Wait& wait);
  void note_change(Wait& wait, std::string_view name, int events);
  void make_due(Wait& wait);
  void turn();
  void apply();

  std::mutex mutex_;
  uv_loop_t loop_{};
  uv_async_t wake_{};
  /// Takes the place of libuv's file events where those miss writes to a file that stays open.
  std::optional<os::PathWatcher> paths_;
  uv_poll_t paths_changed_{};
  bool is_open_ = false;
  bool is_stopped_ = false;
  /// A timer is new, so the thread must work out again how long it may sleep.
  bool has_new_timer_ = false;
  Id last_id_ = 0;
  /// libuv's close callback frees each, after it has left these.
  std::map<Id, Wait*> waits_;
  std::map<int, Wait*> by_descriptor_;
  /// In the order of their events.
  std::vector<Task> due_;
  std::uint64_t turns_ = 0;
  int changes_in_turn_ = 0;
};

} // namespace detach
