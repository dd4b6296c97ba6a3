// The files that `cmake --install` puts under one prefix, with the list of their digests.
#pragma once

#include "core/platform/spawn.hpp"

#include <map>

namespace detach::cli::install {

struct Payload {
  Path prefix;

  /// The one that this program is part of.
  static Payload running();

  /// In the format of sha256sum(1).
  Path manifest() const { return prefix / "share/detach/SHA256SUMS"; }
  Path program(std::string_view name) const { return prefix / "bin" / name; }
  bool is_build_folder() const { return os::exists(prefix / "CMakeCache.txt"); }
  /// Its files are the package manager's to change.
  bool is_packaged() const { return os::exists(prefix / "share/detach/packaged"); }
  /// The name of the npm package that it is in.
  std::optional<std::string> npm_package() const;
  /// Such as "linux-x64", if it came from an archive.
  std::optional<std::string> target() const;

  /// Paths below the prefix, with their digests.
  Result<std::map<Path, std::string>> files() const;
  /// Differs whenever any file does.
  Result<std::string> id() const;
  /// Names the files that are missing or changed.
  Result<> check_files() const;
  /// The three programs run, and are of this release.
  Result<> check_programs() const;
  /// Renames the files of `intact` over those that differ, so that no byte in use is rewritten.
  Result<> mend_from(const Payload& intact) const;
};

/// What a program from PATH prints, trimmed. An exit status other than 0 is an error.
Result<std::string> output_of(Words command, const Environment& environment);

} // namespace detach::cli::install
