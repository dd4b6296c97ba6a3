// What `doctor` looks at. A check that knows how to mend its finding is what `repair` acts on.
#pragma once

#include "cli/command.hpp"

namespace detach::cli::install {

enum class Verdict : std::uint8_t { ok, warning, error, unknown };
constexpr auto names(Verdict) {
  return spelled("ok", "warning", "error", "unknown");
}

struct Check {
  std::string id;
  std::string label;
  /// The others only warn.
  bool required = false;
  std::optional<Path> path;
  std::string section = "base";
  Verdict status = Verdict::ok;
  std::string summary;
  std::optional<std::string> remedy;
  std::function<Result<>()> mend;

  Check is(Verdict verdict, std::string finding, std::optional<std::string> advice = {}) const;
  Check passes(std::string finding) const { return is(Verdict::ok, std::move(finding)); }
  Check fails(std::string finding, std::string advice) const;
  /// Passes with `fine` if there is no problem. `advice` is for a problem that names no remedy.
  Check judges(const std::optional<std::string>& problem, std::string fine,
               std::string advice) const;
  Check needs_repair(std::string finding, std::function<Result<>()> how) const;

  static void fields(auto& self, auto&& field) {
    field("id", self.id);
    field("section", self.section);
    field("label", self.label);
    field("required", self.required);
    field("status", self.status);
    field("path", self.path);
    field("summary", self.summary);
    field("remedy", self.remedy);
  }
};

using Checks = std::vector<Check>;

/// The installed files and the state folder. These need no supervisor, and all that can be mended
/// is among them.
Checks check_files(const Context& context);
/// The supervisor, its sessions, the agents and the machine.
Checks check_runtime(Context& context);
/// Power, and on macOS the desktop's tools. It needs no supervisor.
Checks try_desktop(const Context& context);

} // namespace detach::cli::install
