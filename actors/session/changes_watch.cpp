#include "actors/session/changes_watch.hpp"

#include "core/git/project.hpp"
#include "core/git/work_diff.hpp"
#include "providers/saved_environment.hpp"

namespace detach {
namespace {

/// Nothing for a repository's main checkout.
Result<std::optional<MeasuredWork>> measure_worktree(const Meta& meta) {
  if (!os::is_folder(meta.project_dir))
    return fail(Code::not_found, "its folder is gone");
  if (!meta.worktree && main_checkout(meta.project_dir) == meta.project_dir)
    return std::nullopt;
  const auto task = TRY(open_task(meta.project_dir, meta.branch, meta.worktree,
                                  restore_environment(meta, Environment::current())));
  return TRY(TRY(WorkDiff::of(task)).measure());
}

} // namespace

bool ChangesWatch::may_have_worktree() const {
  // Release 0.1.0 stored only the branch.
  const auto& meta = facts_.meta();
  return !facts_.stored.damage && (meta.worktree || (meta.branch && meta.provider.is_agent() &&
                                                     main_checkout_ != meta.project_dir));
}

void ChangesWatch::follow() {
  if (facts_.launching || !may_have_worktree())
    return;
  // One turn may follow another with no rest between them.
  const auto& memo = facts_.memo;
  const auto rested_at =
      memo.state == State::working && measured_for_ ? measured_for_->first : memo.state_since;
  const std::pair moment{rested_at, memo.answered_at};
  if (std::exchange(measured_for_, moment) != moment)
    refresh();
}

void ChangesWatch::refresh(Task then) {
  if (then)
    waiting_.push_back(std::move(then));
  is_wanted_again_ = is_measuring_;
  if (std::exchange(is_measuring_, true))
    return;
  // One at a time in a repository, since all sessions measure when the supervisor starts.
  const auto& meta = facts_.meta();
  scope_.offload({Lane::git, meta.worktree ? "changes " + meta.worktree->repository.native() : ""},
                 std::bind_front(measure_worktree, meta),
                 [this, folder = meta.project_dir, waiting = std::exchange(waiting_, {})](
                     Result<std::optional<MeasuredWork>> measured) {
                   is_measuring_ = false;
                   if (measured && !*measured)
                     main_checkout_ = folder;
                   take(std::move(measured).value_or(std::nullopt));
                   for (const auto& task : waiting)
                     task();
                   if (is_wanted_again_ && !is_measuring_)
                     refresh();
                 });
}

void ChangesWatch::take(std::optional<MeasuredWork> measured) {
  if (measured ? work_ && *work_ == *measured : !work_)
    return;
  work_ = measured ? std::make_shared<const MeasuredWork>(std::move(*measured)) : nullptr;
  changed_();
}

void ChangesWatch::describe(Summary& summary) const {
  if (!work_)
    return;
  summary.work = work_;
  auto& record = summary.record;
  record.changes = work_->changes;
  record.overlaps = overlaps;
  if (!record.base)
    record.base = printable(work_->base);
}

} // namespace detach
