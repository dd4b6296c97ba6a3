// The threads that do all blocking work, so that no actor has to.
#pragma once

#include "actors/runtime/reactor.hpp"

#include <array>
#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <thread>

namespace detach {

/// Each lane has threads of its own, so that work which is stuck in one starves no other.
enum class Lane : std::uint8_t {
  /// Reading files, processes and sensors.
  looking,
  /// Checkpoints and sessions' records.
  saving,
  /// Starting holders, and copying or deleting whole conversations.
  launching,
  /// The user's git, whose hooks may take minutes.
  git,
  /// The user's notify-command, and the desktop.
  notifying,
};

struct WorkOrder {
  Lane lane = Lane::looking;
  /// Jobs with one key run in the order given, one at a time, whatever their lanes.
  std::string key;
};

class Workers {
public:
  static constexpr std::size_t threads_in_lane = 16;

  Workers() = default;
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  /// Waits for the jobs that have begun.
  ~Workers();

  /// Any thread may call it. A lane gets a thread only when all that it has are busy.
  void run(WorkOrder order, Task task);

private:
  struct Entry {
    WorkOrder order;
    Task task;
  };

  struct Worker {
    std::condition_variable wake;
    bool is_called = false;
  };

  struct Queue {
    std::list<Entry> ready;
    /// The last to have gone to sleep is called first, since its memory is still in the caches.
    std::vector<Worker*> sleepers;
    std::size_t threads = 0;
  };

  Queue& make_ready(Entry entry);
  /// Gives a sleeper for the caller to wake, or else starts a thread if the lane may have another.
  Worker* call_worker(Queue& queue);
  void serve(Queue& queue);
  /// Makes the next job with that key ready, and gives its lane.
  Queue* release(const std::string& key);

  std::mutex mutex_;
  std::array<Queue, static_cast<std::size_t>(Lane::notifying) + 1> lanes_;
  /// For each key in use, the jobs behind the one that is ready or running.
  std::map<std::string, std::list<Entry>> held_;
  bool is_closing_ = false;
  std::list<Worker> workers_;
  std::vector<std::jthread> threads_;
};

} // namespace detach
