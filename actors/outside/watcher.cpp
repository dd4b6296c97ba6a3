#include "actors/outside/watcher.hpp"

#include "actors/runtime/log.hpp"
#include "core/store/outside.hpp"

#include <algorithm>

namespace detach {
namespace {

constexpr Duration poll_interval = 1500ms;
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

OutsideWatcher::OutsideWatcher(Origin origin)
    : Actor(origin),
      records_(std::make_shared<Records>(Survey{Environment::current().get("HOME").value_or("")})) {
}

void OutsideWatcher::begin(std::vector<Outsider> stored) {
  for (auto& outsider : stored) {
    entry_for(outsider);
    records_->stored.emplace(outsider.key, std::move(outsider));
  }
  has_begun_ = true;
  in_round_ = false;
  apply_config();
  run_round();
}

void OutsideWatcher::handle(const msg::Circumstances& circumstances) {
  const auto& settings = circumstances.settings;
  if (!settings.config_error)
    config_ = settings.config;
  if (has_begun_)
    apply_config();
  else if (!std::exchange(has_settings_, true))
    scope_.offload([paths = paths_] { return load_outsiders(paths); },
                   [this](std::vector<Outsider> stored) { begin(std::move(stored)); });
}

void OutsideWatcher::apply_config() {
  lookout_.reset();
  next_poll_.reset();
  review();
  if (!config_ || !config_->watch)
    return;
  sweep([](const Findings&) {});
  scope_.offload([] { return std::make_shared<Lookout>(); },
                 [this](std::shared_ptr<Lookout> lookout) {
                   if (!config_->watch)
                     return;
                   lookout_ = std::move(lookout);
                   poll_processes();
                 });
}

void OutsideWatcher::poll_processes() {
  next_poll_ = scope_.after(poll_interval, [this] { poll_processes(); });
  // A worker would cost more than this look, which reads nothing that can block.
  const auto newcomers = lookout_->look();
  if (!newcomers.empty())
    second_looks_ = looks_after_news + 1;
  if (second_looks_ == 0)
    return;
  --second_looks_;
  std::ranges::copy(newcomers, std::back_inserter(next_round().newcomers));
  run_round();
}

OutsideWatcher::RoundPlan& OutsideWatcher::next_round() {
  return next_round_ ? *next_round_ : next_round_.emplace();
}

void OutsideWatcher::run_round() {
  if (!next_round_ || in_round_)
    return;
  in_round_ = true;
  auto plan = *std::exchange(next_round_, {});
  auto then = std::exchange(plan.then, {});
  scope_.offload(
      [paths = paths_, records = records_, config = config_, plan = std::move(plan)] {
        for (const auto& key : plan.drop) {
          records->stored.erase(key);
          best_effort(os::remove_tree(outsider_folder(paths, key)));
        }
        if (plan.sweep)
          records->survey.forget_workspaces();
        auto findings = records->survey.look(plan.sweep ? os::all_pids() : plan.newcomers);
        for (const auto& finding : findings)
          if (is_watched(config, finding.outsider) ||
              std::ranges::count(plan.keep, finding.outsider.key) > 0)
            records->store(paths, finding.outsider);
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

void OutsideWatcher::Records::store(const Paths& paths, Outsider outsider) {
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

void OutsideWatcher::take_round(const Findings& findings) {
  std::set<Path> files;
  for (const auto& finding : findings) {
    const auto& outsider = finding.outsider;
    if (!records_->stored.contains(outsider.key) ||
        (next_round_ && std::ranges::count(next_round_->drop, outsider.key) > 0))
      continue;
    entry_for(outsider).watch->update(finding);
    files.insert(finding.watch.begin(), finding.watch.end());
  }
  // A script of the agent's name looks like the agent until it has started the real one.
  for (const auto& key : records_->survey.ruled_out())
    if (const auto entry = entries_.find(key); entry != entries_.end())
      entry->second.watch->conclude(Fate::quit);

  if (files == std::exchange(followed_, files))
    return;
  file_watches_.clear();
  for (const auto& file : files)
    file_watches_.push_back(scope_.when_changed(file, [this] { look_soon(); }));
  // What changed between the look and a new watch would otherwise be missed.
  if (!files.empty())
    look_soon();
}

void OutsideWatcher::look_soon() {
  second_looks_ = std::max(second_looks_, 1);
  if (soon_round_)
    return;
  soon_round_ = scope_.after(shortest_pause, [this] {
    soon_round_.reset();
    next_round();
    run_round();
  });
}

OutsideWatcher::Entry& OutsideWatcher::entry_for(const Outsider& outsider) {
  auto& entry = entries_[outsider.key];
  if (!entry.watch)
    entry.watch = std::make_unique<OutsiderWatch>(scope_, paths_, outsider,
                                                  [this] { scope_.soon([this] { review(); }); });
  return entry;
}

void OutsideWatcher::review() {
  Words quit;
  for (auto& [key, entry] : entries_) {
    if (const auto& outsider = entry.watch->outsider(); config_ && !is_watched(config_, outsider) &&
                                                        !entry.adoption &&
                                                        os::is_alive(outsider.process))
      entry.watch->conclude(Fate::quit);
    if (!entry.watch->is_over() || entry.handover != Entry::Handover::none)
      continue;
    if (entry.watch->fate() == Fate::lost)
      hand_over(entry);
    else
      quit.push_back(key);
  }
  for (const auto& key : quit)
    drop(key);
  answer_readers();
}

void OutsideWatcher::hand_over(Entry& entry) {
  entry.handover = Entry::Handover::under_way;
  const auto& outsider = entry.watch->outsider();
  request(find<RegistryActor>(), msg::Rescue{{outsider, !entry.adoption}}, no_timeout,
          [this, key = outsider.key](const Result<protocol::Relaunched>& rescued) {
            handed_over(key, rescued);
          });
}

void OutsideWatcher::handed_over(const std::string& key,
                                 const Result<protocol::Relaunched>& session) {
  auto& entry = entries_.at(key);
  const int pid = entry.watch->outsider().process.pid;
  if (const auto reply = std::exchange(entry.adoption, {}); reply && reply->check(session))
    (*reply)(session->listing);
  if (session) {
    log("process {} is gone, and {} stands in for it", pid, session->listing.record.session_name);
    drop(key);
  } else {
    log("process {} is gone, and has no session yet: {}", pid, session.error().message);
    entry.handover = Entry::Handover::failed;
  }
  answer_readers();
}

void OutsideWatcher::drop(const std::string& key) {
  next_round().drop.push_back(key);
  entries_.erase(key);
  run_round();
}

OutsideActor spawn_outside_watcher(Runtime runtime) {
  return spawn_actor<OutsideWatcher>(runtime);
}

} // namespace detach
