#include "cli/tabs/auto_restore.hpp"

#include "core/store/outside.hpp"

#include <algorithm>

namespace detach::cli {
namespace {

/// It names the supervisor of the last try. Whatever ends sessions wholesale ends that one too.
Path stamp_file(const Paths& paths) {
  return paths.run() / "auto-restore.json";
}

/// A tab that was closed in a terminal that lives on does not jump into the next one opened.
bool went_down(const Place& place) {
  return !place.host || !os::is_alive(*place.host);
}

bool has_news(const Paths& paths) {
  const auto supervisor = json::parse<os::ProcessId>(os::read_file(stamp_file(paths)).value_or(""));
  return !supervisor || !os::is_alive(*supervisor) ||
         std::ranges::any_of(
             load_lost_tabs(paths),
             [](const Tab& tab) { return !tab.was_tried && went_down(tab.place); }) ||
         std::ranges::any_of(load_outsiders(paths), [](const Outsider& outsider) {
           return !os::is_alive(outsider.place.leader) && !os::is_alive(outsider.process) &&
                  went_down(outsider.place);
         });
}

} // namespace

os::Fd claim_auto_restore(const Context& context) {
  const auto& paths = context.client.paths();
  // A session's own shell reads the same start-up file.
  if (context.environment.get("DETACH_SESSION") || !os::exists(paths.run()) || !has_news(paths))
    return {};
  auto lock = os::try_lock(paths.run() / "auto-restore.lock").value_or(os::Fd{});
  // Another tab may have done it all in between.
  return lock && has_news(paths) ? std::move(lock) : os::Fd{};
}

Result<> note_auto_restore(Context& context) {
  const auto& paths = context.client.paths();
  for (auto& tab : load_lost_tabs(paths)) {
    remove_lost_tabs(paths, tab.session_name);
    tab.was_tried = true;
    TRY(save_tab(paths, tab));
  }
  const auto supervisor = os::find_process(TRY(context.client.greet()).pid.value_or(0));
  return os::replace_file(stamp_file(paths), json::dump(supervisor.value_or(os::Process{}).id),
                          os::Durability::until_reboot);
}

} // namespace detach::cli
