#include "actors/power/governor.hpp"

#include "actors/runtime/log.hpp"

#include <poll.h>

namespace detach {
namespace {

/// How often the sensors and the lid are read, and only while there is a lease.
constexpr Duration round_interval = 2s;
constexpr Duration refusal_pause = 30s;
/// A lost connection is tried again for a minute, and after that whenever the demand changes.
constexpr int reconnections = 30;

} // namespace

Governor::Governor(Scope& scope, Path sensors, Ports ports)
    : scope_(scope), sensors_(std::move(sensors)), ports_(std::move(ports)),
      service_(power::SleepService::of_this_system(sensors_)) {}

void Governor::take(const Demand& demand) {
  if (demand.leases > demand_.leases)
    retry_at_ = {};
  demand_ = demand;
  drop_unwanted();
  look();
}

power::Situation Governor::situation() const {
  power::Grant grant{reachable_};
  if (protection_ && !locks_are_stale_)
    grant = {reachable_, static_cast<bool>(protection_->sleep), static_cast<bool>(protection_->lid),
             protection_->obstacle};
  grant.absence = absence_;
  return {demand_.mode, demand_.leases, readings_, heat_.is_hot(), std::move(grant)};
}

bool Governor::wants(const Delay& delay) const {
  return demand_.mode != PowerMode::off && demand_.has_sessions && !delay.is_under_way;
}

void Governor::drop_unwanted() {
  if (!power::wants_locks(situation()))
    protection_.reset();
  for (auto* delay : {&sleep_delay_, &shutdown_delay_})
    if (!wants(*delay))
      delay->lock = {};
}

void Governor::look() {
  must_look_again_ = round_ticket_.has_value();
  if (must_look_again_)
    return;
  round_ticket_ = demand_.ticket;
  if (demand_.mode != PowerMode::off) {
    scope_.offload([sensors = sensors_] { return power::read_sensors(sensors); },
                   [this](const power::Readings& readings) { take_readings(readings); });
    return;
  }
  next_announcement_.reset();
  announcements_.reset();
  readings_ = {};
  heat_ = {};
  reachable_ = sleep_delay_.is_under_way = shutdown_delay_.is_under_way = false;
  reconnections_left_ = 0;
  finish_round();
}

void Governor::take_readings(const power::Readings& readings) {
  readings_ = readings;
  heat_.take(readings.thermal, Clock::now());
  drop_unwanted();

  const bool renew = std::exchange(locks_are_stale_, false);
  const bool wants_locks = power::wants_locks(situation());
  const bool lacks_locks = !protection_ || (protection_->obstacle && Clock::now() >= retry_at_);
  const power::SleepRequest request{
      .listen = !announcements_,
      .protect = wants_locks && (renew || lacks_locks),
      .delay_sleep = wants(sleep_delay_) && (renew || !sleep_delay_.lock),
      .delay_shutdown = wants(shutdown_delay_) && (renew || !shutdown_delay_.lock),
      .watch_lid = wants_locks,
  };
  scope_.offload([request, service = service_] { return service->ask(request); },
                 [this, renew](power::SleepReply reply) {
                   locks_are_stale_ |= renew && !reply.reachable;
                   take_reply(std::move(reply));
                 });
}

void Governor::take_reply(power::SleepReply reply) {
  reachable_ = reply.reachable;
  absence_ = std::move(reply.absence);
  if (reply.protection) {
    protection_ = std::move(reply.protection);
    retry_at_ = Clock::now() + refusal_pause;
  }
  if (reply.sleep_delay)
    sleep_delay_.lock = std::move(reply.sleep_delay);
  if (reply.shutdown_delay)
    shutdown_delay_.lock = std::move(reply.shutdown_delay);
  if (!reply.screen_lock)
    log("cannot lock the screen: {}", reply.screen_lock.error().message);
  drop_unwanted();
  if (reply.announcements) {
    announcements_ = std::move(reply.announcements);
    reconnections_left_ = 0;
    listen();
  }
  finish_round();
}

void Governor::finish_round() {
  Verdict verdict{power::judge_power(situation()), *std::exchange(round_ticket_, {})};
  verdict.warns_of_heat =
      verdict.status.state == PowerState::temperature && demand_.leases > 0 && heat_.owes_warning();
  if (std::exchange(published_, verdict) != verdict)
    ports_.publish(std::move(verdict));

  next_round_.reset();
  // Locks that have outlived the connection may still work, so the sensors matter as much as
  // before.
  const bool is_watching = demand_.leases > 0 && (announcements_ || protection_);
  if (must_look_again_) {
    look();
  } else if (is_watching || reconnections_left_ > 0) {
    reconnections_left_ -= is_watching ? 0 : 1;
    next_round_ = scope_.after(round_interval, [this] { look(); });
  }
}

void Governor::listen() {
  const auto heard = announcements_->take();
  if (heard) {
    next_announcement_ = scope_.when_ready(announcements_->fd(), POLLIN, [this] { listen(); });
  } else {
    next_announcement_.reset();
    announcements_.reset();
    reconnections_left_ = reconnections;
  }
  for (const auto announcement : heard.value_or(std::vector{power::Announcement::service_replaced}))
    take_announcement(announcement);
}

void Governor::take_announcement(power::Announcement announcement) {
  using enum power::Announcement;
  switch (announcement) {
  case sleep_begins:
    hand_over_delay(sleep_delay_, Interruption::sleep);
    return;
  case shutdown_begins:
    hand_over_delay(shutdown_delay_, Interruption::shutdown);
    return;
  case shutdown_is_cancelled:
    shutdown_delay_.is_under_way = false;
    ports_.prepare(Interruption::cancelled_shutdown, {});
    break;
  case service_replaced:
    locks_are_stale_ = true;
    [[fallthrough]];
  case sleep_is_over:
    sleep_delay_.is_under_way = false;
    retry_at_ = {};
  }
  look();
}

void Governor::hand_over_delay(Delay& delay, Interruption interruption) const {
  log("the machine is about to {}", interruption == Interruption::sleep ? "sleep" : "shut down");
  delay.is_under_way = true;
  ports_.prepare(interruption, std::move(delay.lock));
}

} // namespace detach
