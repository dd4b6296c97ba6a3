// The registry's side of power: it adds up what the sessions demand, and puts the governor's one
// verdict into every record.
#include "actors/runtime/log.hpp"
#include "actors/supervisor/registry.hpp"

#include <algorithm>

namespace detach {
namespace {

/// Past this, the governor is taken to be stuck on a sensor or a bus.
constexpr Duration answer_time = 6s;

} // namespace

void Registry::govern() {
  // The config may say `off`, so nothing is asked of the machine before it has been read.
  if (settings_.source.empty())
    return;
  demand_.mode = settings_.config.power;
  ports_.govern(demand_);
}

void Registry::note_running(const std::string& identifier, bool is_running) {
  if (is_running)
    running_.insert(identifier);
  else
    running_.erase(identifier);
  const bool has_sessions = !running_.empty();
  if (std::exchange(demand_.has_sessions, has_sessions) != has_sessions)
    govern();
}

void Registry::count_lease(int change) {
  demand_.leases += change;
  govern();
}

void Registry::ask_power(PowerAnswer answer) {
  if (power_questions_.empty())
    power_timeout_ = scope_.after(answer_time, [this] { lose_governor(); });
  power_questions_.emplace(++demand_.ticket, std::move(answer));
  govern();
}

void Registry::lose_governor() {
  take_verdict({{.state = PowerState::unavailable,
                 .reason = "no answer from logind or a sensor",
                 .mode = demand_.mode,
                 .lease_count = demand_.leases},
                demand_.ticket});
}

Result<> Registry::power(const Call& call) {
  ask_power([call](const PowerStatus& status) { call.succeed(status); });
  return {};
}

// Without a lease nobody watches the sensors, and the battery may have been charged for hours.
bool Registry::is_power_outdated() const {
  return power_.state == PowerState::unknown ||
         (power_.lease_count == 0 && (power_.low_battery || power_.thermal_safety_active));
}

void Registry::take_verdict(Verdict verdict) {
  const auto before = std::exchange(power_, std::move(verdict.status));
  if (before.state != power_.state || before.reason != power_.reason)
    spread_power();
  if (const auto* session = verdict.warns_of_heat ? busiest_session() : nullptr)
    announce(EventKind::too_hot, *session);
  const auto waiting = power_questions_.size();
  while (!power_questions_.empty() && power_questions_.begin()->first <= verdict.ticket)
    power_questions_.extract(power_questions_.begin()).mapped()(power_);
  if (power_questions_.empty())
    power_timeout_.reset();
  else if (power_questions_.size() < waiting)
    power_timeout_ = scope_.after(answer_time, [this] { lose_governor(); });
}

void Registry::spread_power() {
  log("power: {}", power_phrase(power_));
  ports_.spread_power(power_);
  lines_.clear();
  // Subscribers hear it once for each running session, and at least once.
  const auto* busiest = busiest_session();
  for (auto& [identifier, summary] : directory_) {
    summary.record.set_power(power_);
    if (summary.is_running() || &summary == busiest)
      announce(EventKind::changed, summary);
  }
}

const Summary* Registry::busiest_session() const {
  const auto found = std::ranges::max_element(directory_, {}, [](const auto& entry) {
    const auto& summary = entry.second;
    return std::tuple{summary.wants_lease, summary.is_running(), summary.state_since};
  });
  return found != directory_.end() ? &found->second : nullptr;
}

} // namespace detach
