// What `doctor` learns from `detachd --diagnose PID`, since only detachd links what can find it
// out.
#pragma once

#include <optional>
#include <string>

namespace detach {

inline constexpr std::string_view diagnose_flag = "--diagnose";

/// Each member is what is wrong, if anything.
struct Diagnosis {
  std::optional<std::string> libsystemd;
  std::optional<std::string> logind;
  std::optional<std::string> locks;
  std::optional<std::string> logout;
  std::optional<std::string> tmux;

  static void fields(auto& self, auto&& field) {
    field("libsystemd", self.libsystemd);
    field("logind", self.logind);
    field("locks", self.locks);
    field("logout", self.logout);
    field("tmux", self.tmux);
  }
};

} // namespace detach
