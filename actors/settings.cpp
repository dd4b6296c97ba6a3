#include "actors/settings.hpp"

namespace detach {

Settings Settings::reloaded(const Paths& paths) const {
  Settings settings;
  for (const auto& file : {paths.config_file(), paths.rules_file()}) {
    const auto content = os::read_file_if_present(file);
    settings.source += (content ? *content : content.error().message) + '\0';
  }
  if (settings.source == source)
    return *this;

  if (auto config = load_config(paths.config_file()))
    settings.config = std::move(*config);
  else
    settings.config_error = config.error();

  auto rules = ScreenRules::load(paths.rules_file());
  if (!rules) {
    settings.rules_error = rules.error();
    rules = ScreenRules::parse();
  }
  settings.rules = std::make_shared<const ScreenRules>(std::move(rules).value());
  return settings;
}

} // namespace detach
