#include "history/usage_records.hpp"

#include "core/git/project.hpp"

#include <algorithm>

namespace detach::history {
namespace {

sqlite::Parameter stored_time(Time time) {
  return std::int64_t{time.time_since_epoch().count()};
}

class UsageWriter final : public Writer {
public:
  UsageWriter(sqlite::Database& database, std::int64_t source)
      : database_(database), source_(source) {}

  /// A request keeps the time of its first record, and a running total takes that of its last.
  void used(const Usage& usage) override {
    if (!outcome_)
      return;
    outcome_ = database_.run(
        "INSERT INTO usage VALUES(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) ON CONFLICT DO "
        "UPDATE "
        "SET"
        " at = iif(?10, max(at, ?4), at), input = max(input, ?5), output = max(output, ?6),"
        " cache_read = max(cache_read, ?7), cache_write = max(cache_write, ?8),"
        " cost = coalesce(max(cost, ?9), cost, ?9)",
        {source_, usage.key, usage.model, stored_time(usage.at), usage.input, usage.output,
         usage.cache_read, usage.cache_write, usage.cost ? sqlite::Parameter{*usage.cost} : nullptr,
         std::int64_t{usage.is_running_total ? 1 : 0}, stored_time(usage.counted_from)});
  }

  void reached(const PlanLimit& limit) override {
    if (outcome_)
      outcome_ = database_.run(
          "REPLACE INTO plan_limits VALUES(?, ?, ?, ?, ?, ?)",
          {source_, limit.name, stored_time(limit.at), limit.used_percent,
           limit.window ? sqlite::Parameter{std::int64_t{limit.window->count()}} : nullptr,
           limit.resets_at ? stored_time(*limit.resets_at) : nullptr});
  }

  Result<> finish() override { return outcome_; }

private:
  sqlite::Database& database_;
  std::int64_t source_;
  Result<> outcome_;
};

class UsageContents final : public Contents {
public:
  std::string_view name() const override { return "usage"; }
  bool covers_sub_agents() const override { return true; }

  std::string_view tables() const override {
    return R"(
      CREATE TABLE usage(source, key, model, at, input, output, cache_read, cache_write, cost,
        is_running_total, counted_from, PRIMARY KEY(source, key)) WITHOUT ROWID;
      CREATE TABLE plan_limits(source, name, at, used_percent, span, resets_at,
        PRIMARY KEY(source, name)) WITHOUT ROWID)";
  }

  Result<std::unique_ptr<Writer>> writer(sqlite::Database& database,
                                         std::int64_t source) const override {
    return std::make_unique<UsageWriter>(database, source);
  }

  Result<> clear(sqlite::Database& database, std::int64_t source) const override {
    TRY(database.run("DELETE FROM usage WHERE source = ?", {source}));
    return database.run("DELETE FROM plan_limits WHERE source = ?", {source});
  }
};

std::vector<const Copy*> all_copies(const KnownConversation& conversation) {
  std::vector<const Copy*> copies{conversation.parts.begin(), conversation.parts.end()};
  copies.insert(copies.end(), conversation.sub_agents.begin(), conversation.sub_agents.end());
  return copies;
}

/// A sub-agent's records are in its own file and in the checkpoint's archives alike.
std::vector<Usage> one_for_each_key(std::vector<Usage> records) {
  std::ranges::stable_sort(records, {}, &Usage::key);
  std::vector<Usage> merged;
  for (auto& record : records) {
    if (merged.empty() || merged.back().key != record.key) {
      merged.push_back(std::move(record));
      continue;
    }
    auto& kept = merged.back();
    take_largest(kept, record);
    kept.at = kept.is_running_total ? std::max(kept.at, record.at) : std::min(kept.at, record.at);
    kept.is_sub_agents &= record.is_sub_agents;
  }
  std::ranges::stable_sort(
      merged, {}, [](const Usage& one) { return std::pair{one.at, one.is_running_total}; });
  return merged;
}

Result<std::vector<Usage>> select_records(sqlite::Database& database,
                                          const KnownConversation& conversation) {
  std::vector<Usage> records;
  for (const auto* copy : all_copies(conversation))
    TRY(database.each("SELECT key, model, at, input, output, cache_read, cache_write, cost,"
                      " is_running_total, counted_from FROM usage WHERE source = ?",
                      {copy->row}, [&](const sqlite::Row& row) {
                        records.push_back({std::string{row.text(0)}, std::string{row.text(1)},
                                           Time{Duration{row.integer(2)}}, row.integer(3),
                                           row.integer(4), row.integer(5), row.integer(6),
                                           row.number(7), row.integer(8) != 0,
                                           Time{Duration{row.integer(9)}},
                                           copy->identity && copy->identity->is_sub_agent});
                        return true;
                      }));
  return one_for_each_key(std::move(records));
}

Result<std::vector<PlanLimit>> select_limits(sqlite::Database& database,
                                             const KnownConversation& conversation) {
  std::vector<PlanLimit> found;
  for (const auto* copy : all_copies(conversation))
    TRY(database.each(
        "SELECT name, at, used_percent, span, resets_at FROM plan_limits WHERE source = ?",
        {copy->row}, [&](const sqlite::Row& row) {
          auto& limit = found.emplace_back(std::string{row.text(0)}, Time{Duration{row.integer(1)}},
                                           row.number(2).value_or(0));
          if (row.number(3))
            limit.window = Duration{row.integer(3)};
          if (row.number(4))
            limit.resets_at = Time{Duration{row.integer(4)}};
          return true;
        }));
  return found;
}

Result<std::vector<UsedBy>> select_usage(sqlite::Database& database, const Places& places,
                                         std::optional<Time> since, Inventory::Names names,
                                         const OnProgress& on_progress, Words& notes) {
  const auto is_wanted = [&](const KnownConversation& conversation) {
    return std::ranges::any_of(all_copies(conversation), [&](const Copy* copy) {
      return copy->modified >= since.value_or(Time::min());
    });
  };
  Inventory inventory{places, names};
  notes.clear();
  const auto conversations = TRY(refresh(database, {usage_contents(), inventory, is_wanted,
                                                    on_progress, places.paths.scratch(), notes}));
  std::map<Path, Path> projects;
  std::vector<UsedBy> all;
  all.reserve(conversations.size());
  // Outside a transaction, each statement would lock the file anew.
  TRY(database.run("BEGIN"));
  for (const auto& conversation : conversations) {
    auto records = TRY(select_records(database, conversation));
    auto plan_limits = TRY(select_limits(database, conversation));
    if (records.empty() && plan_limits.empty())
      continue;
    auto& used = all.emplace_back(inventory.head_of(conversation), std::move(records),
                                  std::move(plan_limits));
    if (const auto* session = inventory.session_of(conversation); session && session->worktree) {
      used.project = session->worktree->repository;
    } else if (const auto& folder = used.conversation.project_dir;
               folder && folder->is_absolute()) {
      const auto [known, is_new] = projects.try_emplace(*folder);
      if (is_new)
        known->second = main_checkout(project_root(*folder));
      used.project = known->second;
    }
  }
  TRY(database.run("COMMIT"));
  // A fork begins as early as what it has copied, and goes on later.
  std::ranges::stable_sort(all, {}, [](const UsedBy& one) {
    return std::tie(one.conversation.started_at, one.conversation.updated_at);
  });
  return all;
}

/// A fork's running total goes on from its original's, which may have rested since before `since`.
Time first_needed(const std::vector<UsedBy>& conversations, Time since) {
  for (const auto& conversation : conversations)
    for (const auto& record : conversation.records)
      if (record.is_running_total && record.counted_from != Time{})
        since = std::min(since, record.counted_from);
  return since;
}

} // namespace

void take_largest(Usage& kept, const Usage& other) {
  for (const auto count : usage_counts)
    kept.*count = std::max(kept.*count, other.*count);
  kept.cost = std::max(kept.cost, other.cost);
}

const Contents& usage_contents() {
  static const UsageContents contents;
  return contents;
}

Result<std::vector<UsedBy>> load_usage(const Places& places, std::optional<Time> since,
                                       Inventory::Names names, const OnProgress& on_progress,
                                       Words& notes) {
  std::vector<UsedBy> all;
  const auto use = [&](sqlite::Database& database) -> Result<> {
    all = TRY(select_usage(database, places, since, names, on_progress, notes));
    if (since && first_needed(all, *since) < *since)
      all =
          TRY(select_usage(database, places, first_needed(all, *since), names, on_progress, notes));
    return {};
  };
  if (const auto cached = with_cache(places.paths, usage_contents(), on_progress, use); !cached) {
    if (cached.error().code == Code::disconnected)
      return Failure{cached.error()};
    // The records are small enough to do without a file, as on a full disk.
    auto database = TRY(sqlite::Database::in_memory());
    TRY(create_tables(database, usage_contents()));
    TRY(use(database));
  }
  return all;
}

} // namespace detach::history
