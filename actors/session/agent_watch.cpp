#include "actors/session/agent_watch.hpp"

namespace detach {

void AgentWatch::refresh(Task then) {
  if (then)
    waiting_.push_back(std::move(then));
  again_ = looking_;
  if (std::exchange(looking_, true))
    return;
  if (!tracker_)
    tracker_ = std::make_shared<Tracker>();
  scope_.offload(
      [tracker = tracker_, query = ports_.query()] { return tracker->look(query); },
      [this, tracker = tracker_, waiting = std::exchange(waiting_, {})](AgentFacts facts) {
        looking_ = false;
        if (tracker == tracker_)
          take(std::move(facts));
        for (const auto& task : waiting)
          task();
        if (again_ && !looking_)
          refresh();
      });
}

void AgentWatch::follow(const holder::Observation& before, const holder::Observation& after) {
  if (before.run_token != after.run_token || before.output_at != after.output_at ||
      before.status != after.status || before.screen != after.screen ||
      before.foreground != after.foreground || after.ending)
    refresh();
}

void AgentWatch::take(AgentFacts facts) {
  // What changed between the look and a new watch would otherwise be missed.
  if (facts.watch != watched_) {
    watched_ = facts.watch;
    subscribe();
    again_ = true;
  }
  ports_.found(std::move(facts));
}

void AgentWatch::rest() {
  tracker_.reset();
  watched_.clear();
  watches_.clear();
}

void AgentWatch::subscribe() {
  watches_.clear();
  for (const auto& path : watched_)
    watches_.push_back(scope_.when_changed(path, [this] { refresh(); }));
}

} // namespace detach
