#include "tests/power/machine.hpp"

#include <algorithm>

namespace detach::test {

void describe_device(const Path& folder, std::string_view attributes) {
  for (const auto attribute : split(attributes, ' ')) {
    const auto equals = attribute.find('=');
    const auto file = folder / attribute.substr(0, equals);
    must(os::make_folders(file.parent_path()));
    must(os::replace_file(file, std::string{attribute.substr(equals + 1)} + '\n',
                          os::Durability::until_reboot));
  }
}

Machine::Machine() {
  // Without service folders, these buses can start nothing that is installed on the machine.
  write_file(bus_config(), R"(<busconfig><listen>unix:tmpdir=/tmp</listen><policy context="default">
    <allow user="*"/><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>)");
  environment.set("DBUS_SYSTEM_BUS_ADDRESS", address("system"));
  environment.set("DBUS_SESSION_BUS_ADDRESS", address("session"));
}

int Machine::start_bus(const std::string& bus) {
  const auto& daemon =
      services_.emplace_back(command({"dbus-daemon", "--nofork", "--print-address", "--config-file",
                                      bus_config(), "--address", address(bus)}),
                             "");
  REQUIRE(daemon.prints(address(bus)));
  return daemon.pid();
}

int Machine::serve(const std::string& bus, const std::string& name, const Words& words) {
  const auto& service = services_.emplace_back(command(words), "");
  const bool has_name = eventually([&] {
    return run({"busctl", "--address", address(bus), "call", name, "/", "org.freedesktop.DBus.Peer",
                "Ping"})
               .status == 0;
  });
  REQUIRE_MESSAGE(has_name, service.err());
  return service.pid();
}

std::string Machine::busctl(const std::string& bus, const Words& arguments) const {
  Words words{"busctl", "--address", address(bus)};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const auto outcome = run(words);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return outcome.out;
}

std::string Machine::logind(const std::string& interface, const Words& call) const {
  Words words{"--json=short", "call", "org.freedesktop.login1", "/org/freedesktop/login1",
              interface};
  words.insert(words.end(), call.begin(), call.end());
  return busctl("system", words);
}

std::string Machine::locks(std::string_view mode) const {
  const Json reply{logind("org.freedesktop.login1.Manager", {"ListInhibitors"})};
  Words held;
  for (const auto lock : reply["data"].items().front().items())
    if (const auto fields = strings_in(lock); fields[1] == "detach" && fields[3] == mode)
      held.push_back(fields[0]);
  std::ranges::sort(held);
  return join(held, " ");
}

bool Machine::comes_to_hold(std::string_view wanted, std::string_view mode) const {
  return eventually([&] { return locks(mode) == wanted; });
}

bool Machine::comes_to(std::string_view state) const {
  return eventually([&] { return power().text("state") == state; });
}

} // namespace detach::test
