#include "actors/runtime/event_loop.hpp"

#include "core/platform/abilities.hpp"
#include "core/platform/peer.hpp"

#include <poll.h>

namespace detach {
namespace {

/// libuv does not tell when the kernel's queue of file events has overflowed, which by default
/// takes 16,384. After this many at once, any file is taken to have changed.
constexpr int flood_of_changes = 4096;
/// For a descriptor that libuv does not take.
constexpr Duration descriptor_check_interval = 100ms;

/// Whether a wait for `events` must be one for input, and then see if that was a hang-up.
bool waits_through_input(short events) {
  return (events & (POLLIN | POLLOUT)) == 0 && !os::abilities().reports_hang_up_alone;
}

int libuv_events(short events) {
  if (waits_through_input(events))
    return UV_READABLE;
  const int wanted = ((events & POLLIN) != 0 ? UV_READABLE : 0) |
                     ((events & POLLOUT) != 0 ? UV_WRITABLE : 0) |
                     ((events & os::peer_stopped_sending) != 0 ? UV_DISCONNECT : 0);
  // libuv reports a hang-up only beside some event, so this asks for one that never comes.
  return wanted != 0 ? wanted : UV_PRIORITIZED;
}

/// One folder on the way to a path, and its entry that leads on.
struct Step {
  Path folder;
  std::string entry;
  bool exists = false;

  bool operator==(const Step&) const = default;
};
using Steps = std::vector<Step>;

/// From the path's own folder up to the root.
Steps steps_to(const Path& path) {
  Steps steps;
  bool exists = false;
  for (auto entry = path; entry.has_relative_path(); entry = steps.back().folder) {
    auto folder = entry.parent_path();
    // libuv names a folder as its first watcher did, so all must name it alike.
    if (std::error_code error; !exists) {
      auto resolved = std::filesystem::canonical(folder, error);
      exists = !error;
      if (exists)
        folder = std::move(resolved);
    }
    steps.push_back({std::move(folder), entry.filename(), exists});
  }
  return steps;
}

void start_timer(uv_timer_t& timer, Duration delay, uv_timer_cb ring) {
  // libuv counts from when it last looked at the clock.
  uv_update_time(timer.loop);
  uv_timer_start(&timer, ring, std::max(delay, 0ms).count(), 0);
}

template <class Handle>
uv_handle_t* as_handle(Handle& handle) {
  return reinterpret_cast<uv_handle_t*>(&handle);
}

} // namespace

struct EventLoop::Wait {
  EventLoop& loop;
  Id id = 0;
  Task task;
  uv_any_handle uv{};

  int fd = -1;
  short events = 0;
  Repeat repeat = Repeat::no;
  Check check;

  Path path;
  /// The watched folder's own name, under which libuv reports that it was moved or removed.
  std::string folder_name;
  /// The entry of that folder which matters; empty for any.
  std::string entry;
  /// The entry is a missing folder on the way to the path, so writes to it do not matter.
  bool awaits_folder = false;

  static Wait& of(const auto* handle) { return *static_cast<Wait*>(handle->data); }
};

Result<std::shared_ptr<EventLoop>> EventLoop::open() {
  auto self = std::make_shared<EventLoop>();
  int status = uv_loop_init(&self->loop_);
  self->is_open_ = status == 0;
  if (status == 0)
    status = uv_async_init(&self->loop_, &self->wake_, nullptr);
  if (status != 0)
    return fail(Code::failed, "cannot wait for events: {}", uv_strerror(status));
  uv_timer_init(&self->loop_, &self->deadline_);

  if (!os::abilities().watches_files_by_folder) {
    TRY(self->open_path_watcher());
    return self;
  }
  // libuv gets its descriptor for file events at the first watch, and keeps it. Later, there may be
  // none to be had.
  auto& trial = self->add({});
  uv_fs_event_init(&self->loop_, &trial.uv.fs_event);
  status = uv_fs_event_start(&trial.uv.fs_event, [](auto*, const char*, int, int) {}, "/", 0);
  self->close(trial);
  if (status == UV_EMFILE || status == UV_ENFILE)
    return fail(Code::failed,
                "cannot watch files: {} (see the limit on file watchers, such as "
                "the sysctl fs.inotify.max_user_instances)",
                uv_strerror(status));
  return self;
}

Result<> EventLoop::open_path_watcher() {
  paths_.emplace(TRY(os::PathWatcher::open()));
  if (const int status = uv_poll_init(&loop_, &paths_changed_, paths_->fd()); status != 0)
    return fail(Code::failed, "cannot watch files: {}", uv_strerror(status));
  paths_changed_.data = this;
  uv_poll_start(&paths_changed_, UV_READABLE, [](uv_poll_t* handle, int, int) {
    auto& self = *static_cast<EventLoop*>(handle->data);
    for (const auto id : self.paths_->take())
      self.changed_.emplace(id, false);
  });
  return {};
}

EventLoop::~EventLoop() {
  if (!is_open_)
    return;
  // Each subscription keeps the loop alive, so every wait has been closed by now.
  for (auto* handle : {as_handle(wake_), as_handle(deadline_), as_handle(paths_changed_)})
    if (handle->loop != nullptr)
      uv_close(handle, nullptr);
  uv_run(&loop_, UV_RUN_NOWAIT);
  uv_loop_close(&loop_);
}

void EventLoop::turn(Deadline deadline) {
  changes_in_turn_ = 0;
  const bool may_wait = !is_due(deadline);
  uv_timer_stop(&deadline_);
  if (deadline && may_wait)
    start_timer(deadline_, Duration{poll_timeout(deadline)},
                [](uv_timer_t* handle) { uv_stop(handle->loop); });
  uv_run(&loop_, may_wait ? UV_RUN_ONCE : UV_RUN_NOWAIT);
  if (changes_in_turn_ >= flood_of_changes)
    for (const auto& [id, wait] : waits_)
      if (wait->uv.handle.type == UV_FS_EVENT)
        changed_[id] = true;
  for (const auto& [id, may_have_moved] : std::exchange(changed_, {})) {
    auto& wait = *waits_.at(id);
    if (may_have_moved)
      follow(wait);
    due_.push_back(wait.task);
  }
  for (const auto& task : std::exchange(due_, {}))
    task();
}

void EventLoop::wake() {
  uv_async_send(&wake_);
}

EventLoop::Id EventLoop::watch_descriptor(int fd, short events, Repeat repeat, Task task) {
  if (const auto earlier = by_descriptor_.find(fd); earlier != by_descriptor_.end())
    close(*earlier->second);
  if (fd < 0)
    return 0;
  auto& wait = add(std::move(task));
  wait.fd = fd;
  wait.events = events;
  wait.repeat = repeat;
  by_descriptor_[fd] = &wait;
  if (!start_polling(wait))
    start_checking(wait, 0ms, [=] {
      return os::wait_for(fd, events, Clock::now()) ? std::nullopt
                                                    : std::optional{descriptor_check_interval};
    });
  return wait.id;
}

bool EventLoop::start_polling(Wait& wait) {
  if (uv_poll_init(&loop_, &wait.uv.poll, wait.fd) != 0)
    return false;
  poll(wait);
  return true;
}

void EventLoop::poll(Wait& wait) {
  uv_poll_start(&wait.uv.poll, libuv_events(wait.events), [](uv_poll_t* handle, int status, int) {
    auto& ready = Wait::of(handle);
    // libuv stops at an error, such as a reset, behind which there may still be input.
    if (status < 0 && ready.repeat == Repeat::yes)
      poll(ready);
    ready.loop.note_ready(ready);
  });
}

void EventLoop::note_ready(Wait& wait) {
  if (!waits_through_input(wait.events) || os::wait_for(wait.fd, wait.events, Clock::now())) {
    finish(wait);
    return;
  }
  // It was mere input, which keeps the descriptor ready until somebody reads it.
  const auto resume = [](uv_timer_t* handle) {
    auto& loop = Wait::of(handle).loop;
    if (auto& resumed = loop.renew(Wait::of(handle)); !loop.start_polling(resumed)) {
      uv_timer_init(&loop.loop_, &resumed.uv.timer);
      loop.finish(resumed);
    }
  };
  auto& paused = renew(wait);
  uv_timer_init(&loop_, &paused.uv.timer);
  start_timer(paused.uv.timer, descriptor_check_interval, resume);
}

/// The same wait for a descriptor, with a handle that is yet to be given its kind.
EventLoop::Wait& EventLoop::renew(Wait& wait) {
  auto* next = new Wait{
      .loop = *this, .id = wait.id, .fd = wait.fd, .events = wait.events, .repeat = wait.repeat};
  next->task = close(wait);
  next->uv.handle.data = next;
  waits_[next->id] = next;
  by_descriptor_[next->fd] = next;
  return *next;
}

EventLoop::Id EventLoop::watch_path(const Path& path, Task task) {
  auto& wait = add(std::move(task));
  if (paths_) {
    uv_timer_init(&loop_, &wait.uv.timer); // Never started: `close` needs a handle.
    paths_->add(wait.id, path);
  } else {
    wait.path = path;
    uv_fs_event_init(&loop_, &wait.uv.fs_event);
    follow(wait);
  }
  return wait.id;
}

/// Watches the nearest folder on the way to the path that can be watched.
void EventLoop::follow(Wait& wait) {
  const auto changed = [](uv_fs_event_t* handle, const char* name, int events, int) {
    auto& watch = Wait::of(handle);
    watch.loop.note_change(watch, name != nullptr ? name : "", events);
  };
  // The next folder may appear just before the watch for it begins.
  for (Steps tried, steps = steps_to(wait.path); steps != tried;
       tried = std::exchange(steps, steps_to(wait.path))) {
    uv_fs_event_stop(&wait.uv.fs_event);
    wait.awaits_folder = false;
    for (const auto& step : steps) {
      wait.folder_name = step.folder.filename();
      wait.entry = step.entry;
      if (step.exists && uv_fs_event_start(&wait.uv.fs_event, changed, step.folder.c_str(), 0) == 0)
        break;
      wait.awaits_folder = true;
    }
  }
}

EventLoop::Id EventLoop::watch_condition(Duration delay, Check check, Task task) {
  auto& wait = add(std::move(task));
  start_checking(wait, delay, std::move(check));
  return wait.id;
}

void EventLoop::cancel(Id id) {
  if (const auto found = waits_.find(id); found != waits_.end())
    close(*found->second);
}

EventLoop::Wait& EventLoop::add(Task task) {
  auto* wait = new Wait{*this, ++last_id_, std::move(task)};
  wait->uv.handle.data = wait;
  waits_[wait->id] = wait;
  return *wait;
}

void EventLoop::start_checking(Wait& wait, Duration delay, Check check) {
  wait.check = std::move(check);
  uv_timer_init(&loop_, &wait.uv.timer);
  check_after(wait, delay);
}

void EventLoop::check_after(Wait& wait, Duration delay) {
  start_timer(wait.uv.timer, delay, [](uv_timer_t* handle) {
    auto& checked = Wait::of(handle);
    const auto again = checked.check();
    if (again || checked.repeat == Repeat::yes)
      check_after(checked, again.value_or(descriptor_check_interval));
    if (!again)
      checked.loop.finish(checked);
  });
}

/// The kernel stops watching at once. The memory is freed at the end of a turn.
Task EventLoop::close(Wait& wait) {
  waits_.erase(wait.id);
  by_descriptor_.erase(wait.fd);
  if (paths_)
    paths_->remove(wait.id);
  uv_close(&wait.uv.handle, [](uv_handle_t* handle) { delete &Wait::of(handle); });
  return std::exchange(wait.task, {});
}

void EventLoop::note_change(Wait& wait, std::string_view name, int events) {
  ++changes_in_turn_;
  const bool came_or_went = (events & UV_RENAME) != 0;
  const bool is_entry = name.empty() || wait.entry.empty() || name == wait.entry;
  if (came_or_went ? is_entry || name == wait.folder_name : is_entry && !wait.awaits_folder)
    changed_[wait.id] |= came_or_went;
}

void EventLoop::finish(Wait& wait) {
  due_.push_back(wait.repeat == Repeat::yes ? wait.task : close(wait));
  // libuv runs its timers first, and would then go on to sleep.
  uv_stop(&loop_);
}

} // namespace detach
