#pragma once

#include "tests/support/job.hpp"

#include <map>

namespace detach::test {

/// "status: summary: remedy" for each check of `doctor --json`.
inline std::map<std::string, std::string> findings_of(const Outcome& doctor) {
  const Json report{doctor.out};
  CHECK(report["ok"].is_true() == (doctor.status == 0));
  std::map<std::string, std::string> found;
  for (const auto check : report["checks"].items())
    found[std::string{check["id"].text()}] = fmt::format(
        "{}: {}: {}", check["status"].text(), check["summary"].text(), check["remedy"].text());
  return found;
}

} // namespace detach::test
