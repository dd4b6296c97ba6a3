// resume, recover, restore, park, export and import.
#include "cli/verbs/keep.hpp"
#include "cli/verbs/starting.hpp"
#include "core/protocol/keeping_requests.hpp"

#include <algorithm>

namespace detach::cli::verbs {
namespace {

/// Checking and copying a long transcript takes as long as it takes.
const CallOptions unhurried{.patience = {}};
const CallOptions unhurried_and_repeatable{.patience = {}, .repeatable = true};

template <class Request>
Result<protocol::Relaunched> relaunch(Context& context, const protocol::Selector& session,
                                      bool attaching) {
  Request request;
  request.caller = TRY(describe_caller(context, attaching));
  return json::decode<protocol::Relaunched>(
      TRY(context.client.call(session, request, unhurried_and_repeatable)));
}

template <class Request>
Result<> bring_back(Context& context) {
  const bool attaching = !context.arguments.has("detach");
  const auto [listing, launched, notes] =
      TRY(relaunch<Request>(context, TRY(context.session()), attaching));
  const auto& record = listing.record;
  std::ranges::for_each(notes, remark);
  if (attaching)
    return attach_to(context, {record.session_name}, launched);
  return print_line(printable(
      launched
          ? fmt::format("Started {} in {}", record.session_name, record.project_dir.value_or(""))
          : fmt::format("Already running: {} ({})", record.session_name,
                        name_of(record.provider))));
}

/// One line of `restore`, and one item of `restore --json`.
struct RestoreStep {
  ProviderKind provider = ProviderKind::shell;
  std::string session_name;
  std::optional<std::string> agent_session_id;
  std::optional<std::string> project_dir;
  /// "planned", "restored", "skipped" or "failed".
  std::string outcome = "planned";
  Words notes;
  std::optional<std::string> error;

  static void fields(auto& self, auto&& field) {
    field("provider", self.provider);
    field("session_name", self.session_name);
    field("agent_session_id", self.agent_session_id);
    field("project_dir", self.project_dir);
    field("outcome", self.outcome);
    field("notes", self.notes);
    field("error", self.error);
  }
};

/// In the order in which they were first started.
Result<std::vector<RestoreStep>> plan_restore(Context& context) {
  auto sessions = TRY(context.list());
  std::ranges::stable_sort(sessions, {},
                           [](const auto& session) { return session.record.created_at; });
  std::vector<RestoreStep> steps;
  for (const auto& session : sessions)
    if (const auto& record = session.record; session.restorable)
      steps.push_back(
          {record.provider, record.session_name, record.agent_session_id, record.project_dir});
  return steps;
}

void carry_out(Context& context, RestoreStep& step) {
  const auto reply = relaunch<protocol::Restore>(context, {step.session_name}, false);
  if (reply) {
    step.outcome = reply->launched ? "restored" : "skipped";
    step.notes = reply->notes;
  } else {
    step.outcome = "failed";
    step.error = reply.error().message;
  }
}

std::string describe(const RestoreStep& step) {
  if (step.error)
    return fmt::format("Could not restore {}: {}", step.session_name, *step.error);
  if (step.outcome == "skipped")
    return fmt::format("Skipped {}, which is already back", step.session_name);
  return fmt::format("{} {} in {}{}", step.outcome == "planned" ? "Would restore" : "Restored",
                     step.session_name, step.project_dir.value_or(""),
                     step.notes.empty() ? "" : " (" + join(step.notes, "; ") + ")");
}

Result<Path> absolute(const std::string& path) {
  return path.starts_with('/') ? Path{path} : TRY(current_folder()) / path;
}

} // namespace

Result<> resume(Context& context) {
  return bring_back<protocol::Resume>(context);
}

Result<> recover(Context& context) {
  return bring_back<protocol::Recover>(context);
}

Result<> restore(Context& context) {
  const bool dry_run = context.arguments.has("dry-run");
  const bool as_json = context.arguments.has("json");
  auto steps = TRY(plan_restore(context));
  // One at a time, each until its agent is up: fifteen that start at once would all be slow.
  for (std::size_t done = 0; auto& step : steps) {
    if (!dry_run)
      carry_out(context, step);
    if (!as_json)
      TRY(print_line(printable(fmt::format("[{}/{}] {}", ++done, steps.size(), describe(step)))));
  }
  if (as_json)
    TRY(print_line(json::Value::object()
                       .set("schema", json::encode(1))
                       .set("dry_run", json::encode(dry_run))
                       .set("items", json::encode(steps))
                       .dump()));
  else if (steps.empty())
    TRY(print_line("Nothing to restore"));
  if (const auto failures = std::ranges::count(steps, "failed", &RestoreStep::outcome);
      failures > 0)
    return fail(Code::failed,
                "{} of {} could not be restored; mend the cause and run it again, or "
                "give one up with 'detach stop NAME'",
                failures, steps.size());
  return {};
}

Result<> park(Context& context) {
  const auto reply = TRY(context.client.call(TRY(context.session()), protocol::Park{}, unhurried));
  return print_line(printable(fmt::format("Parked {}", reply["record"]["session_name"].text())));
}

Result<> export_conversation(Context& context) {
  const protocol::Export request{TRY(absolute(context.arguments.operands[1]))};
  const auto reply = TRY(context.client.call(TRY(context.session()), request, unhurried));
  return print_line(printable(fmt::format(
      "Exported {} to {}", reply["record"]["session_name"].text(), request.file.native())));
}

Result<> import_conversation(Context& context) {
  protocol::Import request{.file = TRY(absolute(context.arguments.operands[0])),
                           .caller = TRY(describe_caller(context, false))};
  if (const auto project = context.arguments.value("project"))
    request.project = TRY(absolute(*project));
  const auto reply =
      TRY(json::decode<protocol::Relaunched>(TRY(context.client.call(request, unhurried))));
  std::ranges::for_each(reply.notes, remark);
  const auto& record = reply.listing.record;
  return print_line(printable(fmt::format("Imported {0} in {1}; continue with 'detach resume {0}'",
                                          record.session_name, record.project_dir.value_or(""))));
}

} // namespace detach::cli::verbs
