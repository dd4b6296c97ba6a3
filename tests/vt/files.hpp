// Finds the material that lies outside the repository.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <vector>

namespace detach::vt::test {

/// `relative` under the folder that an environment variable names, if it is there.
inline std::optional<std::filesystem::path> path_under(const char* variable, const char* relative) {
  const char* const root = std::getenv(variable);
  if (root == nullptr || !std::filesystem::exists(std::filesystem::path(root) / relative))
    return std::nullopt;
  return std::filesystem::path(root) / relative;
}

inline std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder,
                                                   const char* extension) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == extension)
      files.push_back(entry.path());
  }
  return files;
}

inline std::string read_file(const std::filesystem::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

} // namespace detach::vt::test
