#include "tui/pages/overview.hpp"

#include "providers/catalog.hpp"
#include "tui/pages/help.hpp"
#include "tui/pages/new_session.hpp"
#include "tui/pages/search.hpp"
#include "tui/pages/settings.hpp"
#include "tui/pages/storage.hpp"
#include "tui/pages/usage.hpp"
#include "tui/pages/verbs.hpp"

#include <algorithm>

namespace detach::tui {
namespace {

/// From here on, each half has the room of a whole ordinary terminal.
constexpr int side_by_side_columns = 180;
constexpr int widest_list = 160;
constexpr int least_rows_for_both = 16;

} // namespace

bool Overview::press(const Key& key) {
  if (is_filtering_ && press_in_filter(key))
    return true;
  if (list_.press(key) || open_page(key))
    return true;
  if (key.is("/")) {
    is_filtering_ = true;
    is_zoomed_ = false;
  } else if (key.is("esc", "h", "left") && is_zoomed_) {
    is_zoomed_ = false;
  } else if (key.is("esc")) {
    filter_ = {};
  } else if (key.is("v", "right")) {
    is_zoomed_ = !is_zoomed_ || key.is("right");
  } else if (key.is("tab")) {
    select_next_waiting();
  } else {
    return list_.selected() != nullptr && apply_verb(key, *list_.selected(), model_);
  }
  return true;
}

bool Overview::press_in_filter(const Key& key) {
  if (!key.is("enter", "esc", "ctrl+c"))
    return filter_.edit(key);
  is_filtering_ = false;
  if (!key.is("enter"))
    filter_ = {};
  return true;
}

bool Overview::open_page(const Key& key) {
  if (key.is("n"))
    model_.open<NewSession>();
  else if (key.is("f"))
    model_.open<SearchPage>();
  else if (key.is("S"))
    model_.open<Storage>();
  else if (key.is("U"))
    model_.open<UsagePage>();
  else if (key.is(","))
    model_.open<Settings>();
  else if (key.is("?"))
    model_.open<Help>();
  return key.is("n", "f", "S", "U", ",", "?");
}

void Overview::select_next_waiting() {
  // Those that wait are sorted first.
  const auto& all = model_.sessions.in_order();
  const auto end = std::ranges::find_if_not(all, &Session::waits_for_user);
  if (end == all.begin()) {
    model_.say("No session needs you");
    return;
  }
  const auto current = std::ranges::find(all.begin(), end, model_.selected, &Session::id);
  model_.selected = (*(end - current > 1 ? current + 1 : all.begin()))->id;
  filter_ = {};
  is_filtering_ = false;
}

void Overview::update(bool is_in_sight) {
  list_.update(filter_.text());
  preview_.watch(is_in_sight ? list_.selected() : nullptr);
}

void Overview::draw(Canvas& canvas, Rect area) {
  model_.question_in_sight.reset();
  if (model_.sessions.in_order().empty()) {
    draw_welcome(canvas, area);
    return;
  }
  const bool is_talking = model_.footer_rows() > 0;
  const bool is_wide = area.width >= side_by_side_columns;
  const bool is_cramped = !is_wide && area.height < (is_talking ? 2 : 1) * least_rows_for_both;
  const auto* session = list_.selected();
  if (session == nullptr || (is_cramped && !is_zoomed_ && !is_talking)) {
    draw_list(canvas, area);
    return;
  }
  const int list_rows = std::min(list_.full_height(), area.height * 3 / 5);
  area.take_bottom(model_.footer_rows());
  if (!is_zoomed_ && !is_cramped)
    draw_list(canvas, is_wide ? area.take_left(std::min(area.width * 11 / 20, widest_list))
                              : area.take_top(list_rows));
  preview_.draw(canvas, area, *session);
}

void Overview::draw_list(Canvas& canvas, Rect place) {
  const auto& theme = model_.theme;
  Line title{"Sessions", strong};
  if (is_filtering_ || !filter_.text().empty())
    title.add("  /", theme.accent.with(bold));
  const Rect field{place.x + 3 + title.width(), place.y, place.width - title.width() - 6, 1};
  list_.draw(canvas, place, title.add(filter_.text()).add(is_filtering_ ? " " : ""));
  if (is_filtering_)
    filter_.draw(canvas, field);
}

void Overview::draw_welcome(Canvas& canvas, Rect area) const {
  const auto& theme = model_.theme;
  const auto inside = canvas.box(area, theme.border, {}).inset(1, 0);
  if (!model_.is_loaded()) {
    if (const auto& trouble = model_.feeds.front().trouble())
      canvas.put_centered(inside, Line{trouble->message, theme.bad}.wrapped(inside.width));
    return;
  }
  const auto way = [&](std::string_view typed, std::string_view effect) {
    return Line{typed, theme.accent.with(bold)}.fitted(15).add(effect, theme.muted);
  };
  std::vector<Line> lines{{"No sessions yet. To start one:", strong}, {}, way("n", "from here")};
  for (const auto& agent : known_agents())
    lines.push_back(way(fmt::format("detach {}", agent.name), agent.title));
  lines.push_back(way("detach", "a shell"));
  canvas.put_centered(inside, lines);
}

std::vector<Hint> Overview::hints() const {
  if (is_filtering_)
    return {{"enter", "keep the filter"}, {"esc", "clear it"}};
  const auto* session = list_.selected();
  auto hints = session != nullptr ? hints_for(*session, model_) : std::vector<Hint>{};
  // Those for any session go after the selected one's first few.
  std::vector<Hint> general{{"n", "new"}, {"/", "filter"}, {"q", "quit"}};
  const auto& all = model_.sessions.in_order();
  if (!all.empty() && all.front()->waits_for_user())
    general.insert(general.begin(), {"tab", "next"});
  if (is_zoomed_ || !filter_.text().empty())
    general.insert(general.begin(), {"esc", is_zoomed_ ? "list" : "unfilter"});
  const auto rare = std::ranges::find(hints, "R", &Hint::key);
  hints.insert(rare, general.begin(), general.end());
  hints.insert(hints.end(), {{"f", "find"},
                             {"v", "zoom"},
                             {"S", "storage"},
                             {"U", "tokens"},
                             {",", "settings"},
                             {"?", "help"}});
  return hints;
}

} // namespace detach::tui
