#include "providers/catalog.hpp"

#include "core/base/encoding.hpp"

#include <algorithm>

namespace detach {

// Each agent's entry.cpp defines one.
#define AGENT(name) CatalogEntry name##_entry();
#include "providers/agents.inc"
#undef AGENT

Path CatalogEntry::home_in(const Environment& environment) const {
  const auto named = environment.get(home_variable);
  if (!named)
    return Path{environment.get("HOME").value_or("/")} / usual_home;
  return below_home_variable.empty() ? Path{*named} : Path{*named} / below_home_variable;
}

std::optional<Path> CatalogEntry::variable_for_home(const Path& home) const {
  if (below_home_variable.empty())
    return home;
  auto parent = home;
  for (auto depth = split(below_home_variable, '/').size(); depth > 0; --depth)
    parent = parent.parent_path();
  return parent / below_home_variable == home ? std::optional{parent} : std::nullopt;
}

std::span<const CatalogEntry> known_agents() {
  static const std::array entries{
#define AGENT(name) name##_entry(),
#include "providers/agents.inc"
#undef AGENT
  };
  return entries;
}

const CatalogEntry* find_agent(std::string_view name) {
  const auto all = known_agents();
  const auto found = std::ranges::find(all, name, &CatalogEntry::name);
  return found != all.end() ? &*found : nullptr;
}

std::optional<std::string> as_conversation_id(std::string_view text) {
  std::string id{text};
  if (is_uuid(id))
    return in_lower_case(id);
  const auto fits = [](unsigned char byte, unsigned char form) {
    return form == '*' ? std::isalnum(byte) != 0 : byte == form;
  };
  for (const auto& agent : known_agents())
    if (!id.empty() && std::ranges::equal(id, agent.id_form, fits))
      return id;
  return std::nullopt;
}

std::vector<ProviderName> known_providers() {
  std::vector<ProviderName> providers;
  for (const auto& agent : known_agents())
    providers.push_back(agent.provider());
  providers.push_back(ProviderName::shell());
  return providers;
}

std::optional<ProviderName> find_provider(std::string_view name) {
  ProviderName provider{name};
  return provider.is_shell() || find_agent(name) != nullptr ? std::optional{std::move(provider)}
                                                            : std::nullopt;
}

} // namespace detach
