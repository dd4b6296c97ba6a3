// Keeps a session's `AgentFacts` current: it looks again when the agent's files change, or when
// asked to, one look at a time and on a worker.
#pragma once

#include "actors/runtime/scope.hpp"
#include "providers/tracker.hpp"
#include "transports/holder_protocol.hpp"

namespace detach {

class AgentWatch {
public:
  struct Ports {
    std::function<TrackerQuery()> query;
    std::function<void(AgentFacts)> found;
  };

  AgentWatch(Scope& scope, Ports ports) : scope_(scope), ports_(std::move(ports)) {}

  /// `then` runs after a look that began no earlier than this call.
  void refresh(Task then = {});
  /// Looks if the program may have done something that no watched file tells of.
  void follow(const holder::Observation& before, const holder::Observation& after);
  bool is_looking() const { return looking_ || again_; }
  /// Stops watching files, until the next `refresh`. A look that is under way is dropped.
  void rest();

private:
  void take(AgentFacts facts);
  void subscribe();

  Scope& scope_;
  Ports ports_;
  /// Only the worker of the current look touches it.
  std::shared_ptr<Tracker> tracker_;
  bool looking_ = false;
  bool again_ = false;
  std::vector<Task> waiting_;
  std::vector<Path> watched_;
  std::vector<Subscription> watches_;
};

} // namespace detach
