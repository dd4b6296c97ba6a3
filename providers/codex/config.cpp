#include "providers/codex/config.hpp"

#include "core/base/encoding.hpp"
#include "core/base/toml.hpp"
#include "providers/codex/policy.hpp"
#include "providers/config_file.hpp"
#include "providers/managed_preferences.hpp"

#include <algorithm>

namespace detach {
namespace {

namespace key = codex_policy;

struct ConfigLayer {
  std::string source;
  /// Nothing if it cannot be read.
  std::optional<TomlNode> table;
  bool is_projects = false;
};

ConfigLayer config_layer(const Path& file, bool is_projects = false) {
  const auto text = read_config_file(file);
  auto table = text ? parse_toml(*text) : Failure{text.error()};
  return {file.native(), table ? std::optional{std::move(*table)} : std::nullopt, is_projects};
}

/// A configuration profile holds a whole TOML file under one key, in base64.
std::vector<ConfigLayer> profile_layers(const std::vector<ManagedPreferences>& profiles,
                                        std::string_view name) {
  std::vector<ConfigLayer> layers;
  json::Parser parser;
  for (const auto& [file, text] : profiles) {
    const auto preferences = parser.parse(text.value_or("")).value_or(json::View{});
    if (preferences.is_object() && preferences[name].is_null())
      continue;
    auto& layer = layers.emplace_back(ConfigLayer{file.native()});
    const auto encoded = preferences[name].string();
    if (const auto decoded = encoded ? from_base64(trim(*encoded)) : std::nullopt)
      if (auto table = parse_toml(*decoded))
        layer.table = std::move(*table);
  }
  return layers;
}

std::string scalar_at(const TomlNode* table, std::string_view name) {
  const auto* node = table != nullptr ? table->find(name) : nullptr;
  return node != nullptr ? node->scalar.value_or("") : "";
}

/// Codex takes a value that is not TOML for a string.
TomlNode table_of_override(const std::string& assignment) {
  const auto equals = assignment.find('=');
  if (equals == std::string::npos)
    return {};
  if (auto table = parse_toml(assignment))
    return std::move(*table);
  return parse_toml(config_override(assignment.substr(0, equals),
                                    trim(std::string_view{assignment}.substr(equals + 1))))
      .value_or(TomlNode{});
}

/// Adds what `table` chooses to `policy`, and says whether there was anything.
bool take_policy(const TomlNode& table, Choices& policy) {
  Choices chosen;
  if (table.find("sandbox_mode") != nullptr)
    chosen = codex_sandbox(scalar_at(&table, "sandbox_mode"));
  else if (table.find("default_permissions") != nullptr)
    chosen = codex_profile(scalar_at(&table, "default_permissions"));
  if (const auto* approval = table.find("approval_policy"))
    chosen.set(key::approval, approval->scalar.value_or("granular"));
  if (table.find("approvals_reviewer") != nullptr)
    chosen.set(key::reviewer, scalar_at(&table, "approvals_reviewer"));
  policy.update(chosen);
  return !chosen.empty() || table.find("permissions") != nullptr;
}

/// Lowest first, with each one's selected profile of the older kind after it.
std::vector<ConfigLayer> config_layers(const Path& system, const Path& home, const Path& project,
                                       const Arguments& given,
                                       const std::vector<ConfigLayer>& managed) {
  std::vector layers{config_layer(system / "config.toml"), config_layer(home / "config.toml")};
  auto profile = given.value("--profile").value_or("");
  if (!profile.empty())
    layers.push_back(config_layer(home / (profile + ".config.toml")));
  if (project / ".codex" != home)
    layers.push_back(config_layer(project / ".codex/config.toml", true));
  layers.push_back(config_layer(system / "managed_config.toml"));
  layers.insert(layers.end(), managed.begin(), managed.end());

  for (const auto& layer : layers)
    if (layer.table && !given.has("--profile") && layer.table->find("profile") != nullptr)
      profile = scalar_at(&*layer.table, "profile");
  std::vector<ConfigLayer> all;
  for (const auto& layer : layers) {
    all.push_back(layer);
    if (const auto* profiles = layer.table ? layer.table->find("profiles") : nullptr)
      if (const auto* selected = profiles->find(profile))
        all.push_back({layer.source, *selected, layer.is_projects});
  }
  return all;
}

/// The highest layer that says whether `folder` is trusted, and what it says.
std::pair<std::string, std::string> trust_in(const std::vector<ConfigLayer>& layers,
                                             const Path& folder) {
  std::pair<std::string, std::string> found;
  for (const auto& [source, table, is_projects] : layers)
    if (const auto* projects = table && !is_projects ? table->find("projects") : nullptr)
      if (auto level = scalar_at(projects->find(folder.native()), "trust_level"); !level.empty())
        found = {source, std::move(level)};
  return found;
}

/// The layer that marks the project, a checkout that it is of, or a folder above as untrusted.
std::string distrusting_layer(const std::vector<ConfigLayer>& layers, const Path& project,
                              const std::optional<Path>& worktree_of) {
  if (trust_in(layers, project).second == "trusted")
    return {};
  for (auto folder : {project, main_checkout_of(project), worktree_of.value_or("")})
    for (; folder.has_relative_path(); folder = folder.parent_path())
      if (const auto [source, level] = trust_in(layers, folder); level == "untrusted")
        return source;
  return {};
}

/// A file of command rules that forbid or ask. Without approvals, a rule could never ask.
std::string restricting_rules(std::initializer_list<Path> config_folders) {
  for (const auto& folder : config_folders)
    for (const auto& file : os::list_folder(folder / "rules")) {
      const auto text = file.extension() == ".rules" ? read_config_file(file) : std::string{};
      if (!text || text->contains("forbidden") || text->contains("\"prompt\"") ||
          text->contains("'prompt'"))
        return file.native();
    }
  return {};
}

void take_flags(const Arguments& given, CodexConfig& config) {
  auto& policy = config.by_flags;
  for (const auto& flag : given.flags) {
    const auto name = config_key_of(flag);
    if (!name.empty())
      take_policy(table_of_override(flag.values.front()), policy);
    config.flags_choose_sandbox |= is_listed("sandbox_mode default_permissions permissions", name);
    config.flags_choose_approvals |= is_listed("approval_policy approvals_reviewer", name);
  }
  if (const auto sandbox = given.value("--sandbox"))
    policy.update(codex_sandbox(*sandbox));
  if (const auto approval = given.value("--ask-for-approval"))
    policy.set(key::approval, *approval);
  if (given.has("--approve-for-me")) {
    policy.update(codex_sandbox(key::workspace_write));
    policy.set(key::approval, key::on_request);
    policy.set(key::reviewer, "auto_review");
  }
  if (given.has("--dangerously-bypass-approvals-and-sandbox")) {
    policy.update(codex_sandbox(key::full_access));
    policy.set(key::approval, key::never);
  }
  config.flags_choose_sandbox |= policy.has(key::sandbox);
  config.flags_choose_approvals |= policy.has(key::approval);
}

void take_requirements(const ConfigLayer& requirements, CodexConfig& config) {
  const auto& table = requirements.table;
  if (!table || table->find("allowed_permission_profiles") != nullptr ||
      table->find("rules") != nullptr || take_policy(*table, config.by_files))
    config.source = requirements.source;
  const auto allows = [&](std::string_view list, std::string_view value) {
    const auto* allowed = table ? table->find(list) : nullptr;
    const auto is_it = [&](const TomlNode& item) { return item.scalar == value; };
    return allowed == nullptr || std::ranges::any_of(allowed->children, is_it);
  };
  config.allows_never_asking &= allows("allowed_approval_policies", key::never);
  config.allows_workspace_write &= allows("allowed_sandbox_modes", key::workspace_write);
}

} // namespace

std::string config_key_of(const Flag& flag) {
  if (flag.name != "--config" || flag.values.empty())
    return {};
  const std::string_view assignment = flag.values.front();
  return std::string{trim(assignment.substr(0, assignment.find_first_of(".=")))};
}

std::string config_override(std::string_view key, std::string_view value) {
  return fmt::format("{}={}", key, json::Value{value}.dump());
}

CodexConfig read_codex_config(const Path& home, const LaunchRequest& request,
                              const Arguments& given) {
  const Path requirements = request.environment.get("DETACH_CODEX_REQUIREMENTS_FILE")
                                .value_or("/etc/codex/requirements.toml");
  const auto system = requirements.parent_path();
  const auto profiles = read_managed_preferences("com.openai.codex", request.environment);
  auto layers = config_layers(system, home, request.folder, given,
                              profile_layers(profiles, "config_toml_base64"));
  CodexConfig config{.source = restricting_rules({request.folder / ".codex", home, system})};
  for (const auto& [source, table, is_projects] : layers) {
    auto policy = config.by_files;
    if (!table || take_policy(*table, policy))
      config.source = source;
    // Codex reads a project's file only once the project is trusted, so it proves no more access.
    if (!is_projects || policy.get(key::sandbox) != key::full_access)
      config.by_files = std::move(policy);
  }
  for (const auto& flag : given.flags)
    if (config_key_of(flag) == "projects")
      layers.push_back({mode_source::flag, table_of_override(flag.values.front())});
  if (auto source = distrusting_layer(layers, request.folder, request.worktree_of);
      !source.empty()) {
    config.source = std::move(source);
    if (!config.by_files.has(key::approval))
      config.by_files.set(key::approval, "untrusted");
  } else if (request.worktree_of && is_utf8(request.folder.native())) {
    // Codex looks only at the main checkout, which a bare repository and a submodule lack.
    const auto trusts = [&](const Path& folder) {
      return trust_in(layers, folder).second == "trusted";
    };
    config.inherits_trust = trusts(*request.worktree_of) && !trusts(request.folder) &&
                            !trusts(main_checkout_of(request.folder));
  }
  take_requirements(config_layer(requirements), config);
  for (const auto& layer : profile_layers(profiles, "requirements_toml_base64"))
    take_requirements(layer, config);
  take_flags(given, config);
  return config;
}

} // namespace detach
