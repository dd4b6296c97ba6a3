#include "actors/power/governor.hpp"

#include "actors/runtime/log.hpp"

#include <poll.h>

namespace detach {
namespace {

/// For the sensors and the lid, and only while there is a lease.
constexpr Duration round_interval = 2s;
constexpr Duration refusal_pause = 30s;
/// A bus that went away is looked for a minute long, and after that whenever the demand changes.
constexpr int reconnections = 30;

} // namespace

Governor::Governor(Scope& scope, Path sysfs, Ports ports)
    : scope_(scope), sysfs_(std::move(sysfs)), ports_(std::move(ports)),
      courier_(std::make_shared<power::Courier>(sysfs_)) {}

void Governor::take(const Demand& demand) {
  if (demand.leases > demand_.leases)
    retry_at_ = {};
  demand_ = demand;
  drop_unwanted();
  look();
}

power::Situation Governor::situation() const {
  power::Grant grant{reachable_};
  if (protection_ && !are_stale_)
    grant = {reachable_, static_cast<bool>(protection_->sleep), static_cast<bool>(protection_->lid),
             protection_->obstacle};
  return {demand_.mode, demand_.leases, readings_, heat_.is_hot(), std::move(grant)};
}

bool Governor::wants(const Delay& delay) const {
  return demand_.mode != PowerMode::off && demand_.has_sessions && !delay.is_spent;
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
    scope_.offload([sysfs = sysfs_] { return power::read_sensors(sysfs); },
                   [this](const power::Readings& readings) { take_readings(readings); });
    return;
  }
  hearing_.reset();
  news_.reset();
  readings_ = {};
  heat_ = {};
  reachable_ = sleep_delay_.is_spent = shutdown_delay_.is_spent = false;
  reconnections_left_ = 0;
  finish_round();
}

void Governor::take_readings(const power::Readings& readings) {
  readings_ = readings;
  heat_.take(readings.thermal, Clock::now());
  drop_unwanted();

  const bool renew = std::exchange(are_stale_, false);
  const bool wants_locks = power::wants_locks(situation());
  const bool lacks_locks = !protection_ || (protection_->obstacle && Clock::now() >= retry_at_);
  const power::Errands errands{
      .listen = !news_,
      .protect = wants_locks && (renew || lacks_locks),
      .delay_sleep = wants(sleep_delay_) && (renew || !sleep_delay_.lock),
      .delay_shutdown = wants(shutdown_delay_) && (renew || !shutdown_delay_.lock),
      .watch_lid = wants_locks,
  };
  scope_.offload([errands, courier = courier_] { return courier->run(errands); },
                 [this, renew](power::Delivery delivery) {
                   are_stale_ |= renew && !delivery.reachable;
                   take_delivery(std::move(delivery));
                 });
}

void Governor::take_delivery(power::Delivery delivery) {
  reachable_ = delivery.reachable;
  if (delivery.protection) {
    protection_ = std::move(delivery.protection);
    retry_at_ = Clock::now() + refusal_pause;
  }
  if (delivery.sleep_delay)
    sleep_delay_.lock = std::move(delivery.sleep_delay);
  if (delivery.shutdown_delay)
    shutdown_delay_.lock = std::move(delivery.shutdown_delay);
  if (!delivery.screen_lock)
    log("cannot lock the screen: {}", delivery.screen_lock.error().message);
  drop_unwanted();
  if (delivery.news) {
    news_ = std::move(delivery.news);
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
  // Locks that have outlived the bus may still work, so the sensors matter as much as before.
  const bool is_watching = demand_.leases > 0 && (news_ || protection_);
  if (must_look_again_) {
    look();
  } else if (is_watching || reconnections_left_ > 0) {
    reconnections_left_ -= is_watching ? 0 : 1;
    next_round_ = scope_.after(round_interval, [this] { look(); });
  }
}

void Governor::listen() {
  const auto heard = power::logind::take_news(*news_);
  if (heard) {
    hearing_ = scope_.when_ready(news_->fd(), POLLIN, [this] { listen(); });
  } else {
    hearing_.reset();
    news_.reset();
    reconnections_left_ = reconnections;
  }
  for (const auto news : heard.value_or(std::vector{power::logind::News::replaced}))
    hear(news);
}

void Governor::hear(power::logind::News news) {
  using enum power::logind::News;
  switch (news) {
  case sleep_begins:
    spend(sleep_delay_, Interruption::sleep);
    return;
  case shutdown_begins:
    spend(shutdown_delay_, Interruption::shutdown);
    return;
  case shutdown_is_cancelled:
    shutdown_delay_.is_spent = false;
    ports_.prepare(Interruption::cancelled_shutdown, {});
    break;
  case replaced:
    are_stale_ = true;
    [[fallthrough]];
  case sleep_is_over:
    sleep_delay_.is_spent = false;
    retry_at_ = {};
  }
  look();
}

void Governor::spend(Delay& delay, Interruption interruption) const {
  log("the machine is about to {}", interruption == Interruption::sleep ? "sleep" : "shut down");
  delay.is_spent = true;
  ports_.prepare(interruption, std::make_shared<os::Fd>(std::move(delay.lock)));
}

} // namespace detach
