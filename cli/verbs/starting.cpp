#include "cli/verbs/starting.hpp"

#include "cli/attachment.hpp"
#include "core/protocol/keeping_requests.hpp"

namespace detach::cli {
namespace {

constexpr Duration start_up_time = 10s;

Size size_from(const Environment& environment) {
  const auto side = [&](std::string_view variable, int otherwise) {
    const int given = parse_number<int>(environment.get(variable).value_or("")).value_or(0);
    return given >= 1 && given <= limits::screen_side ? given : otherwise;
  };
  return {side("COLUMNS", Size{}.columns), side("LINES", Size{}.rows)};
}

std::string describe(const protocol::Parting& parting, std::string_view name) {
  if (parting.reason == "stopped")
    return fmt::format("{} was stopped", name);
  if (parting.exit_status)
    return fmt::format("{} exited with status {}", name, *parting.exit_status);
  return fmt::format("detached from {}{}", name,
                     parting.reason == "kicked" ? " by another client" : "");
}

} // namespace

Result<protocol::Caller> describe_caller(const Context& context, bool attaching) {
  return protocol::Caller{
      .environment = context.environment.entries(),
      .inheritance = os::current_inheritance(),
      .size = attaching ? TRY(own_terminal_size()) : size_from(context.environment),
      .attaching = attaching,
      .transport = context.arguments.value("transport"),
  };
}

Result<json::View> call_awake(Context& context, const protocol::Selector& session, bool attaching,
                              const std::function<Result<json::View>()>& call) {
  if (auto reply = call(); reply || reply.error().code != Code::parked)
    return reply;
  const protocol::Resume wake{TRY(describe_caller(context, attaching))};
  TRY(context.client.call(session, wake, {.patience = {}, .repeatable = true}));
  return call();
}

Result<> attach_to(Context& context, const protocol::Selector& session, bool just_started) {
  const protocol::Attach request{.size = TRY(own_terminal_size()),
                                 .read_only = context.arguments.has("read-only"),
                                 .alone = context.arguments.has("force"),
                                 .ssh_auth_sock = context.environment.get("SSH_AUTH_SOCK"),
                                 .inside = context.environment.get("DETACH_SESSION")};
  const auto reply = TRY(call_awake(context, session, !request.read_only, [&] {
    return context.client.call(session, request, {.repeatable = true});
  }));
  const auto name = printable(reply["session_name"].text());
  const auto early_until = after(start_up_time);

  const auto parting = relay(context.client.take_channel(), request.read_only);
  // Whatever the program drew below its cursor would mix with the shell's next lines.
  best_effort(print("\n\x1b[J"));
  if (just_started && TRY(parting).reason == "exited" && parting->exit_status != 0 &&
      !is_due(early_until))
    return fail(Code::failed, "{} at once; its last output is above", describe(*parting, name));
  return print_line(fmt::format("[{}]", describe(TRY(parting), name)));
}

} // namespace detach::cli
