#include "power/logout.hpp"

#include "core/base/encoding.hpp"
#include "core/platform/process.hpp"
#include "power/linux/login.hpp"
#include "power/linux/logind.hpp"

#include <algorithm>

#include <poll.h>
#include <unistd.h>

namespace detach::power {
namespace {

constexpr Endpoint systemd{"org.freedesktop.systemd1", "/org/freedesktop/systemd1",
                           "org.freedesktop.systemd1.Manager"};

/// What one of sd-login's functions reads from a process's cgroup; empty if it does not apply.
std::string from_cgroup(int (*Libsystemd::*get)(pid_t, char**), int pid) {
  char* answer = nullptr;
  if (const auto sd = Libsystemd::load())
    ((*sd)->*get)(pid, &answer);
  const std::unique_ptr<char, decltype(&free)> owner{answer, free};
  return answer != nullptr ? answer : "";
}

/// logind does not know a user who neither lingers nor is logged in.
Result<bool> lingers(Bus& bus) {
  auto user = TRY(bus.call(logind::manager, "GetUser", "u", getuid()));
  Endpoint object{logind::manager.service, "/", "org.freedesktop.login1.User"};
  user.read("o", &object.path);
  return bus.flag(object, "Linger");
}

Result<Login> ask_logind(int pid) {
  auto bus = TRY(Bus::system());
  Login login;
  if (!from_cgroup(&Libsystemd::pid_get_session, pid).empty())
    login.owner = CgroupOwner::login;
  else if (!from_cgroup(&Libsystemd::pid_get_user_unit, pid).empty())
    login.owner = CgroupOwner::user_manager;

  login.logout_kills =
      logout_kills(os::account_name(), TRY(bus.flag(logind::manager, "KillUserProcesses")),
                   TRY(bus.words(logind::manager, "KillOnlyUsers")),
                   TRY(bus.words(logind::manager, "KillExcludeUsers")));
  login.lingers = lingers(bus).value_or(false);
  return login;
}

Result<> await_job(Bus& bus, std::string_view job) {
  const auto deadline = after(bus_patience);
  do {
    while (auto signal = TRY(bus.next_signal())) {
      const char* path = nullptr;
      const char* result = nullptr;
      void* const unwanted = nullptr;
      if (!signal->read("uoss", unwanted, &path, unwanted, &result) || path != job)
        continue;
      if (std::string_view{result} != "done")
        return fail(Code::failed, "systemd's job ended as '{}'", result);
      return {};
    }
  } while (os::wait_for(bus.fd(), POLLIN, deadline));
  return fail(Code::timed_out, "systemd did not answer in time");
}

/// With `hangs_up`, a shutdown sends SIGHUP after SIGTERM, which an interactive shell ignores.
Result<> move_to_scope(int pid, std::string_view prefix, const std::string& description,
                       bool hangs_up) {
  auto bus = TRY(Bus::user());
  TRY(bus.subscribe(fmt::format("type='signal',sender='{}',member='JobRemoved'", systemd.service)));
  const auto name = fmt::format("{}-{:.12}.scope", prefix, random_token());
  const auto start = [&](auto... more) {
    constexpr int count = 4 + sizeof...(more) / 3;
    return bus.call(systemd, "StartTransientUnit", "ssa(sv)a(sa(sv))", name.c_str(), "fail", count,
                    "PIDs", "au", 1, pid, "Description", "s", description.c_str(), "CollectMode",
                    "s", "inactive-or-failed", "SendSIGHUP", "b", int{hangs_up}, more..., 0);
  };
  // By default, one child that runs out of memory has the whole scope stopped. Releases that do
  // not know the property for scopes do not stop them either.
  auto reply = start("OOMPolicy", "s", "continue");
  if (!reply && reply.error().code == Code::incompatible)
    reply = start();
  if (!reply)
    return Failure{reply.error()};
  const char* job = "";
  reply->read("o", &job);
  return await_job(bus, job);
}

Result<> shelter_supervisor(const Login& login) {
  if (!wants_own_scope(login) ||
      from_cgroup(&Libsystemd::pid_get_user_unit, getpid()).starts_with("detachd"))
    return {};
  return move_to_scope(getpid(), "detachd", "detach supervisor", false);
}

} // namespace

bool wants_own_scope(const Login& login) {
  return login.lingers || login.owner == CgroupOwner::user_manager;
}

std::optional<std::string> logout_warning(const Login& login) {
  const bool is_doomed = (login.owner == CgroupOwner::login && login.logout_kills) ||
                         (login.owner == CgroupOwner::user_manager && !login.lingers);
  if (!is_doomed)
    return std::nullopt;
  return fmt::format("sessions will end when you log out; {}, then start them anew",
                     login.lingers ? "see why 'systemctl --user status' fails"
                                   : "run 'loginctl enable-linger'");
}

bool logout_kills(std::string_view user, bool kills, const Words& only, const Words& excluded) {
  if (excluded.empty() ? user == "root" : std::ranges::count(excluded, user) > 0)
    return false;
  return only.empty() ? kills : std::ranges::count(only, user) > 0;
}

Login read_login(int pid) {
  return ask_logind(pid).value_or(Login{});
}

std::optional<std::string> logout_warning(int pid) {
  return logout_warning(read_login(pid));
}

Result<> shelter_supervisor() {
  return shelter_supervisor(read_login(getpid()));
}

Result<> shelter_holder(int pid, const std::string& identifier) {
  const auto login = read_login(pid);
  if (!wants_own_scope(login))
    return {};
  TRY(move_to_scope(pid, "detach-session", identifier, true));
  // The user may have turned linger on since the supervisor started.
  return shelter_supervisor(login);
}

} // namespace detach::power
