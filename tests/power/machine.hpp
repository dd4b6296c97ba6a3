// A sandbox with a system bus, a session bus and a sysfs tree of its own. Nothing runs on the buses
// until a test starts it.
#pragma once

#include "tests/mock_agent/mock_agent.hpp"

#include <list>

namespace detach::test {

/// Writes attributes, given as "name=value name=value", into a folder of a sysfs tree.
void describe_device(const Path& folder, std::string_view attributes);

class Machine : public AgentSandbox {
public:
  static constexpr std::string_view both_locks = "handle-lid-switch sleep";
  static constexpr std::string_view both_delays = "shutdown sleep";

  Machine();

  /// Starts the bus called "system" or "session", and returns its pid.
  int start_bus(const std::string& bus);
  /// Starts a service, waits until it has `name` on `bus`, and returns its pid.
  int serve(const std::string& bus, const std::string& name, const Words& words);
  /// The output of a `busctl` that must succeed.
  std::string busctl(const std::string& bus, const Words& arguments) const;
  /// Calls a method of logind's main object.
  std::string logind(const std::string& interface, const Words& call) const;

  /// What detach holds in that mode according to logind, in name order.
  std::string locks(std::string_view mode = "block") const;
  [[nodiscard]] bool comes_to_hold(std::string_view wanted, std::string_view mode = "block") const;
  Json power() const { return Json{ok({"power", "status", "--json"})}; }
  [[nodiscard]] bool comes_to(std::string_view state) const;
  /// Starts a program that holds a lease until it is stopped.
  void keep_awake(const std::string& name) const {
    ok({"spawn", name, "--keep-awake", "--", "cat"});
  }

  Path bus_config() const { return root / "bus.conf"; }
  std::string address(const std::string& bus) const { return "unix:path=" + (root / bus).native(); }

private:
  std::list<Job> services_;
};

} // namespace detach::test
