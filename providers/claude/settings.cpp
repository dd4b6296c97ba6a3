#include "providers/claude/settings.hpp"

#include "core/platform/system.hpp"
#include "providers/claude/mode.hpp"
#include "providers/config_file.hpp"
#include "providers/managed_preferences.hpp"

#include <algorithm>

namespace detach {
namespace {

struct SettingsLayer {
  std::string source;
  Result<std::string> text;
  /// Claude Code does not let a project's files choose the two widest modes, and may ignore a
  /// managed layer that has a configuration profile above it.
  bool is_limited = false;
};

/// Lowest first.
std::vector<SettingsLayer> settings_layers(const Path& home, const LaunchRequest& request,
                                           const Arguments& given) {
  std::vector<SettingsLayer> layers;
  const auto add = [&](const Path& file, bool is_limited = false) {
    layers.push_back({file.native(), read_config_file(file), is_limited});
  };
  const auto sources = given.value("--setting-sources").value_or("user,project,local");
  if (sources.contains("user"))
    add(home / "settings.json");
  // In the home folder, the project's settings are the user's.
  if (sources.contains("project") && request.folder / ".claude" != home)
    add(request.folder / ".claude/settings.json", true);
  if (sources.contains("local")) {
    add(request.folder / ".claude/settings.local.json", true);
    add(main_checkout_of(request.folder) / ".claude/settings.local.json", true);
  }
  if (const auto settings = given.value("--settings"); settings && trim(*settings).starts_with('{'))
    layers.push_back({mode_source::flag, *settings});
  else if (settings)
    add(request.folder / *settings);

  const Path managed =
      request.environment.get("DETACH_CLAUDE_MANAGED_DIR")
          .value_or(os::is_macos ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code");
  auto profiles = read_managed_preferences("com.anthropic.claudecode", request.environment);
  add(managed / "managed-settings.json", !profiles.empty());
  for (const auto& file : os::list_folder(managed / "managed-settings.d"))
    if (file.extension() == ".json" && !file.filename().native().starts_with('.'))
      add(file, !profiles.empty());
  for (auto& profile : profiles)
    layers.push_back({profile.file, std::move(profile.json), &profile != &profiles.back()});
  // Claude Code's copy of what the organisation's server last sent.
  add(home / "remote-settings.json");
  return layers;
}

/// Whether the settings hold the agent back, or choose an agent that has a mode of its own.
bool restricts_claude(json::View settings) {
  const auto permissions = settings["permissions"];
  return !permissions["deny"].items().empty() || !permissions["ask"].items().empty() ||
         !permissions["disableAutoMode"].is_null() || !settings["disableAutoMode"].is_null() ||
         !settings["agent"].is_null();
}

} // namespace

ClaudeSettings read_claude_settings(const Path& home, const LaunchRequest& request,
                                    const Arguments& given) {
  ClaudeSettings found;
  json::Parser parser;
  for (const auto& [source, text, is_limited] : settings_layers(home, request, given)) {
    if (text && trim(*text).empty())
      continue;
    const auto settings = parser.parse(text.value_or("")).value_or(json::View{});
    const auto named = settings["permissions"]["defaultMode"];
    const auto mode = named.text() == "manual" ? claude_manual : named.text();
    if (!mode.empty() && !(is_limited && is_listed("auto bypassPermissions", mode)))
      found = {source, std::string{mode}};
    else if (found.mode.empty() &&
             (!settings.is_object() || !named.is_null() || restricts_claude(settings)))
      found.source = source;
  }
  const auto restricts = [](const Flag& flag) {
    return is_listed("--restricted --agent --permission-prompts", flag.name);
  };
  if (found.source.empty() && std::ranges::any_of(given.flags, restricts))
    found.source = mode_source::flag;
  if (found.source.empty() && request.environment.get("CLAUDE_CODE_RESTRICTED"))
    found.source = "CLAUDE_CODE_RESTRICTED";
  return found;
}

} // namespace detach
