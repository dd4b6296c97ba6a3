#include "tui/pages/storage.hpp"

#include "core/protocol/keeping_requests.hpp"
#include "core/session/wording.hpp"
#include "tui/draw/table.hpp"
#include "tui/pages/dialogs.hpp"
#include "tui/pages/looks.hpp"

#include <algorithm>

namespace detach::tui {
namespace {

constexpr std::size_t most_listed = 10;
constexpr int size_width = 9;
constexpr int share_width = 12;

std::string amount(std::size_t sessions, std::int64_t bytes) {
  return fmt::format("{} ({})", several(sessions, "session"), human_size(bytes));
}

double share(std::int64_t part, std::int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<std::int64_t>(whole, 1));
}

Line fate_line(const SessionUsage& usage, const Theme& theme) {
  if (usage.only_copy)
    return {usage.deletable ? "yes; the only copy" : "no; the only copy", theme.urgent};
  return usage.deletable ? Line{"yes", theme.good} : Line{"no", theme.muted};
}

} // namespace

void Storage::measure() {
  doing_ = "measuring…";
  call_ = model_.calls.place({}, protocol::Storage{}, [this](const Result<json::View>& reply) {
    doing_ = {};
    if (auto report = decoded<StorageReport>(reply); model_.check(report))
      report_ = std::move(*report);
    cursor_.move({}, static_cast<int>(report_.sessions.size()));
  });
}

bool Storage::press(const Key& key) {
  if (!key.is("c", "r"))
    return cursor_.move(key, static_cast<int>(report_.sessions.size()));
  if (key.is("r")) {
    measure();
    return true;
  }
  doing_ = "planning…";
  call_ = model_.calls.place(
      {}, protocol::Cleanup{.dry_run = true}, [this](const Result<json::View>& reply) {
        doing_ = {};
        if (const auto plan = decoded<CleanupReport>(reply); model_.check(plan))
          offer(*plan);
      });
  return true;
}

void Storage::offer(const CleanupReport& plan) {
  const auto& theme = model_.theme;
  if (plan.sessions.empty()) {
    model_.say("Nothing to clean up: only stopped and orphaned sessions are eligible");
    return;
  }
  std::vector<Line> lines;
  if (const auto count = std::ranges::count(plan.sessions, true, &SessionUsage::only_copy))
    lines.emplace_back(
        fmt::format("For {} of them, this is the only copy of the conversation.", count),
        theme.bad.with(bold));
  Words identifiers;
  for (const auto& usage : plan.sessions) {
    identifiers.push_back(usage.session_name);
    if (identifiers.size() <= most_listed)
      lines.push_back(Line{fmt::format("{:>9}  ", human_size(usage.allocated_bytes)), theme.muted}
                          .add(label_of(usage))
                          .add(usage.only_copy ? " (only copy)" : "", theme.bad));
  }
  if (identifiers.size() > most_listed)
    lines.emplace_back(fmt::format("and {} more", identifiers.size() - most_listed), theme.muted);
  // It names what was shown, so that nothing that has ended since goes with it.
  model_.open<Confirmation>(
      fmt::format("Delete {}?", amount(identifiers.size(), plan.allocated_bytes)), std::move(lines),
      [this, identifiers] { clean_up(identifiers); });
}

void Storage::clean_up(const Words& identifiers) {
  doing_ = "deleting…";
  model_.calls.keep(model_.calls.place(
      {}, protocol::Cleanup{.sessions = identifiers},
      [this, alive = weak_from_this(), &model = model_](const Result<json::View>& reply) {
        if (const auto done = decoded<CleanupReport>(reply); model.check(done))
          model.say("Deleted " + amount(done->sessions.size(), done->allocated_bytes));
        if (!alive.expired())
          measure();
      }));
}

std::string Storage::label_of(const SessionUsage& usage) const {
  const auto* session = model_.sessions.find({"", usage.session_name});
  return session != nullptr ? session->label : usage.session_name;
}

std::vector<Line> Storage::summary(int width) const {
  const auto& theme = model_.theme;
  const auto& kinds = report_.categories;
  std::vector<Line> lines;
  for (const auto& [label, bytes] : {std::pair{"Checkpoints", kinds.checkpoint_bytes},
                                     {"Logs", kinds.log_bytes},
                                     {"Other", kinds.session_data_bytes + kinds.other_state_bytes}})
    lines.push_back(Line{fmt::format("{:<12}{:>9}  ", label, human_size(bytes))}.add(gauge(
        share(bytes, report_.allocated_bytes), std::clamp(width - 23, 0, 40), theme.busy, theme)));
  if (!report_.worktrees.empty() || !report_.discarded.empty())
    lines.emplace_back(
        fmt::format("Beside that: worktrees {}, discarded tasks {}; see 'detach storage'",
                    report_.worktrees.size(), report_.discarded.size()),
        theme.muted);
  if (!report_.issues.empty())
    lines.emplace_back(fmt::format("▲ {} could not be measured in full; see 'detach storage'",
                                   home_relative(report_.issues.front().path, model_.home)),
                       theme.urgent);
  lines.emplace_back();
  return lines;
}

void Storage::draw(Canvas& canvas, Rect area) {
  const auto& theme = model_.theme;
  const auto& sessions = report_.sessions;
  Line title{"Storage", strong};
  if (!report_.state_root.empty())
    title.add("  " + human_size(report_.allocated_bytes));
  auto inside = canvas.box(area, theme.border,
                           {title,
                            {doing_, theme.accent},
                            {home_relative(report_.state_root, model_.home), theme.muted}});
  if (report_.state_root.empty())
    return;
  if (inside.height >= 12) {
    const auto lines = summary(inside.width - 4);
    canvas.put_lines(inside.take_top(static_cast<int>(lines.size())).inset(2, 0), lines);
  }

  int widest = 0;
  for (const auto& usage : sessions)
    widest = std::max(widest, display_width(label_of(usage)));
  const Table table{{{"SESSION", 0, widest, 12},
                     {"STATUS", 3, 11},
                     {"SIZE", 1, size_width, size_width, true},
                     {"", 6, share_width},
                     {"CHECKPOINT", 4, size_width, size_width, true},
                     {"LOG", 5, size_width, size_width, true},
                     {"CLEANUP", 2, 18, 7}},
                    inside.width - 3};
  canvas.put(inside.take_top(1), Line{"  "}.add(table.headings(theme.muted)));
  draw_items(canvas, inside, cursor_, static_cast<int>(sessions.size()), theme, [&](int index) {
    const auto& usage = sessions[index];
    return table.row({{label_of(usage)},
                      {name_of(usage.effective_status), theme.muted},
                      {human_size(usage.allocated_bytes)},
                      gauge(share(usage.allocated_bytes, sessions.front().allocated_bytes),
                            share_width, theme.busy, theme),
                      {human_size(usage.categories.checkpoint_bytes), theme.muted},
                      {human_size(usage.categories.log_bytes), theme.muted},
                      fate_line(usage, theme)});
  });
}

std::vector<Hint> Storage::hints() const {
  return {{"c", "clean up…"}, {"r", "measure again"}, {"q", "back"}};
}

} // namespace detach::tui
