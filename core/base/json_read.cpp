#include "core/base/json.hpp"
#include "core/base/json_values.hpp"

#include <simdjson.h>

namespace detach::json {

/// A `View` cannot hold a simdjson element without that library's header. So the elements that have
/// been visited are kept here, and a view is an index.
struct Document {
  simdjson::dom::parser parser;
  std::vector<simdjson::dom::element> visited;

  View view_of(simdjson::dom::element element) {
    visited.push_back(element);
    return View{this, visited.size() - 1};
  }

  /// A view of a part of `whole`.
  static View view_of(const View& whole, simdjson::dom::element part) {
    return whole.document_->view_of(part);
  }

  static const simdjson::dom::element* element_of(const View& view) {
    const bool exists = view.document_ != nullptr && view.index_ < view.document_->visited.size();
    return exists ? &view.document_->visited[view.index_] : nullptr;
  }

  template <class T>
  static std::optional<T> get(const View& view) {
    const auto* element = element_of(view);
    T value{};
    if (element == nullptr || element->get(value) != 0)
      return std::nullopt;
    return value;
  }
};

View View::operator[](std::string_view key) const {
  const auto object = Document::get<simdjson::dom::object>(*this);
  simdjson::dom::element member;
  return object && object->at_key(key).get(member) == 0 ? document_->view_of(member) : View{};
}

bool View::is_null() const {
  const auto* element = Document::element_of(*this);
  return element == nullptr || element->is_null();
}

bool View::is_object() const {
  return Document::get<simdjson::dom::object>(*this).has_value();
}

bool View::is_array() const {
  return Document::get<simdjson::dom::array>(*this).has_value();
}

std::optional<std::string_view> View::string() const {
  return Document::get<std::string_view>(*this);
}

std::optional<std::int64_t> View::integer() const {
  return Document::get<std::int64_t>(*this);
}

std::optional<double> View::number() const {
  return Document::get<double>(*this);
}

std::optional<bool> View::boolean() const {
  return Document::get<bool>(*this);
}

std::vector<View> View::items() const {
  std::vector<View> views;
  if (const auto array = Document::get<simdjson::dom::array>(*this))
    for (const auto item : *array)
      views.push_back(document_->view_of(item));
  return views;
}

std::string View::dump() const {
  const auto* element = Document::element_of(*this);
  return element != nullptr ? simdjson::minify(*element) : "null";
}

std::vector<std::pair<std::string_view, View>> members_of(View object) {
  std::vector<std::pair<std::string_view, View>> members;
  const auto all = Document::get<simdjson::dom::object>(object);
  if (!all)
    return members;
  members.reserve(all->size());
  for (const auto [key, value] : *all)
    if (!value.is_null())
      members.emplace_back(key, Document::view_of(object, value));
  return members;
}

namespace {

std::uint8_t hash_of(std::string_view name) {
  return name.empty() ? 0 : (name.size() * 41) + (name.front() * 7) + name.back();
}

} // namespace

Members::Members(View object) : members_(members_of(object)) {
  for (auto place = members_.size(); place > 0; --place)
    first_[hash_of(members_[place - 1].first)] = std::min<std::size_t>(place, UINT16_MAX);
}

const View* Members::find(std::string_view key) const {
  for (std::size_t place = first_[hash_of(key)]; place > 0 && place <= members_.size(); ++place)
    if (const auto& [name, value] = members_[place - 1]; name == key)
      return &value;
  return nullptr;
}

Parser::Parser() : document_(std::make_unique<Document>()) {}
Parser::Parser(Parser&&) noexcept = default;
Parser& Parser::operator=(Parser&&) noexcept = default;
Parser::~Parser() = default;

Result<View> Parser::parse(std::string_view text) {
  document_->visited.clear();
  simdjson::dom::element root;
  // An empty view may point nowhere, and simdjson copies from it all the same.
  const char* bytes = text.empty() ? "" : text.data();
  if (const auto error = document_->parser.parse(bytes, text.size()).get(root))
    return fail(Code::invalid, "not valid JSON: {}", simdjson::error_message(error));
  return document_->view_of(root);
}

} // namespace detach::json
