#include "core/store/config.hpp"

#include "core/base/text.hpp"
#include "core/base/toml.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

namespace detach {
namespace {

Result<> assign(std::string& setting, std::string_view text) {
  setting = text;
  return {};
}

Result<> assign(bool& setting, std::string_view text) {
  setting = text == "on" || text == "true";
  if (!setting && text != "off" && text != "false")
    return fail(Code::invalid, "'{}' is neither on nor off", text);
  return {};
}

Result<> assign(int& setting, std::string_view text) {
  const auto number = parse_number<int>(text);
  if (!number || *number < 0 || *number > limits::history_lines)
    return fail(Code::invalid, "'{}' is not a whole number from 0 to {}", text,
                limits::history_lines);
  setting = *number;
  return {};
}

Result<> assign(Duration& setting, std::string_view text) {
  setting = text == "off" ? 0s : TRY(parse_duration(text));
  return {};
}

template <NamedEnum Choice>
Result<> assign(Choice& setting, std::string_view text) {
  const auto chosen = from_name<Choice>(text);
  if (!chosen)
    return fail(Code::invalid, "'{}' is none of {}", text, fmt::join(names(setting), ", "));
  setting = *chosen;
  return {};
}

std::string spell(NamedEnum auto setting) {
  return std::string{name_of(setting)};
}

std::string spell(const std::string& setting) {
  return setting;
}

std::string spell(bool setting) {
  return setting ? "on" : "off";
}

std::string spell(int setting) {
  return std::to_string(setting);
}

std::string spell(Duration setting) {
  for (const Duration unit : {Duration{24h}, Duration{1h}, Duration{1min}, Duration{1s}})
    if (setting > 0s && setting % unit == 0s)
      return std::to_string(setting / unit) + format_duration(unit).substr(1);
  return setting == 0s ? "off" : fmt::format("{}ms", setting.count());
}

Result<> assign(Config& config, std::string_view key, std::string_view text) {
  TRY(check_setting_key(key));
  Result<> outcome;
  Config::fields(config, [&](std::string_view name, auto& setting) {
    if (name == key)
      outcome = assign(setting, text);
  });
  return within(key, outcome ? check_transport(config.transport) : outcome);
}

} // namespace

Result<> check_setting_key(std::string_view key) {
  Words keys;
  for (const auto& setting : list_settings({}))
    keys.push_back(setting.first);
  if (std::ranges::find(keys, key) != keys.end())
    return {};
  return fail(Code::invalid, "'{}' is not a setting; they are {}", key, join(keys, ", "));
}

Result<> check_transport(std::string_view name) {
  if (name == "pty" || name == "tmux")
    return {};
  return fail(Code::invalid, "'{}' is not a transport; they are pty and tmux", name);
}

Result<Config> parse_config(std::string_view toml) {
  Config config;
  for (const auto& entry : TRY(parse_toml(toml)).children) {
    const auto place = fmt::format("line {}", entry.first_line);
    TRY(within(place, check_setting_key(entry.key)));
    if (!entry.scalar)
      return fail(Code::invalid, "{}: {} takes a single value", place, entry.key);
    TRY(within(place, assign(config, entry.key, *entry.scalar)));
  }
  return config;
}

Result<Config> load_config(const Path& file) {
  return within(file.native(), parse_config(TRY(os::read_file_if_present(file))));
}

std::vector<std::pair<std::string, std::string>> list_settings(const Config& config) {
  std::vector<std::pair<std::string, std::string>> settings;
  Config::fields(config, [&](std::string_view key, const auto& setting) {
    settings.emplace_back(key, spell(setting));
  });
  return settings;
}

Result<std::string> with_setting(std::string_view toml, std::string_view key,
                                 std::string_view value) {
  Config scratch;
  TRY(assign(scratch, key, value));
  const auto document = TRY(parse_toml(toml));
  const auto literal = toml_literal(value);
  std::string edited{toml};
  if (const auto* entry = document.find(key); entry && entry->scalar)
    return edited.replace(entry->offset, entry->length, literal);
  if (!edited.empty() && !edited.ends_with('\n'))
    edited += '\n';
  return edited + fmt::format("{} = {}\n", key, literal);
}

Result<> save_setting(const Path& file, std::string_view key, std::string_view value) {
  static std::mutex one_edit_at_a_time;
  const std::scoped_lock editing{one_edit_at_a_time};
  Config scratch;
  TRY(assign(scratch, key, value));
  const auto edited =
      TRY(within(file.native(), with_setting(TRY(os::read_file_if_present(file)), key, value)));
  TRY(os::make_folders(file.parent_path()));
  return os::replace_linked_file(file, edited);
}

} // namespace detach
