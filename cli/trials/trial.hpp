// `doctor --platform`: each thing that detach needs of a system, tried for real.
#pragma once

#include "cli/install/checks.hpp"
#include "core/platform/abilities.hpp"
#include "core/platform/process.hpp"
#include "core/platform/spawn.hpp"

namespace detach::cli::trials {

/// How long a trial waits for anything that should come at once.
inline constexpr Duration patience = 30s;

/// What was seen to work. `folder` is empty, and the trial's own.
using Attempt = Result<std::string> (*)(const Path& folder);

struct Trial {
  std::string_view id;
  std::string_view label;
  Attempt attempt = nullptr;
  /// Without this ability it is not tried, and `instead` says what detach does then.
  bool os::Abilities::* needs = nullptr;
  std::string_view instead;
};

using Trials = std::vector<Trial>;

Trials process_trials();
Trials waiting_trials();
Trials file_trials();
Trials socket_trials();
Trials session_trials();

/// Runs it in a process of its own, so that a crash or a hang is a finding like any other.
install::Check run(const Trial& trial, const Path& folder, Duration limit);
/// All of them, in a temporary folder.
Result<install::Checks> run_all(const Environment& environment);

/// An error that says what `should` have been, unless it `holds`.
Result<> expect(bool holds, std::string_view should);

/// A `cat` that waits for input, with `output` as its standard output. It is killed with this.
class Child {
public:
  static Result<Child> start(const Path& folder, int output = -1);
  Child(Child&&) = default;
  ~Child() { end(); }

  const os::ProcessId& id() const { return id_; }
  void end();

private:
  Child(os::ProcessId id, os::Fd input) : id_(std::move(id)), input_(std::move(input)) {}

  os::ProcessId id_;
  /// Open until it is reaped.
  os::Fd input_;
};

/// Whether `holds` came true within `patience`.
bool eventually(const std::function<bool()>& holds);

} // namespace detach::cli::trials
