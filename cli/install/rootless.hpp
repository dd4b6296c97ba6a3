// An installation in a user's own prefix, such as ~/.local:
//
//   lib/detach/versions/RELEASE-ID/         a payload, which is never written to
//   lib/detach/versions/RELEASE-ID.tar      its spare copy, for repairs
//   lib/detach/current                      the link whose change is an update
//   lib/detach/origin                       where install.sh last got an archive
//   bin/detach, share/...                   links that lead through `current`
#pragma once

#include "cli/install/payload.hpp"

namespace detach::cli::install {

class Rootless {
public:
  explicit Rootless(Path prefix) : prefix_(std::move(prefix)) {}
  /// The installation that has `payload` as one of its versions.
  static std::optional<Rootless> around(const Payload& payload);

  /// It outlives each version.
  Path command() const { return prefix_ / "bin/detach"; }
  /// A URL or a folder.
  std::optional<std::string> origin() const;

  /// Validates a payload on the same file system, moves it in and makes it the current one. After
  /// a failure, the installation is as it was.
  Result<> take_in(const Payload& staged) const;
  /// Also notices a manifest that has been changed to fit.
  static Result<> check(const Payload& installed);
  Result<> mend(const Payload& installed) const;
  Result<> check_links() const;
  Result<> make_links() const;
  Result<> remove() const;

private:
  Path root() const { return prefix_ / "lib/detach"; }
  Path versions() const { return root() / "versions"; }
  Path current() const { return root() / "current"; }
  Result<os::Fd> lock() const;
  bool is_own_link(const Path& file) const;
  /// Those of `payload`'s links that are not there yet. Refuses if a stranger is in the way.
  Result<std::vector<Path>> missing_links(const Payload& payload) const;
  Result<> link(const std::vector<Path>& files) const;
  void unlink(const std::vector<Path>& files) const;
  void prune(const std::vector<Path>& kept) const;

  Path prefix_;
};

/// The path of `detach` that stays right after an update.
Path lasting_command();

} // namespace detach::cli::install
