// Moves holders, and the supervisor, onto the binaries beside this one.
#include "cli/verbs/restart.hpp"

#include "core/base/version.hpp"
#include "core/protocol/restart_request.hpp"
#include "core/store/programs.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

#include <poll.h>

namespace detach::cli::verbs {
namespace {

/// Holders are asked side by side, so that a frozen one holds up no other.
constexpr std::size_t restarts_at_once = 16;

/// What to tell the user.
Result<std::string> restart_holder(Client& client, const protocol::Selector& session, bool force) {
  const protocol::Restart request{lasting_program(client.paths(), "detach-holder"), force};
  const auto reply = TRY(json::decode<protocol::Restarted>(TRY(client.call(session, request))));
  return printable(reply.restarted
                       ? fmt::format("Restarted {} on {}", reply.session_name, reply.version)
                       : fmt::format("{} is already current", reply.session_name));
}

/// Tells of each as it is done, and returns the errors' codes.
std::vector<Code> restart_holders(const Context& context, const Words& names) {
  std::vector<Code> failures;
  std::mutex telling;
  std::atomic<std::size_t> taken = 0;
  const auto work = [&] {
    auto client = context.client.another();
    for (auto index = taken++; index < names.size(); index = taken++) {
      const auto outcome = restart_holder(client, {names[index]}, context.arguments.has("force"));
      const std::scoped_lock lock{telling};
      if (outcome) {
        best_effort(print_line(*outcome));
      } else if (const auto& [code, message] = outcome.error(); code != Code::ended) {
        remark(code == Code::timed_out ? fmt::format("{}: {}", names[index], message) : message);
        failures.push_back(code);
      }
    }
  };
  std::vector<std::jthread> workers;
  while (workers.size() < std::min(names.size(), restarts_at_once))
    workers.emplace_back(work);
  workers.clear();
  return failures;
}

Result<> replace_supervisor(Context& context) {
  const auto program = lasting_program(context.client.paths(), "detachd");
  const auto old = TRY(context.client.greet());
  // It never closes a connection that has not asked anything, so this one ends when it does.
  const auto witness = context.client.take_channel();
  if (!context.arguments.has("force") && os::runs_program(old.pid.value_or(0), program))
    return print_line("detachd is already current");
  const auto check = os::run({{program, "--version"}, context.environment}, "", 10s);
  if (!check || !check->output.starts_with(fmt::format("detachd {}", version)))
    return fail(Code::failed, "detachd goes on as it was: {} is missing or broken",
                program.native());
  TRY(context.client.call(protocol::Shutdown{}));
  if (!os::wait_for(witness.fd(), POLLIN, after(10s)))
    return fail(Code::timed_out, "the old detachd, pid {}, has not ended yet", old.pid.value_or(0));
  TRY(context.list());
  return print_line(fmt::format("Restarted detachd on {}", version));
}

} // namespace

Result<> restart(Context& context) {
  if (context.arguments.has("all") != context.arguments.operands.empty())
    return fail(Code::invalid, "give either a name or --all");
  if (!context.arguments.has("all"))
    return print_line(TRY(
        restart_holder(context.client, TRY(context.session()), context.arguments.has("force"))));

  Words names;
  for (const auto& session : TRY(context.list()))
    if (const auto& record = session.record;
        record.allows(Action::attach) && record.effective_status != Status::parked)
      names.push_back(record.session_name);
  const auto failures = restart_holders(context, names);
  // A new supervisor would start new sessions with the holder that has just failed. One that does
  // not answer says nothing about the new binary.
  if (std::ranges::any_of(failures, [](Code code) { return code != Code::timed_out; }))
    return fail(Code::failed, "{} could not be restarted, so detachd was left as it is",
                failures.size());
  TRY(replace_supervisor(context));
  if (!failures.empty())
    return fail(Code::failed, "{} did not answer, and could not be restarted", failures.size());
  return {};
}

} // namespace detach::cli::verbs
