#include "providers/outside/command_line.hpp"

#include "providers/flags.hpp"

#include <algorithm>

namespace detach {

std::optional<ProviderName> agent_named(std::string_view process_name) {
  for (const auto& entry : known_agents())
    if (auto provider = entry.provider(); agent_of(provider).has_process_name(process_name))
      return provider;
  return std::nullopt;
}

std::optional<ProviderName> agent_in_process(int pid, std::string_view process_name) {
  // Later releases of Node name their main thread.
  const bool is_node = is_listed("node MainThread node-MainThread", process_name);
  // macOS names a process after the file behind a link, which an installer may name by its version.
  const bool is_version = process_name.contains('.') &&
                          parse_number<int>(process_name.substr(0, process_name.find('.')));
  if (!is_node && !is_version)
    return agent_named(process_name);
  const auto words = os::arguments_of(pid);
  // An agent that has Node built into its own program.
  if (auto provider =
          words.empty() ? std::nullopt : agent_named(Path{words[0]}.filename().native()))
    return provider;
  if (!is_node)
    return std::nullopt;
  const auto script = std::find_if(words.begin() + (words.empty() ? 0 : 1), words.end(),
                                   [](const auto& word) { return !word.starts_with('-'); });
  const auto provider =
      script != words.end() ? agent_named(Path{*script}.filename().native()) : std::nullopt;
  return provider && agent_of(*provider).is_script() ? provider : std::nullopt;
}

CommandLine read_command_line(const ProviderName& provider, const Words& words) {
  return agent_of(provider).read_command_line(words);
}

} // namespace detach
