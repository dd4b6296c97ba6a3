// macOS's power, as far as it is no call of IOKit's: that is a table of functions here.
#include "cli/install/mac/check_power.hpp"
#include "power/mac/service.hpp"
#include "power/mac/tools.hpp"
#include "power/policy.hpp"
#include "tests/support/values.hpp"

#include <atomic>
#include <thread>

#include <poll.h>

namespace detach::test {
namespace {

using power::Announcement;

struct FakeMac {
  power::SleepReply ask(const power::SleepRequest& request) {
    return power::mac::answer(request,
                              {[this] { return reachable; }, [this] { return assertion(); },
                               [this] { return subscribed; }, [this] { return has_lid; }, notices});
  }

  Result<power::Lock> assertion() {
    TRY(grants);
    auto lock = std::make_shared<int>();
    held = lock;
    return lock;
  }

  /// With one lease, and after the locks have been dropped again.
  PowerStatus status() {
    const auto reply = ask({.protect = true});
    const auto locks = reply.protection.value_or(power::Protection{});
    return power::judge_power(
        {.leases = 1,
         .grant = {reply.reachable, locks.sleep != nullptr, locks.lid != nullptr, locks.obstacle}});
  }

  Result<> reachable;
  Result<> grants;
  Result<> subscribed;
  bool has_lid = true;
  std::weak_ptr<int> held;
  power::mac::SleepNotices notices;
};

bool has_mail(const power::Announcements& announcements) {
  return os::wait_for(announcements.fd(), POLLIN, Clock::now());
}

TEST_CASE("pmset's batteries are read as it prints them") {
  const std::string mains = "Now drawing from 'AC Power'\n";
  const std::string battery = "Now drawing from 'Battery Power'\n";
  const std::string own = " -InternalBattery-0 (id=4653155)\t";
  const std::string ups = " -Back-UPS ES 700 (id=1)\t";
  const std::vector<std::pair<std::string, power::Readings>> table{
      {mains, {}},
      {mains + own + "44%; charging; 8:44 remaining present: true\n", {false, 44}},
      {battery + own + "9%; discharging; (no estimate) present: true\n", {true, 9}},
      {battery + own + "100%; discharging; 20:00 remaining\n\tBattery Warning: Early\n",
       {true, 100}},
      {battery + own + "(removed) present: false\n", {true}},
      {battery + own + "; discharging present: true\n", {true}},
      {battery + own + "5%; discharging\n" + ups + "100%; charged\n", {true, 5}},
      {mains + ups + "3%; charging present: true\n", {}},
      {"Now drawing from 'UPS Power'\n" + ups + "8%; discharging present: true\n", {true, 8}}};
  for (const auto& [printed, readings] : table) {
    INFO(printed);
    CHECK(must(power::mac::parse_batteries(printed)) == readings);
  }
  CHECK_FALSE(power::mac::parse_batteries(""));
  CHECK_FALSE(power::mac::parse_batteries("Usage: pmset <options>\n"));
}

TEST_CASE(
    "heavy thermal pressure lets go of the machine, and a level of a later macOS is unknown") {
  for (std::uint64_t level = 0; level <= 4; ++level) {
    power::HeatLatch latch;
    latch.take(power::mac::thermal_of_pressure(level), Clock::now());
    CHECK(latch.is_hot() == (level >= 2));
  }
  CHECK(power::mac::thermal_of_pressure(5) == Thermal::unknown);
}

TEST_CASE("only a Mac without a lid is said to stay awake") {
  FakeMac mac;
  const auto laptop = mac.status();
  CHECK(laptop.state == PowerState::unavailable);
  CHECK(laptop.reason.value_or("") == Containing{"a closed lid is not supported here"});
  CHECK(laptop.assertion_active);
  CHECK_FALSE(laptop.closed_lid_protection_active);
  CHECK(mac.held.expired());

  mac.has_lid = false;
  CHECK(mac.status().state == PowerState::awake);
  mac.grants = fail(Code::failed, "refused");
  CHECK(mac.status().reason == "refused");
  CHECK_FALSE(mac.status().assertion_active);
  mac.reachable = fail(Code::not_found, "no IOKit");
  CHECK_FALSE(mac.status().helper_reachable);
}

TEST_CASE("a sleep waits for the delay that is held, and for nothing else") {
  FakeMac mac;
  int allowed = 0;
  const auto allow = [&] { ++allowed; };
  mac.notices.sleep_begins(allow);
  CHECK(allowed == 1);

  auto reply = mac.ask({.listen = true, .delay_sleep = true, .delay_shutdown = true});
  CHECK(reply.shutdown_delay == nullptr);
  CHECK_FALSE(has_mail(*reply.announcements));
  mac.notices.sleep_begins(allow);
  CHECK(allowed == 1);
  // macOS has given up waiting, and sleeps once more while the old delay is still held.
  mac.notices.sleep_is_over();
  mac.notices.sleep_begins(allow);
  CHECK(allowed == 2);
  CHECK(has_mail(*reply.announcements));
  CHECK(must(reply.announcements->take()) == std::vector{Announcement::sleep_begins,
                                                         Announcement::sleep_is_over,
                                                         Announcement::sleep_begins});
  CHECK_FALSE(has_mail(*reply.announcements));
  CHECK(must(reply.announcements->take()).empty());
  reply = {};
  CHECK(allowed == 3);

  mac.subscribed = fail(Code::failed, "refused");
  reply = mac.ask({.listen = true, .delay_sleep = true});
  CHECK(reply.sleep_delay == nullptr);
  CHECK(reply.announcements != nullptr);
}

TEST_CASE("a sleep that comes as the delay is dropped is allowed exactly once") {
  power::mac::SleepNotices notices;
  std::atomic<int> allowed = 0;
  for (int round = 1; round <= 100; ++round) {
    auto delay = notices.delay();
    std::thread system{[&] { notices.sleep_begins([&] { ++allowed; }); }};
    delay.reset();
    system.join();
    REQUIRE(allowed == round);
  }
}

TEST_CASE("doctor shows what macOS lacks, and nothing of Linux's") {
  using cli::install::Verdict;
  Words warned;
  for (const auto& check : cli::install::mac::check_power(Diagnosis{.lid = "not supported here"})) {
    for (const auto* word : {"logind", "polkit", "linger"})
      CHECK_FALSE((check.id + check.summary + check.remedy.value_or("")).contains(word));
    if (check.status != Verdict::ok)
      warned.push_back(check.id);
  }
  CHECK(warned == Words{"lid", "shutdown"});
  for (const auto& check : cli::install::mac::check_power(fail(Code::failed, "no detachd")))
    CHECK(check.status != Verdict::ok);
}

} // namespace
} // namespace detach::test
