#include "history/usage_report.hpp"

#include "history/count_once.hpp"
#include "history/inventory.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <ranges>

namespace detach::history {
namespace {

using protocol::UsageBy;
using protocol::UsageRow;

constexpr double highest_cost = 1e12;
/// A limit that does not say when it resets is of no interest for longer than any window.
constexpr Duration longest_window = std::chrono::days{31};

/// Dollars are rounded only at the end, since a request may cost less than the unit.
struct Tally {
  UsageRow row;
  std::optional<double> dollars;

  void add(const Usage& usage, std::optional<double> cost) {
    protocol::Spent spent{usage.input, usage.output, usage.cache_read, usage.cache_write};
    if (cost)
      dollars = dollars.value_or(0) + *cost;
    else
      spent.unpriced = spent.tokens();
    row.spent += spent;
  }

  UsageRow finish() {
    if (dollars)
      row.spent.cost = std::llround(std::clamp(*dollars, 0.0, highest_cost) * 1e6);
    return std::move(row);
  }
};

std::string row_key(UsageBy by, const UsedBy& used, const Usage& usage) {
  if (by == UsageBy::session)
    return used.conversation.session_name.value_or(used.conversation.agent_session_id);
  if (by == UsageBy::project)
    return used.project;
  return by == UsageBy::model ? usage.model : format_local(usage.at, "%F");
}

UsageRow named_row(UsageBy by, const std::string& key, const UsedBy& used) {
  const auto& head = used.conversation;
  const auto known = key.empty() ? std::nullopt : std::optional{key};
  if (by == UsageBy::session)
    return {key,        head.provider,   head.session_name, head.name, head.agent_session_id,
            head.title, head.project_dir};
  if (by == UsageBy::project)
    return {.key = key, .project_dir = known};
  return by == UsageBy::model ? UsageRow{.key = key, .model = known}
                              : UsageRow{.key = key, .day = known};
}

/// What is shown must tell two rows apart.
void spell_out_twins(std::vector<UsageRow>& rows) {
  std::map<std::optional<std::string>, int> uses;
  for (const auto& row : rows)
    ++uses[row.name];
  for (auto& row : rows)
    if (uses[row.name] > 1)
      row.name = row.session_name;
}

std::vector<protocol::PlanUse> current_limits(const std::vector<UsedBy>& conversations, Time now) {
  std::map<std::pair<ProviderName, std::string>, const PlanLimit*> latest;
  for (const auto& used : conversations)
    for (const auto& limit : used.limits)
      if (auto& known = latest[{used.conversation.provider, limit.name}];
          known == nullptr || known->at < limit.at)
        known = &limit;
  std::vector<protocol::PlanUse> uses;
  for (const auto& [name, limit] : latest)
    if (limit->resets_at.value_or(limit->at + limit->window.value_or(longest_window)) > now)
      uses.push_back({name.first, name.second,
                      static_cast<int>(std::clamp(limit->used_percent, 0.0, 1000.0)), limit->window,
                      limit->resets_at.transform(format_time), format_time(limit->at)});
  return uses;
}

} // namespace

UsageReport tally_usage(std::vector<UsedBy> conversations, const protocol::CountUsage& request,
                        const Prices& prices, Time now) {
  std::erase_if(conversations, [&](const UsedBy& used) {
    return !request.providers.empty() &&
           std::ranges::count(request.providers, used.conversation.provider) == 0;
  });
  count_once(conversations);
  Tally total;
  std::map<std::string, Tally> tallies;
  // A session that has been in several conversations is named after the latest.
  for (const auto& used : conversations | std::views::reverse) {
    const auto folder = used.conversation.project_dir.value_or("");
    if (const auto& project = request.project; project && !project->matches(folder, used.project) &&
                                               !(project->root && is_below(folder, *project->root)))
      continue;
    for (const auto& usage : used.records) {
      if (usage.at < request.since.value_or(Time::min()))
        continue;
      const auto own_price = prices.cost_of(usage);
      const auto cost = own_price ? own_price : usage.cost;
      total.add(usage, cost);
      if (!request.by)
        continue;
      const auto [tally, is_new] = tallies.try_emplace(row_key(*request.by, used, usage));
      if (is_new)
        tally->second.row = named_row(*request.by, tally->first, used);
      tally->second.add(usage, cost);
    }
  }
  UsageReport report{{}, {total.finish().spent, current_limits(conversations, now)}};
  for (auto& [key, tally] : tallies)
    report.rows.push_back(tally.finish());
  spell_out_twins(report.rows);
  if (request.by != UsageBy::day)
    std::ranges::stable_sort(report.rows, std::greater{},
                             [](const UsageRow& row) { return row.spent.tokens(); });
  return report;
}

Result<UsageReport> report_usage(const Places& places, const protocol::CountUsage& request,
                                 const OnProgress& on_progress) {
  const auto prices = TRY(Prices::load(places.paths.config_root / "prices.toml"));
  // This process serves one request, so it can take on the caller's zone.
  if (request.environment) {
    const auto zone = places.environment.get("TZ");
    zone ? setenv("TZ", zone->c_str(), 1) : unsetenv("TZ");
    tzset();
  }
  Words notes;
  const auto names =
      request.by || request.project ? Inventory::Names::wanted : Inventory::Names::unwanted;
  auto conversations = TRY(load_usage(places, request.since, names, on_progress, notes));
  auto report = tally_usage(std::move(conversations), request, prices, now());
  report.totals.notes = std::move(notes);
  return report;
}

} // namespace detach::history
