// The lines that every exchange is made of (docs/protocol.md): a greeting each way, one request,
// any number of items, and one outcome.
#pragma once

#include "core/base/json_fields.hpp"

namespace detach::protocol {

inline constexpr int current_version = 1;

struct Hello {
  std::string hello = "detach";
  int protocol = current_version;
  /// The server's release and pid.
  std::optional<std::string> version;
  std::optional<int> pid;
  /// A peer that does not say so may know only the providers of release 0.1.0.
  bool any_provider = true;

  static void fields(auto& self, auto&& field) {
    field("hello", self.hello);
    field("protocol", self.protocol);
    field("version", self.version);
    field("pid", self.pid);
    field("any_provider", self.any_provider);
  }
};

/// A peer may be of a later release: it will speak the lower of the two versions.
Result<Hello> parse_hello(std::string_view line);

struct Nothing {
  static void fields(auto&, auto&&) {}
};

std::string wrap(std::string_view key, json::Value body);

template <class Request>
json::Value request_body(const Request& request) {
  return std::move(json::encode(request).set("op", json::encode(Request::op)));
}

template <class Body>
std::string item_line(const Body& body) {
  return wrap("item", json::encode(body));
}

template <class Body = Nothing>
std::string ok_line(const Body& body = {}) {
  return wrap("ok", json::encode(body));
}

std::string error_line(const Error& error);

inline std::string error_line(const Failure& failure) {
  return error_line(failure.error());
}

/// The body of an `ok` line, or the error of an `error` line. Nothing for any other.
Result<std::optional<json::View>> outcome_in(json::View line);

} // namespace detach::protocol
