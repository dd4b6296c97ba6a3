// JSON without its libraries' headers, which would add seconds to every file's compilation.
// simdjson reads and nlohmann writes.
#pragma once

#include "core/base/result.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace detach::json {

struct Document;

/// A value inside a `Parser`'s current document. A missing member reads as null. The views of one
/// parser are for one thread at a time.
class View {
public:
  View() = default;

  View operator[](std::string_view key) const;
  bool is_null() const;
  bool is_object() const;
  bool is_array() const;
  std::optional<std::string_view> string() const;
  std::optional<std::int64_t> integer() const;
  std::optional<double> number() const;
  std::optional<bool> boolean() const;
  /// The string, or "" for anything else.
  std::string_view text() const { return string().value_or(""); }
  bool is_true() const { return boolean().value_or(false); }
  std::vector<View> items() const;
  std::string dump() const;

private:
  friend struct Document;
  View(Document* document, std::size_t index) : document_(document), index_(index) {}

  Document* document_ = nullptr;
  std::size_t index_ = 0;
};

/// An object's members that are not null, for looking up many: `View` searches the document anew.
class Members {
public:
  explicit Members(View object);
  const View* find(std::string_view key) const;

private:
  std::vector<std::pair<std::string_view, View>> members_;
  /// By a hash of the name: one more than the place of the first member that has it, or 0.
  std::array<std::uint16_t, 256> first_{};
};

/// Parses one document at a time and keeps its buffers for the next.
class Parser {
public:
  Parser();
  Parser(Parser&&) noexcept;
  Parser& operator=(Parser&&) noexcept;
  ~Parser();

  /// The view lasts until the next call.
  Result<View> parse(std::string_view text);

private:
  std::unique_ptr<Document> document_;
};

/// A value under construction; null by default.
class Value {
public:
  Value();
  explicit Value(bool boolean);
  explicit Value(std::int64_t integer);
  explicit Value(std::string_view string);
  explicit Value(const char*) = delete; // It would become a bool.
  Value(Value&&) noexcept;
  Value& operator=(Value&&) noexcept;
  ~Value();

  static Value object();
  static Value array();
  Value& set(std::string_view key, Value member);
  void push(Value item);
  /// One line without its line feed, keys sorted.
  std::string dump() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace detach::json
