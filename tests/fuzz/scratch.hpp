// What the fuzz targets share.
#pragma once

#include "core/platform/files.hpp"

#include <unistd.h>

namespace detach::fuzz {

inline void expect(bool holds) {
  if (!holds)
    std::abort();
}

/// A folder that is there for one input.
struct Scratch {
  Scratch() { expect(os::make_folders(path).has_value()); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { best_effort(os::remove_tree(path)); }

  Path write(std::string_view name, std::string_view content) const {
    expect(os::replace_file(path / name, content, os::Durability::until_reboot).has_value());
    return path / name;
  }

  const Path path =
      std::filesystem::temp_directory_path() / fmt::format("detach-fuzz-{}", getpid());
};

} // namespace detach::fuzz
