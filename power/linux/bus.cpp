#include "power/linux/bus.hpp"

#include <poll.h>

namespace detach::power {
namespace {

Failure bus_failure(int status) {
  return fail_with({-status, std::generic_category()}, "D-Bus");
}

Code code_of(const Libsystemd::Error& error) {
  const auto is = [&](std::string_view name) {
    return error.name != nullptr &&
           error.name == fmt::format("org.freedesktop.DBus.Error.{}", name);
  };
  if (is("AccessDenied") || is("InteractiveAuthorizationRequired"))
    return Code::refused;
  if (is("ServiceUnknown") || is("NameHasNoOwner"))
    return Code::not_found;
  return is("PropertyReadOnly") ? Code::incompatible : Code::failed;
}

} // namespace

bool Message::is_signal(const char* member) const {
  return sd_->bus_message_is_signal(message_.get(), nullptr, member) > 0;
}

bool Message::enter(char kind, const char* contents) {
  return sd_->bus_message_enter_container(message_.get(), kind, contents) > 0;
}

Result<Bus> Bus::system() {
  const auto* sd = TRY(Libsystemd::load());
  return open(sd, sd->bus_open_system, bus_patience);
}

Result<Bus> Bus::user(Duration patience) {
  const auto* sd = TRY(Libsystemd::load());
  return open(sd, sd->bus_open_user, patience);
}

Result<Bus> Bus::open(const Libsystemd* sd, int (*connect)(Libsystemd::Bus**), Duration patience) {
  Libsystemd::Bus* opened = nullptr;
  if (const int status = connect(&opened); status < 0)
    return bus_failure(status);
  Bus bus{sd, opened};
  sd->bus_set_method_call_timeout(opened, patience / 1us);
  // Left to the first call, the greeting would wait 90 seconds for a bus that hangs.
  for (const auto deadline = after(patience); sd->bus_is_ready(opened) <= 0;) {
    const int status = sd->bus_process(opened, nullptr);
    if (status < 0)
      return bus_failure(status);
    const auto events = static_cast<short>(sd->bus_get_events(opened) | POLLIN);
    if (status == 0 && !os::wait_for(bus.fd(), events, deadline))
      return bus_failure(-ETIMEDOUT);
  }
  return bus;
}

Failure Bus::failure(Libsystemd::Error& error) const {
  auto failure = fail(code_of(error), "{}", error.message != nullptr ? error.message : "no answer");
  sd_->bus_error_free(&error);
  return failure;
}

Result<Message> Bus::get(const Endpoint& of, const char* property, const char* type) {
  const Endpoint properties{of.service, of.path, "org.freedesktop.DBus.Properties"};
  auto reply = TRY(call(properties, "Get", "ss", of.interface, property));
  if (!reply.enter('v', type))
    return fail(Code::invalid, "{} is not of type {}", property, type);
  return reply;
}

Result<bool> Bus::flag(const Endpoint& of, const char* property) {
  int value = 0;
  TRY(get(of, property, "b")).read("b", &value);
  return value != 0;
}

Result<Words> Bus::words(const Endpoint& of, const char* property) {
  auto reply = TRY(get(of, property, "as"));
  reply.enter('a', "s");
  Words words;
  for (const char* word = nullptr; reply.read("s", &word);)
    words.emplace_back(word);
  return words;
}

Result<> Bus::subscribe(const std::string& rule) {
  if (const int status = sd_->bus_add_match(bus_.get(), nullptr, rule.c_str(), nullptr, nullptr);
      status < 0)
    return bus_failure(status);
  return {};
}

Result<std::optional<Message>> Bus::next_signal() {
  while (true) {
    Libsystemd::Message* received = nullptr;
    const int status = sd_->bus_process(bus_.get(), &received);
    Message message{sd_, received};
    if (status < 0)
      return bus_failure(status);
    if (status == 0)
      return std::nullopt;
    // Anyone may address a signal to us; only a broadcast has passed the sender check of our rules.
    if (received != nullptr && sd_->bus_message_get_destination(received) == nullptr)
      return std::optional{std::move(message)};
  }
}

} // namespace detach::power
