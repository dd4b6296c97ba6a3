// What a session does for `diff`, `merge` and `discard`.
#include "actors/session/session.hpp"
#include "core/git/project.hpp"

namespace detach {
namespace {

/// Gives the branch of the new folder.
Result<std::optional<std::string>> check_move(const Path& from, const Path& to) {
  if (os::exists(from))
    return fail(Code::refused, "its folder {} is still there", from.native());
  if (!to.is_absolute() || !os::is_folder(to))
    return fail(Code::invalid, "'{}' is not the absolute path of a folder", to.native());
  return current_branch(to);
}

} // namespace

void Session::handle(msg::Overlaps message) {
  changes_.overlaps = std::move(message.labels);
  update();
}

Result<> Session::serve(const msg::Work& call, const Reply<protocol::Workplace>& reply) {
  if (facts_.stored.damage)
    return fail(Code::refused, "{}", *facts_.stored.damage);
  const auto answer = [this, reply] {
    const auto& meta = facts_.meta();
    reply(protocol::Workplace{listing().record, meta.project_dir, meta.branch, meta.worktree});
  };
  if (const auto& folder = call.request.moved_to)
    scope_.offload(std::bind_front(check_move, facts_.meta().project_dir, *folder),
                   [=, this, to = *folder](const Result<std::optional<std::string>>& branch) {
                     if (reply.check(branch) && reply.check(move_to(to, *branch)))
                       save([=, this](const Result<>& saved) {
                         // It has moved even if that is still to be written.
                         changes_.refresh([=] {
                           if (reply.check(saved))
                             answer();
                         });
                       });
                   });
  else if (call.request.measure)
    changes_.refresh(answer);
  else
    recheck(answer);
  return {};
}

Result<> Session::move_to(const Path& folder, const std::optional<std::string>& branch) {
  if (summary_.record.is_live() || facts_.is_unknown() || is_in<lifecycle::phase::Claiming>())
    return fail(Code::refused, "{} must have ended to be given another folder", name_);
  auto& meta = facts_.stored.meta;
  meta.cwd = meta.project_dir = folder;
  meta.last_folder.reset();
  meta.worktree.reset();
  meta.branch = branch;
  return {};
}

} // namespace detach
