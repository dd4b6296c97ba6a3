// sd-bus with ownership and errors as values. Calls block, by default for two seconds at most. A
// connection may move between threads, but only one may use it at a time.
#pragma once

#include "core/base/text.hpp"
#include "core/platform/fd.hpp"
#include "power/linux/libsystemd.hpp"

#include <memory>

namespace detach::power {

inline constexpr Duration bus_patience = 2s;

struct Endpoint {
  const char* service;
  const char* path;
  const char* interface;
};

class Message {
public:
  Message(const Libsystemd* sd, Libsystemd::Message* message)
      : sd_(sd), message_(message, sd->bus_message_unref) {}

  bool is_signal(const char* member) const;
  /// Strings that it gives last as long as the message. False at the end of an array.
  template <class... Values>
  bool read(const char* types, Values*... values) {
    return sd_->bus_message_read(message_.get(), types, values...) > 0;
  }
  /// Goes into an array ('a') or a variant ('v').
  bool enter(char kind, const char* contents);

private:
  const Libsystemd* sd_;
  std::unique_ptr<Libsystemd::Message, decltype(Libsystemd::bus_message_unref)> message_;
};

/// An error's code is `refused` if permission was denied, `not_found` if nobody offers the service
/// or libsystemd is absent, and `incompatible` if the service does not know a property.
class Bus {
public:
  static Result<Bus> system();
  static Result<Bus> user(Duration patience = bus_patience);

  template <class... Arguments>
  Result<Message> call(const Endpoint& to, const char* member, const char* types = "",
                       Arguments... arguments) {
    Libsystemd::Error error{};
    Libsystemd::Message* reply = nullptr;
    const int status = sd_->bus_call_method(bus_.get(), to.service, to.path, to.interface, member,
                                            &error, &reply, types, arguments...);
    if (status < 0)
      return failure(error);
    return Message{sd_, reply};
  }

  Result<bool> flag(const Endpoint& of, const char* property);
  Result<Words> words(const Endpoint& of, const char* property);

  /// `rule` is a D-Bus match rule.
  Result<> subscribe(const std::string& rule);
  /// The next signal that has arrived, without waiting. An error means that the bus has gone.
  Result<std::optional<Message>> next_signal();
  /// Readable when more may have arrived.
  int fd() const { return sd_->bus_get_fd(bus_.get()); }

private:
  Bus(const Libsystemd* sd, Libsystemd::Bus* bus) : sd_(sd), bus_(bus, sd->bus_close_unref) {}
  static Result<Bus> open(const Libsystemd* sd, int (*connect)(Libsystemd::Bus**),
                          Duration patience);
  Failure failure(Libsystemd::Error& error) const;
  Result<Message> get(const Endpoint& of, const char* property, const char* type);

  const Libsystemd* sd_;
  std::unique_ptr<Libsystemd::Bus, decltype(Libsystemd::bus_close_unref)> bus_;
};

} // namespace detach::power
