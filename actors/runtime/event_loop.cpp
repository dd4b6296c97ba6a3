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
  std::function<bool()> holds;

  /// The watched folder's own name, under which libuv reports that it was moved or removed.
  std::string folder_name;
  /// The entry of that folder which matters; empty for any.
  std::string entry;
  /// The entry is a missing folder on the way to the path, so writes to it do not matter.
  bool awaits_folder = false;
  std::uint64_t due_in_turn = 0;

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
      self.make_due(*self.waits_.at(id));
  });
  return {};
}

EventLoop::~EventLoop() {
  if (!is_open_)
    return;
  // Each subscription keeps the loop alive, so every wait has been closed by now.
  if (wake_.loop != nullptr)
    uv_close(as_handle(wake_), nullptr);
  if (paths_changed_.loop != nullptr)
    uv_close(as_handle(paths_changed_), nullptr);
  uv_run(&loop_, UV_RUN_NOWAIT);
  uv_loop_close(&loop_);
}

void EventLoop::run() {
  std::unique_lock lock{mutex_};
  while (true) {
    turn();
    auto due = std::exchange(due_, {});
    if (is_stopped_) {
      lock.unlock();
      return;
    }
    has_new_timer_ = false;
    const int timeout = uv_backend_timeout(&loop_);
    pollfd events{uv_backend_fd(&loop_), POLLIN, 0};
    lock.unlock();
    for (const auto& task : due)
      task();
    due.clear();
    poll(&events, 1, timeout);
    lock.lock();
  }
}

void EventLoop::stop() {
  const std::scoped_lock lock{mutex_};
  is_stopped_ = true;
  uv_async_send(&wake_);
}

EventLoop::Id EventLoop::watch_descriptor(int fd, short events, Task task) {
  Task replaced;
  const std::scoped_lock lock{mutex_};
  if (const auto earlier = by_descriptor_.find(fd); earlier != by_descriptor_.end())
    replaced = close(*earlier->second);
  if (fd < 0)
    return 0;
  auto& wait = add(std::move(task));
  const auto id = wait.id;
  wait.fd = fd;
  wait.events = events;
  by_descriptor_[fd] = &wait;
  if (!start_polling(wait))
    start_checking(
        wait, [=] { return os::wait_for(fd, events, Clock::now()); }, descriptor_check_interval);
  apply();
  return id;
}

bool EventLoop::start_polling(Wait& wait) {
  if (uv_poll_init(&loop_, &wait.uv.poll, wait.fd) != 0)
    return false;
  uv_poll_start(&wait.uv.poll, libuv_events(wait.events), [](uv_poll_t* handle, int, int) {
    auto& ready = Wait::of(handle);
    ready.loop.note_ready(ready);
  });
  return true;
}

void EventLoop::note_ready(Wait& wait) {
  if (!waits_through_input(wait.events) || os::wait_for(wait.fd, wait.events, Clock::now())) {
    due_.push_back(close(wait));
    return;
  }
  // It was mere input, which keeps the descriptor ready until somebody reads it.
  const auto resume = [](uv_timer_t* handle) {
    auto& loop = Wait::of(handle).loop;
    if (auto& resumed = loop.renew(Wait::of(handle)); !loop.start_polling(resumed)) {
      uv_timer_init(&loop.loop_, &resumed.uv.timer);
      loop.due_.push_back(loop.close(resumed));
    }
  };
  auto& paused = renew(wait);
  uv_timer_init(&loop_, &paused.uv.timer);
  uv_timer_start(&paused.uv.timer, resume, descriptor_check_interval.count(), 0);
  has_new_timer_ = true;
}

/// The same wait for a descriptor, with a handle that is yet to be given its kind.
EventLoop::Wait& EventLoop::renew(Wait& wait) {
  auto* next = new Wait{.loop = *this, .id = wait.id, .fd = wait.fd, .events = wait.events};
  next->task = close(wait);
  next->uv.handle.data = next;
  waits_[next->id] = next;
  by_descriptor_[next->fd] = next;
  return *next;
}

EventLoop::Id EventLoop::watch_path(const Path& path, Task task) {
  if (paths_) {
    const std::scoped_lock lock{mutex_};
    auto& wait = add(std::move(task));
    uv_timer_init(&loop_, &wait.uv.timer); // Never started: `close` needs a handle.
    paths_->add(wait.id, path);
    apply();
    return wait.id;
  }
  const auto changed = [](uv_fs_event_t* handle, const char* name, int events, int) {
    auto& wait = Wait::of(handle);
    wait.loop.note_change(wait, name != nullptr ? name : "", events);
  };
  // Resolved before the lock is taken, since a file system may be slow. libuv names a folder as its
  // first watcher did, so all must name it alike.
  std::vector<std::pair<Path, std::string>> steps;
  bool is_resolved = false;
  for (auto entry = path; entry.has_relative_path();) {
    auto folder = entry.parent_path();
    if (std::error_code error; !is_resolved) {
      auto resolved = std::filesystem::canonical(folder, error);
      is_resolved = !error;
      if (is_resolved)
        folder = std::move(resolved);
    }
    steps.emplace_back(folder, entry.filename());
    entry = std::move(folder);
  }

  const std::scoped_lock lock{mutex_};
  auto& wait = add(std::move(task));
  uv_fs_event_init(&loop_, &wait.uv.fs_event);
  for (const auto& [folder, entry] : steps) {
    wait.folder_name = folder.filename();
    wait.entry = entry;
    if (uv_fs_event_start(&wait.uv.fs_event, changed, folder.c_str(), 0) == 0)
      break;
    wait.awaits_folder = true;
  }
  apply();
  return wait.id;
}

EventLoop::Id EventLoop::watch_condition(std::function<bool()> holds, Duration interval,
                                         Task task) {
  const std::scoped_lock lock{mutex_};
  auto& wait = add(std::move(task));
  const auto id = wait.id;
  start_checking(wait, std::move(holds), interval);
  apply();
  return id;
}

void EventLoop::cancel(Id id) {
  // Destroyed after the lock is released, as a task may own other subscriptions.
  Task cancelled;
  const std::scoped_lock lock{mutex_};
  if (const auto found = waits_.find(id); found != waits_.end())
    cancelled = close(*found->second);
}

EventLoop::Wait& EventLoop::add(Task task) {
  auto* wait = new Wait{*this, ++last_id_, std::move(task)};
  wait->uv.handle.data = wait;
  waits_[wait->id] = wait;
  return *wait;
}

void EventLoop::start_checking(Wait& wait, std::function<bool()> holds, Duration interval) {
  const auto check = [](uv_timer_t* handle) {
    if (auto& checked = Wait::of(handle); checked.holds())
      checked.loop.due_.push_back(checked.loop.close(checked));
  };
  wait.holds = std::move(holds);
  uv_timer_init(&loop_, &wait.uv.timer);
  uv_timer_start(&wait.uv.timer, check, 0, interval.count());
  has_new_timer_ = true;
}

/// The kernel stops watching at once. The memory is freed in the next turn.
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
    make_due(wait);
}

void EventLoop::make_due(Wait& wait) {
  if (std::exchange(wait.due_in_turn, turns_) != turns_)
    due_.push_back(wait.task);
}

/// Collects what is due, without waiting.
void EventLoop::turn() {
  ++turns_;
  changes_in_turn_ = 0;
  uv_run(&loop_, UV_RUN_NOWAIT);
  if (changes_in_turn_ >= flood_of_changes)
    for (const auto& [id, wait] : waits_)
      if (wait->uv.handle.type == UV_FS_EVENT)
        make_due(*wait);
}

/// libuv hands a new wait to the kernel only in a turn. That turn may take events, and a wake-up,
/// that were meant for the thread, which must then be woken again.
void EventLoop::apply() {
  turn();
  if (!due_.empty() || has_new_timer_ || is_stopped_)
    uv_async_send(&wake_);
}

} // namespace detach
