#include "cli/tabs/reopening.hpp"

#include <algorithm>

namespace detach::cli {
namespace {

TabStep reopen(TabOpener& opener, const Paths& paths, const Tab& tab) {
  if (const auto opened = opener.open(tab.session_name, tab.place); !opened)
    return {tab.session_name, "failed", opened.error().message};
  remove_lost_tabs(paths, tab.session_name);
  return {tab.session_name, "opened"};
}

} // namespace

std::string TabStep::words() const {
  if (error)
    return fmt::format("Could not open a tab for {}: {}", session_name, *error);
  return fmt::format("{} a tab for {}", outcome == "planned" ? "Would open" : "Opened",
                     session_name);
}

Result<> Reopening::open(const std::optional<Words>& only_sessions) {
  if (!is_wanted)
    return {};
  const auto& paths = context.client.paths();
  const auto sessions = TRY(context.list());
  for (const auto& tab : load_lost_tabs(paths)) {
    const auto& name = tab.session_name;
    if (name == here || std::ranges::count(steps, name, &TabStep::session_name) > 0 ||
        (only_sessions && std::ranges::count(*only_sessions, name) == 0))
      continue;
    const auto found =
        std::ranges::find(sessions, name, [](const auto& one) { return one.record.session_name; });
    const auto session = found != sessions.end() ? *found : protocol::Listing{};
    const bool is_ready = session.record.allows(Action::attach) && session.record.clients == 0;
    if (dry_run) {
      if (is_ready || session.restorable)
        steps.emplace_back(name);
    } else if (is_ready && has_terminal && !here) {
      here = name;
    } else if (is_ready) {
      steps.push_back(reopen(opener, paths, tab));
    } else if (!session.restorable) {
      remove_lost_tabs(paths, name);
    }
  }
  return {};
}

} // namespace detach::cli
