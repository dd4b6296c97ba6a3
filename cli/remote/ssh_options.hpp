// The options that detach gives ssh, which depend on the user's config and on who is there.
#pragma once

#include "core/base/text.hpp"

namespace detach::cli::remote {

enum class Attendance : std::uint8_t {
  /// ssh must ask nothing.
  none,
  /// ssh may ask for a password, but its messages are not shown.
  prompts,
  /// A person reads ssh's messages while it logs in, and may have to act on them.
  watched,
  /// The same, with a server that holds the login until they have.
  awaited,
};

/// While a person watches the login, a proxy command appends its errors to this file in ssh's
/// folder.
inline constexpr std::string_view login_log = "login.log";

/// `config` is what `ssh -G` prints for the host; empty if that failed.
Words ssh_options(std::string_view config, Attendance attendance);
/// The lines of `config` that matter where nobody watches a login. No secret is among them.
std::string config_to_remember(std::string_view config);

} // namespace detach::cli::remote
