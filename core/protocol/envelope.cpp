#include "core/protocol/envelope.hpp"

namespace detach::protocol {

Result<Hello> parse_hello(std::string_view line) {
  json::Parser parser;
  const auto greeting = parser.parse(line).value_or(json::View{});
  if (greeting["hello"].text() != "detach")
    return fail(Code::incompatible, R"(expected the greeting {{"hello":"detach","protocol":{}}})",
                current_version);
  if (greeting["protocol"].integer() < 1)
    return fail(Code::incompatible, "the greeting names no protocol version; this one speaks {}",
                current_version);
  auto hello = TRY(json::decode<Hello>(greeting));
  hello.any_provider = greeting["any_provider"].is_true();
  return hello;
}

std::string wrap(std::string_view key, json::Value body) {
  return json::Value::object().set(key, std::move(body)).dump();
}

std::string error_line(const Error& error) {
  return wrap("error", json::encode(error));
}

Result<std::optional<json::View>> outcome_in(json::View line) {
  if (const auto body = line["ok"]; !body.is_null())
    return body;
  if (const auto error = line["error"]; !error.is_null())
    return Failure{TRY(json::decode<Error>(error))};
  return std::nullopt;
}

} // namespace detach::protocol
