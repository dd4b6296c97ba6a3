#include "actors/session/retained_answers.hpp"

#include "core/protocol/terminal_requests.hpp"
#include "core/store/retained_log.hpp"

namespace detach {

using namespace protocol;

bool is_answered_from_log(std::string_view op) {
  return op == Logs::op || op == Read::op || op == Wait::op || op == Watch::op;
}

Result<> answer_from_log(const Call& call, const Path& folder, Size size) {
  const auto log = read_retained_log(folder);
  if (call.op() == Logs::op) {
    call.write(item_line(text_of(log, TRY(call.as<Logs>()).ansi)));
    call.succeed();
  } else if (call.op() == Watch::op) {
    call.write(item_line(text_of(last_lines(log, size.rows), true)));
    call.succeed();
  } else if (call.op() == Read::op) {
    const auto request = TRY(call.as<Read>());
    call.succeed(text_of(last_lines(log, request.recent.value_or(size.rows)), request.ansi));
  } else {
    const auto plain = strip_styles(log);
    const auto line = TRY(TRY(call.as<Wait>()).matcher()).find(plain);
    if (!line)
      return fail(Code::ended, "the session ended before any line matched");
    call.succeed(Text{std::string{*line}});
  }
  return {};
}

} // namespace detach
