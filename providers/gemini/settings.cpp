#include "providers/gemini/settings.hpp"

#include "core/base/line_matcher.hpp"
#include "core/platform/system.hpp"
#include "providers/config_file.hpp"

#include <algorithm>

namespace detach {

std::ptrdiff_t width_of_gemini_mode(std::string_view mode) {
  constexpr auto strictest_first = spelled("plan", "default", "auto_edit", "yolo");
  return std::ranges::find(strictest_first, mode) - strictest_first.begin();
}

GeminiSettings read_gemini_settings(const Path& home, const LaunchRequest& request) {
  // The files may have comments, so they are not read as JSON.
  static const auto key = LineMatcher::regex(
      R"re((?m)^(?:[^/\n]|/[^/\n])*"defaultApprovalMode"\s*:\s*"(plan|default|auto_edit)")re");
  const auto& environment = request.environment;
  const Path system =
      environment.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
          .value_or(os::is_macos ? "/Library/Application Support/GeminiCli/settings.json"
                                 : "/etc/gemini-cli/settings.json");
  const Path defaults = environment.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
                            .value_or(system.parent_path() / "system-defaults.json");
  GeminiSettings settings;
  for (const auto& file :
       {system, request.folder / ".gemini/settings.json", home / "settings.json", defaults}) {
    const auto mode = key->first_group(read_config_file(file).value_or(""));
    if (mode && width_of_gemini_mode(*mode) < width_of_gemini_mode(settings.mode))
      settings = {*mode, file};
  }
  return settings;
}

std::optional<bool> gemini_trusts(const Path& home, const Environment& environment,
                                  const Path& folder) {
  if (environment.get("GEMINI_RESTRICTED_MODE") == "true")
    return false;
  if (const auto said = environment.get("GEMINI_CLI_TRUST_WORKSPACE");
      said == "true" || said == "false")
    return said == "true";
  const auto file =
      environment.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH").value_or(home / "trustedFolders.json");
  json::Parser parser;
  const auto rules = parser.parse(read_config_file(file).value_or("")).value_or(json::View{});
  for (auto above = folder;; above = above.parent_path()) {
    if (const auto rule = rules[above.native()].string())
      return rule == "TRUST_FOLDER" || rule == "TRUST_PARENT";
    if (!above.has_relative_path())
      return std::nullopt;
  }
}

} // namespace detach
