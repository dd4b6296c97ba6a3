#include "tui/pages/session_list.hpp"

#include "core/session/wording.hpp"
#include "tui/draw/table.hpp"
#include "tui/model/matching.hpp"
#include "tui/pages/looks.hpp"

#include <algorithm>

namespace detach::tui {
namespace {

enum Field : std::uint8_t {
  name,
  state,
  age,
  queue,
  provider,
  project,
  branch,
  changes,
  model,
  mode,
  context,
  checkpoint,
  note
};

/// The pointer and the session's colour.
constexpr int margin_width = 3;
constexpr int gauge_width = 8;
constexpr int context_width = gauge_width + 5;
/// Not every agent tells its window. Most models have one of these, and the least that fits is
/// taken for the bar; the figure beside it stays a count.
constexpr std::int64_t usual_window = 200'000;
constexpr std::int64_t long_window = 1'000'000;

Line queue_line(const Session& session, Style style) {
  const auto& record = session.record;
  if (record.queued == 0)
    return {};
  return {fmt::format("{}{}", record.queued, record.queue_paused ? " paused" : ""), style};
}

Table table_for(const std::vector<const Session*>& sessions, int width) {
  std::array<int, note + 1> widest{};
  const auto widen = [&](Field field, int wanted, int most) {
    widest[field] = std::max(widest[field], std::min(wanted, most));
  };
  for (const auto* session : sessions) {
    widen(name, display_width(session->label), 36);
    widen(state, display_width(session->state) + 2, 25);
    widen(queue, queue_line(*session, Style{}).width(), 10);
    widen(project, display_width(session->project), 36);
    widen(branch, display_width(session->branch.value_or("")), 24);
    widen(changes, changes_line(session->record, {}).width(), 40);
    widen(model, display_width(session->model), 20);
    widen(mode, display_width(session->record.permission_mode.value_or("")), 28);
    widen(context, session->record.context_used_tokens ? context_width : 0, context_width);
    widen(checkpoint, session->record.last_checkpoint_at ? 5 : 0, 5);
    widen(note, session->note.empty() ? 0 : width, width);
  }
  return {{{"NAME", 0, widest[name], std::min(width / 3, 18)},
           {"STATE", 1, std::max(widest[state], 13), 14},
           {"FOR", 2, 3, 3, true},
           {"QUEUE", 2, widest[queue], 5},
           {"PROVIDER", 4, 6},
           {"PROJECT", 3, widest[project], 14},
           {"BRANCH", 6, widest[branch], 10},
           {"CHANGES", 3, widest[changes], 16},
           {"MODEL", 7, widest[model], 10},
           {"MODE", 8, widest[mode], 11},
           {"CONTEXT", 5, widest[context]},
           {"SAVED", 9, widest[checkpoint], 5, true},
           {"NOTE", 10, widest[note], 10}},
          width};
}

Line context_line(const Session& session, const Theme& theme) {
  const auto used = session.record.context_used_tokens;
  if (!used)
    return {};
  const auto window =
      session.record.context_window.value_or(*used > usual_window ? long_window : usual_window);
  const double share =
      static_cast<double>(*used) / static_cast<double>(std::max<std::int64_t>(window, 1));
  auto style = share < 0.7 ? theme.good : theme.urgent;
  style = share < 0.9 ? style : theme.bad;
  return gauge(share, gauge_width, session.is_running() ? style : theme.muted, theme)
      .add(fmt::format(" {:>4}", context_words(session.record)), theme.muted);
}

Line checkpoint_line(const Session& session, Model& model) {
  const auto age =
      model.age(parse_time(session.record.last_checkpoint_at.value_or("")).value_or(Time{}));
  return session.checkpoint_error ? Line{"✗ " + age, model.theme.bad}
                                  : Line{age, model.theme.muted};
}

Line session_line(const Session& session, const Table& table, Model& model) {
  const auto& theme = model.theme;
  const auto plain = session.group == Group::finished ? theme.muted : Style{};
  return table.row({name_line(session, model),
                    state_line(session, model, table.width_of(state)),
                    {model.age(session.state_since), plain},
                    queue_line(session, theme.accent),
                    {name_of(session.record.provider), theme.muted},
                    {shorten_path(session.project, table.width_of(project)), plain},
                    {session.branch.value_or(""), theme.muted},
                    changes_line(session.record, theme),
                    {session.model, theme.muted},
                    {session.record.permission_mode.value_or(""), theme.muted},
                    context_line(session, theme),
                    table.width_of(checkpoint) > 0 ? checkpoint_line(session, model) : Line{},
                    {session.note, session.note_is_trouble ? theme.bad : theme.muted}});
}

} // namespace

void SessionList::update(std::string_view filter) {
  const auto pattern = folded(filter);
  shown_ = model_.sessions.in_order();
  // The session that is being typed to stays, whatever its state becomes.
  const auto kept = model_.footer_rows() > 0 ? model_.selected : std::nullopt;
  std::erase_if(shown_, [&](const Session* session) {
    return !has_words(pattern, session->words) && session->id != kept;
  });
  const auto found = std::ranges::find(shown_, model_.selected, &Session::id);
  if (found != shown_.end())
    cursor_.index = static_cast<int>(found - shown_.begin());
  else if (!filter.empty())
    cursor_.index = 0;
  press({});
}

bool SessionList::press(const Key& key) {
  if (key.is("choose")) {
    model_.selected = clickable_.at(key.item);
    return true;
  }
  const bool moved = cursor_.move(key, static_cast<int>(shown_.size()));
  if (!shown_.empty())
    model_.selected = selected()->id;
  return moved;
}

int SessionList::full_height() const {
  return static_cast<int>(rows().size()) + 3;
}

std::vector<SessionList::Row> SessionList::rows() const {
  std::vector<Row> rows;
  for (int index = 0; index < std::ssize(shown_); ++index) {
    if (index == 0 || shown_[index]->group != shown_[index - 1]->group)
      rows.push_back({index, true});
    rows.push_back({index, false});
  }
  return rows;
}

Line SessionList::heading(Group group, int width) const {
  const auto& theme = model_.theme;
  auto line = Line{" "}.add(name_of(group), look_of(group, theme).style.with(bold));
  line.add(fmt::format(" {} ", std::ranges::count(shown_, group, &Session::group)), theme.muted);
  return line.add(Line::repeated("╌", width - line.width() - 1, theme.border));
}

void SessionList::draw(Canvas& canvas, Rect place, const Line& title) {
  const auto& theme = model_.theme;
  const auto position = fmt::format("{} of {}", cursor_.index + 1, shown_.size());
  auto inside =
      canvas.box(place, theme.border, {title, {shown_.empty() ? "" : position, theme.muted}});
  clickable_.clear();
  if (shown_.empty()) {
    canvas.put_centered(inside, {{"No session matches", theme.muted}});
    return;
  }
  const auto table = table_for(shown_, inside.width - margin_width - 1);
  const auto all = rows();
  const int total = static_cast<int>(all.size());
  if (inside.height > std::min(total, 7))
    canvas.put(inside.take_top(1),
               Line::repeated(" ", margin_width).add(table.headings(theme.muted)));

  const auto is_selected = [&](const Row& row) {
    return row.index == cursor_.index && !row.is_heading;
  };
  cursor_.reveal(static_cast<int>(std::ranges::find_if(all, is_selected) - all.begin()), total,
                 inside.height);
  canvas.scrollbar(inside, cursor_.first, total, theme.muted);
  for (int at = cursor_.first; at < total && inside.height > 0; ++at) {
    const auto row = inside.take_top(1);
    const auto& session = *shown_[all[at].index];
    if (all[at].is_heading) {
      canvas.put(row, heading(session.group, row.width));
      continue;
    }
    canvas.put(row, pointer_line(is_selected(all[at]), theme)
                        .add(" ")
                        .add(color_line(session, theme))
                        .add(session_line(session, table, model_)));
    if (is_selected(all[at]))
      canvas.highlight(row, theme);
    canvas.on_click(row, Key::choose(static_cast<int>(clickable_.size())));
    clickable_.push_back(session.id);
  }
}

} // namespace detach::tui
