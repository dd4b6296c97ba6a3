#include "power/darwin/iokit.hpp"

#include "power/sensors.hpp"

#include <dispatch/dispatch.h>
#include <dlfcn.h>

namespace detach::power {
namespace {

// The types and numbers are those of IOPMLib.h, IOKitLib.h, IOMessage.h and CFString.h.
using Port = std::uint32_t;
using InterestCallback = void (*)(void* context, Port service, std::uint32_t type, void* argument);

constexpr std::uint32_t utf8_encoding = 0x08000100;
constexpr std::uint32_t assertion_level_on = 255;
constexpr std::uint32_t can_system_sleep = 0xE0000270;
constexpr std::uint32_t system_will_sleep = 0xE0000280;
constexpr std::uint32_t system_has_powered_on = 0xE0000300;

struct Functions {
  const void* (*make_string)(const void* allocator, const char* text, std::uint32_t encoding);
  int (*create_assertion)(const void* type, std::uint32_t level, const void* name,
                          std::uint32_t* id);
  int (*release_assertion)(std::uint32_t id);
  Port (*register_for_power)(void* context, void** port, InterestCallback callback, Port* notifier);
  void (*set_queue)(void* port, dispatch_queue_t queue);
  int (*allow_change)(Port connection, std::intptr_t notification);
};

template <class Function>
Result<> find_function(const char* framework, const char* name, Function& function) {
  const auto path = fmt::format("/System/Library/Frameworks/{0}.framework/{0}", framework);
  void* const library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  function = reinterpret_cast<Function>(library != nullptr ? dlsym(library, name) : nullptr);
  if (function == nullptr)
    return fail(Code::not_found, "cannot load {} from {}", name, path);
  return {};
}

Result<Functions> load_functions() {
  Functions found{};
  TRY(find_function("CoreFoundation", "CFStringCreateWithCString", found.make_string));
  TRY(find_function("IOKit", "IOPMAssertionCreateWithName", found.create_assertion));
  TRY(find_function("IOKit", "IOPMAssertionRelease", found.release_assertion));
  TRY(find_function("IOKit", "IORegisterForSystemPower", found.register_for_power));
  TRY(find_function("IOKit", "IONotificationPortSetDispatchQueue", found.set_queue));
  TRY(find_function("IOKit", "IOAllowPowerChange", found.allow_change));
  return found;
}

Result<Functions> functions() {
  static const auto loaded = load_functions();
  return loaded;
}

Result<> reach_iokit() {
  TRY(functions());
  return {};
}

/// powerd drops a process's assertions when it dies, and no child inherits them.
Result<Lock> prevent_idle_sleep() {
  const auto iokit = TRY(functions());
  static const auto* type = iokit.make_string(nullptr, "PreventUserIdleSystemSleep", utf8_encoding);
  static const auto* name = iokit.make_string(nullptr, "An agent is working", utf8_encoding);
  std::uint32_t id = 0;
  if (const int status = iokit.create_assertion(type, assertion_level_on, name, &id); status != 0)
    return fail(Code::failed, "IOKit refuses to block idle sleep (error {:#x})",
                static_cast<std::uint32_t>(status));
  return std::shared_ptr<std::uint32_t>{new std::uint32_t{id}, [iokit](const std::uint32_t* held) {
                                          iokit.release_assertion(*held);
                                          delete held;
                                        }};
}

struct PowerListener {
  mac::SleepNotices notices;
  Port connection = 0;
};

/// It is never destroyed or deregistered, so a callback cannot outlive it.
PowerListener& power_listener() {
  static auto& listener = *new PowerListener;
  return listener;
}

/// Either question, left unanswered, would hold up the machine for 30 s.
void take_power_message(void*, Port, std::uint32_t type, void* argument) {
  const auto allow = [argument] {
    functions()->allow_change(power_listener().connection,
                              reinterpret_cast<std::intptr_t>(argument));
  };
  if (type == can_system_sleep)
    allow();
  else if (type == system_will_sleep)
    power_listener().notices.sleep_begins(allow);
  else if (type == system_has_powered_on)
    power_listener().notices.sleep_is_over();
}

Result<> register_listener() {
  const auto iokit = TRY(functions());
  void* port = nullptr;
  Port notifier = 0;
  auto& connection = power_listener().connection;
  connection = iokit.register_for_power(nullptr, &port, take_power_message, &notifier);
  if (connection == 0)
    return fail(Code::failed, "IOKit refuses to tell of a sleep");
  iokit.set_queue(port, dispatch_queue_create("detach.power", DISPATCH_QUEUE_SERIAL));
  return {};
}

Result<> subscribe_once() {
  static const auto registered = register_listener();
  return registered;
}

} // namespace

const mac::System& iokit_system() {
  static const mac::System system{reach_iokit, prevent_idle_sleep, subscribe_once,
                                  [] { return may_have_lid(sensors_root()); },
                                  power_listener().notices};
  return system;
}

} // namespace detach::power
