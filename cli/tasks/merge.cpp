#include "core/git/merge.hpp"

#include "cli/tasks/merge_words.hpp"
#include "cli/tasks/task_session.hpp"
#include "cli/tasks/verbs.hpp"
#include "cli/verbs/starting.hpp"
#include "core/base/encoding.hpp"
#include "core/platform/pause_point.hpp"
#include "core/protocol/queue_requests.hpp"
#include "core/protocol/setup_request.hpp"
#include "core/protocol/work_request.hpp"

namespace detach::cli::tasks {
namespace {

/// No agent in the worktree may be in the middle of its work, or have more to come.
Result<> check_at_rest(Context& context, const TaskSession& task) {
  for (const auto& record : TRY(sessions_in(context, task))) {
    const auto name = shell_quote(record.label());
    if (record.queued > 0)
      return fail(Code::refused, "it has prompts queued; see 'detach queue {}'", name);
    if (record.attention == Attention::cut_off || record.attention == Attention::limited)
      return fail(Code::refused,
                  "its last turn is unfinished; 'detach continue {0}' goes on with it, and after "
                  "'detach stop {0}' it is merged as it is",
                  name);
    if (!record.is_live())
      continue;
    if (record.state == State::blocked)
      return fail(Code::refused, "it waits for an answer; 'detach answer {}' shows the question",
                  name);
    if (record.state == State::working || record.effective_status == Status::starting ||
        record.effective_status == Status::recovering)
      return fail(Code::refused,
                  "it is still working; 'detach wait {} --state idle --timeout none' waits for it",
                  name);
  }
  return {};
}

/// It is the user's checkout that says which, so the agent cannot choose it.
Result<std::optional<std::string>> setup_for_check(Context& context, const TaskSession& task,
                                                   Words& notes) {
  const protocol::Approve enquiry{.cwd = task.checkout.source_checkout(),
                                  .caller = TRY(describe_caller(context, false))};
  const auto reply = context.client.call(enquiry, {.repeatable = true});
  if (!reply && reply.error().code == Code::not_found)
    return std::nullopt;
  auto setup = TRY(json::decode<protocol::SetupReport>(TRY(reply)));
  if (setup.approved)
    return std::move(setup.command);
  notes.emplace_back("the setup command is not approved, and did not run ahead of the check");
  return std::nullopt;
}

MergeOptions merge_options(Context& context, const TaskSession& task, Words& notes) {
  const auto& arguments = context.arguments;
  return {.into = arguments.value("into"),
          .message = arguments.value("message"),
          .squashes = arguments.has("squash"),
          .prepares_fix = arguments.has("fix"),
          .check = arguments.value("check"),
          .find_setup = [&context, &task, &notes] { return setup_for_check(context, task, notes); },
          .may_go_on = [&context, &task] { return check_at_rest(context, task); }};
}

Result<> measure_again(Context& context, const TaskSession& task) {
  TRY(context.client.call(task.selector(), protocol::Work{.measure = true},
                          {.patience = {}, .repeatable = true}));
  return {};
}

Result<> hand_over(Context& context, const TaskSession& task, TaskReport& report) {
  const protocol::Enqueue prompt{.text = fix_prompt(report),
                                 .ticket = random_token(),
                                 .caller = TRY(describe_caller(context, false))};
  const auto queue = TRY(json::decode<protocol::QueueReport>(
      TRY(context.client.call(task.selector(), prompt, {.repeatable = true}))));
  report.handed_over = true;
  const auto name = shell_quote(task.record.label());
  if (!task.record.is_live())
    report.notes.push_back(
        fmt::format("that is queued for its agent; 'detach resume {}' has it go on", name));
  else if (queue.paused)
    report.notes.push_back(
        fmt::format("that is queued for its agent; 'detach queue {} --resume' has it go on", name));
  else
    report.notes.emplace_back("its agent has been asked to fix that; merge it again afterwards");
  return {};
}

void report_obstacle(Context& context, const TaskSession& task, Obstacle obstacle,
                     TaskReport& report) {
  report.outcome = obstacle.kind;
  report.files = std::move(obstacle.files);
  report.output = last_output(obstacle.output);
  report.message = obstacle_line(report);
  if (!is_fixable(report.outcome) || !task.checkout.has_folder)
    return;
  if (!context.arguments.has("fix"))
    report.notes.emplace_back("--fix hands that to its agent");
  else if (const auto handed = hand_over(context, task, report); !handed)
    report.notes.push_back("cannot hand that to its agent: " + handed.error().message);
}

Result<> merge_one(Context& context, TaskReport& report) {
  const auto [task, lock] = TRY(lock_task(context, report.name));
  TRY(check_at_rest(context, task));
  if (context.arguments.has("fix") && task.record.provider.is_shell())
    return fail(Code::refused, "it is a shell session, so --fix has no agent to ask");
  auto merged = TRY(merge_task(task.checkout, merge_options(context, task, report.notes)));
  report.into = merged.into;
  if (merged.obstacle) {
    report_obstacle(context, task, std::move(*merged.obstacle), report);
    return {};
  }
  report.commit = merged.commit;
  report.outcome = merged.commit ? TaskOutcome::merged : TaskOutcome::nothing_to_merge;
  report.message =
      merged.commit
          ? fmt::format("Merged {} into {} ({:.7})", report.name, merged.into, *merged.commit)
          : fmt::format("{} has nothing that {} lacks", report.name, merged.into);
  os::pause_point("merge-landed");

  if (context.arguments.has("keep")) {
    best_effort(measure_again(context, task));
    return {};
  }
  auto stopped = check_at_rest(context, task);
  if (stopped)
    stopped = stop_task(context, task);
  if (stopped)
    retire_task(context, task, merged.work, report);
  else
    report.notes.push_back("the session and its worktree stay: " + stopped.error().message);
  return {};
}

} // namespace

Result<> merge(Context& context) {
  for (const auto* option : {"message", "check"})
    if (const auto value = context.arguments.value(option); value && trim(*value).empty())
      return fail(Code::invalid, "--{} is empty", option);
  return for_each_task(context, "merged", std::bind_front(merge_one, std::ref(context)));
}

} // namespace detach::cli::tasks
