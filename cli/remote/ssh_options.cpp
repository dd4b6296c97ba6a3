#include "cli/remote/ssh_options.hpp"

#include "core/base/enum_names.hpp"

#include <fmt/core.h>

namespace detach::cli::remote {
namespace {

constexpr auto link_settings =
    spelled("ControlMaster=auto", "ControlPath=control", "ControlPersist=10m",
            "ServerAliveInterval=3", "ClearAllForwardings=yes", "StreamLocalBindUnlink=yes",
            "RemoteCommand=none", "PermitLocalCommand=no", "EscapeChar=none");

/// Any other value of these breaks a command's input or output. OpenSSH before 8.7 refuses their
/// names, so each is given only where the config has changed it.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> needed_defaults{
    {{"stdinnull", "no"}, {"sessiontype", "default"}, {"forkafterauthentication", "no"}}};

std::optional<std::string_view> configured(std::string_view config, std::string_view key) {
  for (const auto line : split(config, '\n'))
    if (line.starts_with(key) && line.substr(key.size()).starts_with(' '))
      return trim(line.substr(key.size()));
  return std::nullopt;
}

} // namespace

// ssh takes the first value of each option, so DETACH_SSH overrides these and they override its
// config.
Words ssh_options(std::string_view config, Attendance attendance) {
  Words settings{link_settings.begin(), link_settings.end()};
  for (const auto& [key, needed] : needed_defaults)
    if (configured(config, key).value_or(needed) != needed)
      settings.push_back(fmt::format("{}={}", key, needed));

  const bool is_watched = attendance == Attendance::watched || attendance == Attendance::awaited;
  const auto proxy = configured(config, "proxycommand");
  // Under ControlPersist, ssh gives a proxy command /dev/null for its errors.
  if (is_watched && proxy)
    settings.push_back(
        fmt::format(R"(ProxyCommand=sh -c 'exec "$@" 2>>{}' sh {})", login_log, *proxy));
  const bool has_proxy = proxy || configured(config, "proxyjump");
  // ConnectTimeout also covers the time in which a proxy waits for its user to log in.
  if (configured(config, "connecttimeout").value_or("none") == "none" && !(is_watched && has_proxy))
    settings.emplace_back("ConnectTimeout=10");
  // ssh bears silence during the login no longer than it does afterwards.
  settings.emplace_back(attendance == Attendance::awaited ? "ServerAliveCountMax=100"
                                                          : "ServerAliveCountMax=2");
  // ssh prints the server's banner only from INFO on.
  settings.emplace_back(is_watched ? "LogLevel=INFO" : "LogLevel=ERROR");
  if (attendance == Attendance::none)
    settings.emplace_back("BatchMode=yes");

  Words options;
  for (auto& setting : settings)
    options.insert(options.end(), {"-o", std::move(setting)});
  return options;
}

std::string config_to_remember(std::string_view config) {
  std::string kept;
  const auto keep = [&](std::string_view key) {
    if (const auto value = configured(config, key))
      kept += fmt::format("{} {}\n", key, *value);
  };
  keep("connecttimeout");
  for (const auto& [key, needed] : needed_defaults)
    keep(key);
  return kept;
}

} // namespace detach::cli::remote
