// storage and cleanup.
#include "cli/verbs/keep.hpp"
#include "cli/verbs/relaunch.hpp"
#include "core/protocol/keeping_requests.hpp"
#include "core/session/wording.hpp"
#include "core/store/usage.hpp"

#include <algorithm>

namespace detach::cli::verbs {
namespace {

std::string usage_table(const std::vector<SessionUsage>& sessions) {
  std::size_t width = 7;
  for (const auto& session : sessions)
    width = std::max(width, session.session_name.size());
  const auto row = [&](const auto&... cells) {
    const auto line =
        fmt::format("{1:<{0}}  {2:<11}  {3:>9}  {4:>9}  {5:>10}  {6:>9}  {7}", width, cells...);
    return printable(trim(line)) + '\n';
  };
  auto table = row("SESSION", "STATUS", "ALLOCATED", "LOGICAL", "CHECKPOINT", "LOG", "");
  for (const auto& session : sessions)
    table += row(session.session_name, name_of(session.effective_status),
                 human_size(session.allocated_bytes), human_size(session.logical_bytes),
                 human_size(session.categories.checkpoint_bytes),
                 human_size(session.categories.log_bytes), session.only_copy ? "only copy" : "");
  return table;
}

std::string worktree_lines(const std::vector<WorktreeUsage>& worktrees, const std::string& home) {
  std::string lines;
  for (const auto& worktree : worktrees)
    lines += printable(fmt::format("Worktree {} of {}: {}", home_relative(worktree.path, home),
                                   worktree.branch, human_size(worktree.allocated_bytes))) +
             '\n';
  return lines;
}

std::string discarded_lines(const std::vector<DiscardedRef>& refs, const std::string& home) {
  std::string lines;
  for (const auto& saved : refs)
    lines += printable(fmt::format("Discarded {}: {} in {}", saved.saved_at, saved.ref,
                                   home_relative(saved.repository, home))) +
             '\n';
  return lines;
}

} // namespace

void warn_of_only_copy(std::string_view identifier) {
  remark(fmt::format("the checkpoint of {0} may be the only copy of its conversation; "
                     "'detach export {0} FILE' keeps it",
                     identifier));
}

Result<> storage(Context& context) {
  const auto& arguments = context.arguments;
  if (arguments.operand(0) == "cleanup")
    return cleanup(context);
  if (arguments.operand(0) || arguments.options.size() > arguments.options.count("json"))
    return fail(Code::invalid,
                "usage: detach storage [--json], or detach storage cleanup [OPTIONS]");
  const auto reply = TRY(context.client.call(protocol::Storage{}, unhurried));
  if (arguments.has("json"))
    return print_line(reply.dump());
  const auto report = TRY(json::decode<StorageReport>(reply));
  for (const auto& issue : report.issues)
    remark(fmt::format("{}: {}", issue.path.native(), issue.code));
  const auto& kinds = report.categories;
  TRY(print(report.sessions.empty() ? "" : usage_table(report.sessions) + '\n'));
  TRY(print(worktree_lines(report.worktrees, context.home()) +
            discarded_lines(report.discarded, context.home())));
  return print_line(printable(
      fmt::format("{} in {}: checkpoints {}, logs {}, session data {}, other {}",
                  human_size(report.allocated_bytes), report.state_root.native(),
                  human_size(kinds.checkpoint_bytes), human_size(kinds.log_bytes),
                  human_size(kinds.session_data_bytes), human_size(kinds.other_state_bytes))));
}

Result<> cleanup(Context& context) {
  const bool as_json = context.arguments.has("json");
  const bool dry_run = context.arguments.has("dry-run");
  protocol::Cleanup request{true, context.arguments.values("session")};
  auto plan = TRY(json::decode<CleanupReport>(TRY(context.client.call(request, unhurried))));
  if (!as_json && !plan.sessions.empty())
    TRY(print(usage_table(plan.sessions)));
  if (!as_json)
    TRY(print(discarded_lines(plan.discarded, context.home())));
  request = {};
  for (const auto& saved : plan.discarded)
    request.discarded.push_back(saved.commit);
  for (const auto& session : plan.sessions) {
    request.sessions.push_back(session.session_name);
    if (session.only_copy)
      warn_of_only_copy(session.session_name);
  }

  const bool is_empty = plan.sessions.empty() && plan.discarded.empty();
  auto amount = fmt::format("{} ({})", several(plan.sessions.size(), "session"),
                            human_size(plan.allocated_bytes));
  if (!plan.discarded.empty())
    amount += " and the work of " + several(plan.discarded.size(), "discarded task");
  // It names what was shown, so that nothing that has ended since goes with it.
  if (!dry_run && !is_empty) {
    TRY(confirm(context, fmt::format("Delete {}?", amount)));
    plan = TRY(json::decode<CleanupReport>(TRY(context.client.call(request, unhurried))));
  }
  plan.dry_run = dry_run;
  if (as_json)
    return print_line(json::dump(plan));
  if (is_empty)
    return print_line("Nothing to clean up: only stopped and orphaned sessions are eligible");
  return print_line(fmt::format("{} {}", dry_run ? "Would delete" : "Deleted", amount));
}

} // namespace detach::cli::verbs
