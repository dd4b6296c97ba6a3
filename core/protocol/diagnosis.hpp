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
  /// These are looked into only on macOS.
  std::optional<std::string> lid;
  std::optional<std::string> sleep_notice;
  std::optional<std::string> battery;
  std::optional<std::string> heat;

  static void fields(auto& self, auto&& field) {
    field("libsystemd", self.libsystemd);
    field("logind", self.logind);
    field("locks", self.locks);
    field("logout", self.logout);
    field("tmux", self.tmux);
    field("lid", self.lid);
    field("sleep_notice", self.sleep_notice);
    field("battery", self.battery);
    field("heat", self.heat);
  }
};

} // namespace detach
