// What a running opencode is in and at, from the file that detach's plugin writes and its screen.
#include "core/session/screen_text.hpp"
#include "providers/opencode/mirror.hpp"
#include "providers/opencode/opencode.hpp"

#include <algorithm>
#include <ranges>

namespace detach::opencode {
namespace {

/// What plugin.mjs writes.
struct Sign {
  /// Of the conversation on screen; empty for a blank one.
  std::string id;
  /// The conversations that are in a turn, sub-agents' included.
  Words busy;
  /// The agents in the user's config.
  Words agents;
  /// Changes whenever rows do.
  std::string version;
};

std::optional<Path> sign_file(int pid) {
  const Path config = os::environment_of(pid).get(tui_config_variable).value_or("");
  if (config.filename() != tui_config_name)
    return std::nullopt;
  return config.parent_path() / fmt::format("{}.json", pid);
}

std::optional<Sign> read_sign(int pid) {
  const auto file = sign_file(pid);
  const auto text = file ? os::read_file(*file).value_or("") : "";
  json::Parser parser;
  const auto written = parser.parse(text).value_or(json::View{});
  const auto id = written["id"].string();
  if (!id || (!id->empty() && !is_id(*id)))
    return std::nullopt;
  Sign sign{.id = std::string{*id},
            .version = fmt::format("{} {}", pid, written["changes"].integer().value_or(0))};
  for (const auto item : written["busy"].items())
    sign.busy.emplace_back(item.text());
  for (const auto item : written["agents"].items())
    sign.agents.emplace_back(item.text());
  return sign;
}

} // namespace

bool Opencode::has_process_name(std::string_view name) const {
  return is_listed("opencode opencode.exe .opencode", name);
}

/// Without the plugin, only the database tells of a change.
Path Opencode::first_sign(int pid, const Path& home) const {
  return sign_file(pid).value_or(home / "opencode.db-wal");
}

std::optional<Sighting> Opencode::sight(const os::Process& process, const Path& home,
                                        const std::optional<Conversation>&) const {
  const auto sign = read_sign(process.id.pid);
  if (!sign)
    return std::nullopt;
  Sighting sighting{.conversations = {{sign->id}}, .watch = {first_sign(process.id.pid, home)}};
  // One that works on behind the screen still has this process for its writer.
  for (const auto& id : sign->busy)
    if (id != sign->id)
      sighting.conversations.push_back({.id = id, .is_sub_agent = true});
  if (sign->id.empty())
    return sighting;
  // A write that has failed is the checkpoint's to report, and to try again.
  if (const auto updated = update_mirror(home, sign->id, {sign->version});
      !updated && updated.error().code != Code::failed)
    return std::nullopt;
  sighting.conversations.front().transcript = mirror_of(home, sign->id);
  return sighting;
}

Choices read_mode_row(const Words& screen, const Words& agents) {
  // A reply can quote the box, but not below the bar of the real box or of a dialog.
  Words rows;
  std::ranges::transform(screen | std::views::reverse, std::back_inserter(rows), strip_styles);
  const auto barred =
      std::ranges::find_if(rows, [](const std::string& row) { return trim(row).starts_with("┃"); });
  if (barred == rows.end() || barred == rows.begin() || !trim(*std::prev(barred)).starts_with("╹"))
    return {};
  auto name = row_words(*barred);
  const auto end = name.find(" · ");
  if (end == std::string::npos)
    return {};
  name.resize(end);
  constexpr std::string_view approves_all = " auto";
  Choices choices;
  choices.set(key::approves_all, name.ends_with(approves_all) ? "yes" : "no");
  name =
      in_lower_case(name.substr(0, name.ends_with(approves_all) ? end - approves_all.size() : end));
  const auto configured = std::ranges::find(agents, name, in_lower_case);
  choices.set(key::agent, configured != agents.end() ? *configured : name);
  return choices;
}

Choices Opencode::choices_on_screen(const RunningAgent& agent) const {
  const auto pid = agent.process.id.pid;
  auto choices = read_mode_row(agent.screen, read_sign(pid).value_or(Sign{}).agents);
  const auto environment = os::environment_of(pid);
  if (const auto config = environment.get(inline_config_variable).value_or("");
      config.contains("permission") || config.contains("\"tools\"") || config.contains("agent\""))
    choices.set(key::inline_permissions, "yes");
  if (environment.get(permission_variable))
    choices.set(key::variable_permissions, "yes");
  return choices;
}

std::optional<std::string> Opencode::unfinished_work(const RunningAgent& agent) const {
  const auto sign = read_sign(agent.process.id.pid).value_or(Sign{});
  if (sign.busy.empty() || std::ranges::count(sign.busy, sign.id) > 0)
    return std::nullopt;
  return "a sub-agent, or a conversation that is not on screen, still works";
}

} // namespace detach::opencode
