// config, reconcile, daemon and socket.
#include "cli/remote/link.hpp"
#include "cli/verbs/verbs.hpp"
#include "core/protocol/agent_requests.hpp"
#include "core/protocol/daemon_socket.hpp"

#include <poll.h>

namespace detach::cli::verbs {
namespace {

constexpr Duration exit_time = 5s;

Result<> start_daemon(Context& context) {
  if (!context.client.may_be_far())
    replace_restricted_daemon(context.client.paths());
  TRY(context.client.call(protocol::List{}, {.repeatable = true}));
  return {};
}

Result<> show_daemon(Context& context) {
  const auto hello = context.client.greet();
  if (!hello && hello.error().code == Code::not_found)
    return fail(Code::not_found, "detachd is not running; any command starts it");
  return print_line(printable(fmt::format(
      "detachd {} is running, pid {}", TRY(hello).version.value_or("?"), hello->pid.value_or(0))));
}

Result<> stop_daemon(Context& context) {
  const auto hello = context.client.greet();
  if (!hello && hello.error().code == Code::not_found)
    return print_line("detachd is not running");
  // It never closes a connection that has not asked anything, so this one ends when it does.
  const auto witness = context.client.take_channel();
  TRY(hello);
  TRY(context.client.call(protocol::Shutdown{}));
  if (!os::wait_for(witness.fd(), POLLIN, after(exit_time)))
    return fail(Code::timed_out, "detachd, pid {}, has not ended yet", hello->pid.value_or(0));
  return print_line("Stopped detachd; any live sessions go on");
}

Result<> show_daemon_log(const Context& context) {
  const auto file = context.client.paths().daemon_log();
  for (const auto& part : {Path{file.native() + ".1"}, file})
    TRY(print(printable_lines(TRY(os::read_file_if_present(part)))));
  return {};
}

} // namespace

Result<> config(Context& context) {
  const protocol::Configure request{context.arguments.operand(0), context.arguments.operand(1)};
  const auto show = [&](json::View item) -> Result<> {
    const auto [key, value] = TRY(json::decode<protocol::Setting>(item));
    return print_line(printable(request.key ? value : fmt::format("{} = {}", key, value)));
  };
  TRY(context.client.call(request, {.repeatable = true, .on_item = show}));
  return {};
}

Result<> reconcile(Context& context) {
  const auto reply =
      TRY(context.client.call(protocol::Reconcile{context.arguments.has("dry-run")}));
  if (context.arguments.has("json"))
    return print_line(reply.dump());
  const auto repairs = TRY(json::decode<protocol::Repairs>(reply));
  for (const auto& item : repairs.items)
    TRY(print_line(
        printable(fmt::format("{} {} as {} ({})", repairs.dry_run ? "Would mark" : "Marked",
                              item.session_name, name_of(item.effective_status), item.reason))));
  return repairs.items.empty() ? print_line("Nothing to repair") : Result<>{};
}

Result<> daemon(Context& context) {
  const auto& action = context.arguments.operands.front();
  if (action == "start")
    TRY(start_daemon(context));
  if (action == "start" || action == "status")
    return show_daemon(context);
  if (action == "stop")
    return stop_daemon(context);
  if (action == "logs")
    return show_daemon_log(context);
  return fail(Code::invalid, "'{}' is none of start, stop, status and logs", action);
}

Result<> socket(Context& context) {
  // Whoever asks is about to connect.
  TRY(start_daemon(context));
  if (context.link && !TRY(context.link->whereabouts()).forwarded)
    return fail(Code::refused,
                "{0} forwards no socket; 'detach --host {0} relay' speaks the protocol",
                context.link->host());
  const auto path = context.link ? context.link->ssh().forwarded_socket() : context.client.socket();
  return print_line(path.native());
}

} // namespace detach::cli::verbs
