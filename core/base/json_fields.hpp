// Structs to and from JSON. A struct lists its members once, for both directions:
//
//   static void fields(auto& self, auto&& field) { field("rows", self.rows); }
//
// Reading ignores unknown members and keeps the default of a missing one, which is what lets
// releases read each other's messages and files.
#pragma once

#include "core/base/json.hpp"
#include "core/base/time.hpp"

#include <concepts>
#include <filesystem>

namespace detach::json {

/// Paths, arguments and keystrokes need not be UTF-8; those that are not become {"base64": "..."}.
Value encode_bytes(std::string_view bytes);
Result<std::string> decode_bytes(View view);

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <class... Args, template <class...> class Template>
inline constexpr bool is_instance<Template<Args...>, Template> = true;

/// A type that is text in JSON, and vets that text itself.
template <class T>
concept CheckedText = requires(const T& value) { T::parse(value.text()); };

template <class T>
Value encode(const T& value) {
  if constexpr (std::same_as<T, bool>) {
    return Value{value};
  } else if constexpr (std::integral<T>) {
    return Value{static_cast<std::int64_t>(value)};
  } else if constexpr (NamedEnum<T>) {
    return Value{name_of(value)};
  } else if constexpr (CheckedText<T>) {
    return Value{std::string_view{value.text()}};
  } else if constexpr (std::same_as<T, Duration>) {
    return encode(value.count());
  } else if constexpr (std::same_as<T, Time>) {
    return encode(value.time_since_epoch());
  } else if constexpr (std::same_as<T, std::filesystem::path>) {
    return encode_bytes(value.native());
  } else if constexpr (std::convertible_to<T, std::string_view>) {
    return encode_bytes(value);
  } else if constexpr (is_instance<T, std::optional>) {
    return value ? encode(*value) : Value{};
  } else if constexpr (is_instance<T, std::vector>) {
    auto array = Value::array();
    for (const auto& item : value)
      array.push(encode(item));
    return array;
  } else {
    auto object = Value::object();
    T::fields(value,
              [&](std::string_view key, const auto& member) { object.set(key, encode(member)); });
    return object;
  }
}

/// In place, since a listing of a thousand sessions would otherwise be moved several times.
template <class T>
Result<> decode_into(View view, T& value);

namespace detail {

template <class T>
Result<T> decode_scalar(View view) {
  if constexpr (std::same_as<T, bool>) {
    if (const auto boolean = view.boolean())
      return *boolean;
    return fail(Code::invalid, "expected true or false");
  } else if constexpr (NamedEnum<T>) {
    if (const auto value = from_name<T>(view.text()))
      return *value;
    // An enum with a place for them takes the values of later releases too.
    if (const auto value = from_name<T>("unknown"))
      return *value;
    return fail(Code::invalid, "{} is not a known value", view.dump());
  } else {
    if (const auto integer = view.integer(); integer && std::in_range<T>(*integer))
      return static_cast<T>(*integer);
    return fail(Code::invalid, "expected a whole number in range");
  }
}

template <class T>
Result<> decode_array(View view, std::vector<T>& items) {
  if (!view.is_array())
    return fail(Code::invalid, "expected an array");
  items.clear();
  for (const auto item : view.items())
    TRY(decode_into(item, items.emplace_back()));
  return {};
}

template <class T>
Result<> decode_object(View view, T& object) {
  if (!view.is_object())
    return fail(Code::invalid, "expected an object");
  const Members members{view};
  Result<> outcome;
  T::fields(object, [&](std::string_view key, auto& member) {
    if (const auto* given = members.find(key); given && outcome)
      if (auto decoded = decode_into(*given, member); !decoded)
        outcome = within(key, std::move(decoded));
  });
  return outcome;
}

} // namespace detail

template <class T>
Result<> decode_into(View view, T& value) {
  using namespace detail;
  if constexpr (std::integral<T> || NamedEnum<T>)
    value = TRY(decode_scalar<T>(view));
  else if constexpr (CheckedText<T>)
    value = TRY(T::parse(view.text()));
  else if constexpr (std::same_as<T, Duration> || std::same_as<T, Time>)
    value = T{Duration{TRY(decode_scalar<Duration::rep>(view))}};
  else if constexpr (std::same_as<T, std::string> || std::same_as<T, std::filesystem::path>)
    value = TRY(decode_bytes(view));
  else if constexpr (is_instance<T, std::optional>)
    TRY(decode_into(view, value.emplace()));
  else if constexpr (is_instance<T, std::vector>)
    TRY(decode_array(view, value));
  else
    TRY(decode_object(view, value));
  return {};
}

template <class T>
Result<T> decode(View view) {
  Result<T> decoded{std::in_place};
  if (const auto outcome = decode_into(view, *decoded); !outcome)
    decoded = Failure{outcome.error()};
  return decoded;
}

template <class T>
std::string dump(const T& value) {
  return encode(value).dump();
}

template <class T>
Result<T> parse(std::string_view text) {
  Parser parser;
  return decode<T>(TRY(parser.parse(text)));
}

} // namespace detach::json
