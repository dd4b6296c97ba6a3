// Finds the agents that run outside detach. While `watch` is on it keeps a record of each, and has
// the supervisor make an interrupted session of one that is lost.
#pragma once

#include "actors/call.hpp"
#include "actors/scout/vigil.hpp"
#include "actors/settings.hpp"
#include "core/protocol/outside_requests.hpp"
#include "providers/outside/lookout.hpp"

namespace detach {

class Scout {
public:
  Scout(Scope& scope, Paths paths, const Settings& settings,
        std::function<void(Call)> ask_supervisor);
  void reconfigure(const Settings& settings);
  void handle(const Call& call);

private:
  using Findings = std::vector<Finding>;

  /// What the worker has to itself, one round at a time.
  struct Notebook {
    Survey survey;
    /// As they are on disk, by key.
    std::map<std::string, Outsider> stored;

    /// Writes only a change.
    void store(const Paths& paths, Outsider outsider);
  };

  /// What the next round is to do besides looking again.
  struct Errands {
    std::vector<int> newcomers;
    /// Go through all processes.
    bool sweep = false;
    /// Keys whose records are to be made although they are not watched, and to be removed.
    Words keep;
    Words drop;
    std::vector<std::function<void(const Findings&)>> then;
  };

  struct Entry {
    std::unique_ptr<Vigil> vigil;
    /// The `adopt` that ends it.
    std::optional<Call> adoption;
    enum class Handover : std::uint8_t { none, under_way, failed } handover = Handover::none;
  };

  // scout.cpp: keeping the record.
  void begin(std::vector<Outsider> stored);
  void apply_config();
  void patrol();
  Errands& errands();
  void run_round();
  void take_round(const Findings& findings);
  void stir();
  Entry& entry_for(const Outsider& outsider);
  void review();
  void hand_over(Entry& entry);
  void handed_over(const std::string& key, const Result<protocol::Listing>& session);
  void drop(const std::string& key);

  // scout_calls.cpp
  Result<> dispatch(const Call& call);
  void sweep(std::function<void(const Findings&)> then);
  void adopt(const Call& call, const protocol::Adopt& request);
  void answer_readers();

  Scope& scope_;
  const Paths paths_;
  std::function<void(Call)> ask_supervisor_;
  /// None while the config has never been readable, so that no record is dropped by mistake.
  std::optional<Config> config_;
  bool has_begun_ = false;

  std::shared_ptr<Lookout> lookout_;
  Subscription next_patrol_;
  /// An agent that has just started or stirred is looked at on this many more patrols.
  int second_looks_ = 0;
  std::set<Path> followed_;
  std::vector<Subscription> file_watches_;
  Subscription soon_round_;

  std::shared_ptr<Notebook> notebook_;
  std::optional<Errands> errands_;
  bool in_round_ = true;
  std::map<std::string, Entry> entries_;

  /// Those that wait for the handovers, and those that follow.
  std::vector<Call> readers_;
  std::vector<Call> followers_;
  protocol::Outsiders published_;
};

} // namespace detach
