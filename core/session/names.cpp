#include "core/session/names.hpp"

#include "core/base/encoding.hpp"

#include <algorithm>

namespace detach {
namespace {

constexpr auto palette =
    spelled("#C2410C", "#4D7C0F", "#15803D", "#0D9488", "#0369A1", "#1D4ED8", "#6D28D9", "#A21CAF");
constexpr std::size_t run_digits = 12;

bool is_safe(unsigned char byte) {
  return std::isalnum(byte) != 0 || byte == '_' || byte == '-';
}

bool is_usable_as_is(std::string_view name) {
  return !name.empty() && name.size() <= 48 && name.front() != '-' &&
         std::ranges::all_of(name, is_safe);
}

std::string slug(std::string_view text, std::string_view fallback) {
  std::string kept;
  for (const char byte : text) {
    const char safe = is_safe(byte) ? byte : '-';
    if (safe != '-' || (!kept.empty() && kept.back() != '-'))
      kept += safe;
  }
  if (kept.ends_with('-'))
    kept.pop_back();
  return kept.empty() ? std::string{fallback} : kept.substr(0, 24);
}

std::string prefix_of(const ProviderName& provider) {
  return fmt::format("detach-{}-", name_of(provider));
}

/// Ignores case: an identifier names a folder, and on many file systems "Job" and "job" are one.
bool begins_alike(std::string_view identifier, std::string_view start) {
  return in_lower_case(identifier.substr(0, start.size())) == in_lower_case(start);
}

std::uint64_t parse_hex(std::string_view digits) {
  std::uint64_t number = 0;
  std::from_chars(digits.begin(), digits.end(), number, 16);
  return number;
}

} // namespace

Result<> check_name(std::string_view name) {
  if (trim(name).empty())
    return fail(Code::invalid, "a name cannot be blank");
  if (name.size() > limits::name_bytes)
    return fail(Code::invalid, "that name has {} bytes; the limit is {}", name.size(),
                limits::name_bytes);
  if (printable(name) != name)
    return fail(Code::invalid, "a name must be printable UTF-8 text, without control characters");
  return {};
}

std::string family_of_name(const ProviderName& provider, std::string_view name) {
  const auto prefix = prefix_of(provider);
  if (name.starts_with(prefix) && is_usable_as_is(name.substr(prefix.size())))
    return std::string{name};
  if (is_usable_as_is(name))
    return prefix + std::string{name};
  return fmt::format("{}{}-{:.12}", prefix, slug(name, "named"), sha256_hex(name));
}

std::string family_of_project(const ProviderName& provider, const Path& project) {
  return fmt::format("{}{}-{}", prefix_of(provider), slug(project.filename().native(), "project"),
                     path_digest(project));
}

std::string next_identifier(const std::string& family, const Words& taken) {
  const auto numbered = family + "-r";
  std::optional<std::uint64_t> highest;
  for (const std::string_view other : taken) {
    if (other.size() == family.size() && begins_alike(other, family))
      highest = highest.value_or(0);
    else if (begins_alike(other, numbered) && other.size() == numbered.size() + run_digits &&
             other.find_first_not_of("0123456789abcdefABCDEF", numbered.size()) ==
                 std::string_view::npos)
      highest = std::max(highest.value_or(0), parse_hex(other.substr(numbered.size())));
  }
  return highest ? fmt::format("{}{:0{}x}", numbered, *highest + 1, run_digits) : family;
}

std::string short_name(std::string_view identifier) {
  return std::string{identifier.substr(identifier.find('-', identifier.find('-') + 1) + 1)};
}

bool is_identifier(const ProviderName& provider, std::string_view text) {
  const auto prefix = prefix_of(provider);
  return text.size() > prefix.size() && text.starts_with(prefix) &&
         std::ranges::all_of(text, is_safe);
}

std::string path_digest(const Path& path) {
  return sha256_hex(path.native()).substr(0, 8);
}

std::string pick_color(const ProviderName& provider, const Path& project, const Words& taken) {
  const auto seed = std::string{name_of(provider)} + '\0' + project.native();
  const auto own = parse_hex(sha256_hex(seed).substr(0, 8));
  for (std::size_t step = 0; step < palette.size(); ++step) {
    const auto color = palette[(own + step) % palette.size()];
    if (std::ranges::find(taken, color) == taken.end())
      return std::string{color};
  }
  return std::string{palette[own % palette.size()]};
}

} // namespace detach
