#include "actors/notifier/notices.hpp"

#include "core/base/json_fields.hpp"
#include "core/platform/spawn.hpp"
#include "core/session/wording.hpp"
#include "power/desktop_notice.hpp"

namespace detach {
namespace {

constexpr Duration notice_time = 10s;

std::string what_happened(const Event& event) {
  const auto& record = event.record;
  switch (event.kind) {
  case EventKind::answer_ready:
  case EventKind::error:
  case EventKind::limited:
    if (record.attention == Attention::limited)
      return "is " + attention_words(record);
    return is_at_error(record) ? "stopped at an error" : "has an answer";
  case EventKind::cut_off:
    return "was cut off in the middle of a turn";
  case EventKind::blocked:
    return fmt::format("needs you ({})", record.blocked_on.value_or("input"));
  case EventKind::recoverable:
    return "was cut off and can be recovered";
  case EventKind::too_hot:
    return "no longer keeps this machine awake: it is too hot";
  case EventKind::failed:
    return record.exit_status ? fmt::format("failed with status {}", *record.exit_status)
                              : "was cut off";
  default:
    return "has finished";
  }
}

} // namespace

NoticeText describe(const Event& event) {
  const auto& record = event.record;
  return {fmt::format("{} {}", printable(record.label()), what_happened(event)),
          printable(event.detail.value_or(
              record.last_error.value_or(record.title.value_or(record.project_dir.value_or("")))))};
}

Result<> notify_desktop(const Event& event) {
  const auto text = describe(event);
  return power::notify_desktop(text.summary, text.body);
}

Result<> run_notify_command(const std::string& command, const Event& event) {
  const auto environment = Environment::current();
  const auto home = environment.get("HOME").value_or("/");
  const os::Command shell{
      {"/bin/sh", "-c", command}, environment, os::is_folder(home) ? home : "/"};
  const auto input = event.encode().set("summary", json::encode(describe(event).summary)).dump();
  const auto completed = TRY(within("notify-command", os::run(shell, input + '\n', notice_time)));
  if (completed.status != 0)
    return fail(Code::failed, "notify-command failed with status {}: {}", completed.status,
                completed.complaint());
  return {};
}

} // namespace detach
