#include "actors/scout/scout.hpp"

#include "actors/runtime/log.hpp"
#include "core/store/outside.hpp"

#include <algorithm>

namespace detach {
namespace {

constexpr Duration patrol_interval = 1500ms;
/// A busy agent writes many times a second.
constexpr Duration shortest_pause = 200ms;
constexpr int looks_after_news = 2;

bool is_watched(const std::optional<Config>& config, const Outsider& outsider) {
  if (!config || !config->watch)
    return false;
  const auto chosen = split(config->watch_terminals, ',');
  return chosen.empty() ||
         std::ranges::count(chosen, outsider.place.terminal.value_or(""), trim) > 0;
}

/// Without what changes at every turn, so that the record is seldom written.
Outsider lasting_part(Outsider outsider) {
  if (auto& conversation = outsider.conversation) {
    conversation->context_used_tokens.reset();
    if (conversation->prompted_at)
      conversation->prompted_at = outsider.started_at;
  }
  return outsider;
}

} // namespace

Scout::Scout(Scope& scope, Paths paths, const Settings& settings,
             std::function<void(Call)> ask_supervisor)
    : scope_(scope), paths_(std::move(paths)), ask_supervisor_(std::move(ask_supervisor)),
      notebook_(
          std::make_shared<Notebook>(Survey{Environment::current().get("HOME").value_or("")})) {
  reconfigure(settings);
  scope_.offload([paths = paths_] { return load_outsiders(paths); },
                 [this](std::vector<Outsider> stored) { begin(std::move(stored)); });
}

void Scout::begin(std::vector<Outsider> stored) {
  for (auto& outsider : stored) {
    entry_for(outsider);
    notebook_->stored.emplace(outsider.key, std::move(outsider));
  }
  has_begun_ = true;
  in_round_ = false;
  apply_config();
  run_round();
}

void Scout::reconfigure(const Settings& settings) {
  if (!settings.config_error)
    config_ = settings.config;
  if (has_begun_)
    apply_config();
}

void Scout::apply_config() {
  lookout_.reset();
  next_patrol_.reset();
  review();
  if (!config_ || !config_->watch)
    return;
  sweep([](const Findings&) {});
  scope_.offload([] { return std::make_shared<Lookout>(); },
                 [this](std::shared_ptr<Lookout> lookout) {
                   if (!config_->watch)
                     return;
                   lookout_ = std::move(lookout);
                   patrol();
                 });
}

void Scout::patrol() {
  next_patrol_ = scope_.after(patrol_interval, [this] { patrol(); });
  // A worker would cost more than this look, which reads nothing that can block.
  const auto newcomers = lookout_->look();
  if (!newcomers.empty())
    second_looks_ = looks_after_news + 1;
  if (second_looks_ == 0)
    return;
  --second_looks_;
  std::ranges::copy(newcomers, std::back_inserter(errands().newcomers));
  run_round();
}

Scout::Errands& Scout::errands() {
  return errands_ ? *errands_ : errands_.emplace();
}

void Scout::run_round() {
  if (!errands_ || in_round_)
    return;
  in_round_ = true;
  auto errands = *std::exchange(errands_, {});
  auto then = std::exchange(errands.then, {});
  scope_.offload(
      [paths = paths_, book = notebook_, config = config_, errands = std::move(errands)] {
        for (const auto& key : errands.drop) {
          book->stored.erase(key);
          best_effort(os::remove_tree(outsider_folder(paths, key)));
        }
        if (errands.sweep)
          book->survey.forget_workspaces();
        auto findings = book->survey.look(errands.sweep ? os::all_pids() : errands.newcomers);
        for (const auto& finding : findings)
          if (is_watched(config, finding.outsider) ||
              std::ranges::count(errands.keep, finding.outsider.key) > 0)
            book->store(paths, finding.outsider);
        return findings;
      },
      [this, then = std::move(then)](const Findings& findings) {
        take_round(findings);
        for (const auto& task : then)
          task(findings);
        in_round_ = false;
        run_round();
        review();
      });
}

void Scout::Notebook::store(const Paths& paths, Outsider outsider) {
  if (const auto known = stored.find(outsider.key); known != stored.end()) {
    // Computed from the clocks, so that another supervisor gets them a millisecond apart.
    outsider.started_at = known->second.started_at;
    outsider.place.opened_at = known->second.place.opened_at;
  }
  outsider = lasting_part(std::move(outsider));
  if (const auto known = stored.find(outsider.key);
      known != stored.end() && known->second == outsider)
    return;
  if (const auto saved = save_outsider(paths, outsider))
    stored[outsider.key] = outsider;
  else
    log("cannot record process {}: {}", outsider.process.pid, saved.error().message);
}

void Scout::take_round(const Findings& findings) {
  std::set<Path> files;
  for (const auto& finding : findings) {
    const auto& outsider = finding.outsider;
    if (!notebook_->stored.contains(outsider.key) ||
        (errands_ && std::ranges::count(errands_->drop, outsider.key) > 0))
      continue;
    entry_for(outsider).vigil->update(finding);
    files.insert(finding.watch.begin(), finding.watch.end());
  }
  // A script of the agent's name looks like the agent until it has started the real one.
  for (const auto& key : notebook_->survey.ruled_out())
    if (const auto entry = entries_.find(key); entry != entries_.end())
      entry->second.vigil->conclude(Fate::quit);

  // Always anew, since a folder that was missing may have appeared.
  std::vector<Subscription> watches;
  watches.reserve(files.size());
  for (const auto& file : files)
    watches.push_back(scope_.when_changed(file, [this] { stir(); }));
  file_watches_ = std::move(watches);
  // What changed between the look and a new watch would otherwise be missed.
  if (files != std::exchange(followed_, files) && !files.empty())
    stir();
}

void Scout::stir() {
  second_looks_ = std::max(second_looks_, 1);
  if (soon_round_)
    return;
  soon_round_ = scope_.after(shortest_pause, [this] {
    soon_round_.reset();
    errands();
    run_round();
  });
}

Scout::Entry& Scout::entry_for(const Outsider& outsider) {
  auto& entry = entries_[outsider.key];
  if (!entry.vigil)
    entry.vigil = std::make_unique<Vigil>(scope_, paths_, outsider,
                                          [this] { scope_.soon([this] { review(); }); });
  return entry;
}

void Scout::review() {
  Words quit;
  for (auto& [key, entry] : entries_) {
    if (const auto& outsider = entry.vigil->outsider(); config_ && !is_watched(config_, outsider) &&
                                                        !entry.adoption &&
                                                        os::is_alive(outsider.process))
      entry.vigil->conclude(Fate::quit);
    if (!entry.vigil->is_over() || entry.handover != Entry::Handover::none)
      continue;
    if (entry.vigil->fate() == Fate::lost)
      hand_over(entry);
    else
      quit.push_back(key);
  }
  for (const auto& key : quit)
    drop(key);
  answer_readers();
}

void Scout::hand_over(Entry& entry) {
  entry.handover = Entry::Handover::under_way;
  const protocol::Rescue request{entry.vigil->outsider(), !entry.adoption};
  // The answer comes on another actor's thread.
  const auto hear = [this, scope = scope_, key = request.outsider.key](std::string line, bool) {
    scope.soon([this, key, line = std::move(line)] {
      json::Parser parser;
      const auto outcome = parser.parse(line).value_or(json::View{});
      const auto error = json::decode<Error>(outcome["error"]);
      handed_over(key, error ? Failure{*error} : json::decode<protocol::Listing>(outcome["ok"]));
    });
  };
  ask_supervisor_({std::string{protocol::Rescue::op},
                   protocol::request_body(request).dump(),
                   {hear, {}, [] { return false; }}});
}

void Scout::handed_over(const std::string& key, const Result<protocol::Listing>& session) {
  auto& entry = entries_.at(key);
  const int pid = entry.vigil->outsider().process.pid;
  if (const auto call = std::exchange(entry.adoption, {}); call && call->check(session))
    call->succeed(*session);
  if (session) {
    log("process {} is gone, and {} stands in for it", pid, session->record.session_name);
    drop(key);
  } else {
    log("process {} is gone, and has no session yet: {}", pid, session.error().message);
    entry.handover = Entry::Handover::failed;
  }
  answer_readers();
}

void Scout::drop(const std::string& key) {
  errands().drop.push_back(key);
  entries_.erase(key);
  run_round();
}

} // namespace detach
