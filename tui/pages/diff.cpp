#include "tui/pages/diff.hpp"

#include "core/session/task_report.hpp"
#include "tui/pages/looks.hpp"
#include "tui/pages/verbs.hpp"

namespace detach::tui {
namespace {

bool is_review_key(std::string_view key) {
  return key == "m" || key == "x" || key == "i";
}

/// In git's usual colours. Nothing in a file can act on the terminal.
std::string styled_patch(std::string_view patch) {
  std::string styled;
  bool is_in_header = false;
  for (auto line : split(patch, '\n')) {
    is_in_header = line.starts_with("diff ") || (is_in_header && !line.starts_with("@@"));
    std::string_view style;
    if (is_in_header)
      style = ";1";
    else if (line.starts_with("@@"))
      style = ";36";
    else if (line.starts_with('+') || line.starts_with('-'))
      style = line.starts_with('+') ? ";32" : ";31";
    line.remove_suffix(line.ends_with('\r') ? 1 : 0);
    styled += fmt::format("\x1b[0{}m", style);
    for (const char byte : printable_lines(line))
      styled.append(byte == '\t' ? 4 : 1, byte == '\t' ? ' ' : byte);
    styled += '\n';
  }
  return styled;
}

} // namespace

void Diff::update(bool is_in_sight) {
  const auto* session = model_.sessions.find(id_);
  // It has been merged, discarded or deleted.
  if (session == nullptr || !session->record.base) {
    close();
    return;
  }
  if (!is_in_sight || model_.busy.contains(id_) ||
      (read_for_ && session->record.state == State::working))
    return;
  const std::pair moment{session->state_since, session->record.changes};
  if (std::exchange(read_for_, moment) != moment)
    reading_ = model_.calls.run(id_, {"diff"}, std::bind_front(&Diff::show, this));
}

void Diff::show(const Result<json::View>& outcome) {
  const auto report = decoded<DiffReport>(outcome);
  placeholder_ = report ? "No changes against " + report->base : report.error().message;
  auto patch = report ? report->patch : "";
  if (report && report->is_cut)
    patch += "\n… and more, which 'detach diff' shows\n";
  // Whoever is reading keeps their place.
  if (std::exchange(patch_, patch) == patch)
    return;
  clear();
  append(styled_patch(patch));
}

bool Diff::press(const Key& key) {
  const auto* session = model_.sessions.find(id_);
  if (is_searching() || session == nullptr || !is_review_key(key.name))
    return Pager::press(key);
  return apply_verb(key, *session, model_);
}

Captions Diff::captions(const std::string& position) const {
  const auto* session = model_.sessions.find(id_);
  if (session == nullptr)
    return {};
  const auto& record = session->record;
  const auto& theme = model_.theme;
  auto title = name_line(*session, model_).add(" against " + record.base.value_or(""), theme.muted);
  return {title.add("  ").add(state_line(*session, model_)),
          {position, theme.muted},
          changes_line(record, theme)};
}

std::vector<Hint> Diff::hints() const {
  if (is_searching())
    return {{"enter", "search"}, {"esc", "cancel"}};
  std::vector<Hint> hints;
  if (const auto* session = model_.sessions.find(id_))
    hints = hints_for(*session, model_);
  std::erase_if(hints, [](const Hint& hint) { return !is_review_key(hint.key); });
  hints.insert(hints.end(), {{"/", "search"}, {"n", "next match"}, {"q", "back"}});
  return hints;
}

} // namespace detach::tui
