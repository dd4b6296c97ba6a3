#include "cli/remote/link.hpp"

#include "cli/remote/login.hpp"
#include "core/base/encoding.hpp"
#include "core/platform/socket.hpp"
#include "core/protocol/client.hpp"
#include "core/store/programs.hpp"

#include <fcntl.h>
#include <sys/file.h>

namespace detach::cli::remote {
namespace {

/// Under another ssh command, the same name may be another machine.
Path folder_for(const Paths& paths, const std::string& host, const Environment& environment) {
  const auto key = host + ' ' + environment.get("DETACH_SSH").value_or("");
  return paths.run() / "links" / sha256_hex(key).substr(0, 12);
}

} // namespace

Link::Link(const Paths& paths, const std::string& host, const Environment& environment,
           bool may_prompt)
    : paths_(paths), environment_(environment), folder_(folder_for(paths, host, environment)),
      ssh_(host, folder_, environment, may_prompt) {
  paths.export_to(environment_);
}

std::optional<Whereabouts> Link::recall() const {
  const auto note = json::parse<Whereabouts>(os::read_file(folder_ / "far.json").value_or(""));
  return note && ssh_.is_connected() ? std::optional{*note} : std::nullopt;
}

Result<Whereabouts> Link::establish(bool afresh) const {
  TRY(os::claim_private_folder(paths_.state_root));
  TRY(os::make_folders(folder_));
  // Commands that start together share one login, and so one prompt for a password.
  const auto lock = TRY(os::open_file(folder_ / "lock", O_RDWR | O_CREAT));
  flock(lock.get(), LOCK_EX);
  if (const auto known = recall(); known && !afresh)
    return *known;
  TRY(os::remove_tree(folder_ / "far.json"));
  auto found = TRY(take_survey(ssh_, "~")).whereabouts;
  found.forwarded = ssh_.forward(found.socket) && Client{paths_, ssh_.forwarded_socket()}.greet();
  found.ssh_config = config_to_remember(ssh_.config());
  TRY(os::replace_file(folder_ / "far.json", json::dump(found), os::Durability::until_reboot));
  return found;
}

Result<Whereabouts> Link::whereabouts() const {
  if (auto known = recall())
    return std::move(*known);
  return establish(false);
}

Result<os::Fd> Link::connect(bool afresh) const {
  const auto found = TRY(afresh ? establish(true) : whereabouts());
  if (!found.forwarded) {
    const auto relay = fmt::format("exec {} --socket {} relay", shell_quote(found.program.native()),
                                   shell_quote(found.socket.native()));
    return converse_with(
        ssh_.command(for_any_shell(relay), found.ssh_config ? *found.ssh_config : ssh_.config()));
  }
  if (auto connection = os::connect_to(ssh_.forwarded_socket()))
    return connection;
  if (afresh)
    return fail(Code::disconnected, "{} is unreachable (the connection was lost)", host());
  return connect(true);
}

Result<os::Fd> Link::connect_in_background() const {
  return converse_with({{own_command(), "--host", host(), "relay"}, environment_});
}

Result<const Survey*> Link::survey(const std::string& folder) {
  if (!last_survey_ || last_survey_->first != folder) {
    TRY(whereabouts());
    auto survey = TRY(take_survey(ssh_, folder));
    last_survey_ = {folder, std::move(survey)};
  }
  return &last_survey_->second;
}

} // namespace detach::cli::remote
