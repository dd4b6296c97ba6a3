#include "transports/holder_protocol.hpp"

#include "core/protocol/envelope.hpp"

namespace detach::holder {

Result<Launch> recall_launch(int holder, Duration patience) {
  TRY(os::write_all(holder, protocol::request_body(Recall{}).dump() + '\n'));
  const auto reply = TRY(os::read_all(holder, limits::message_bytes, after(patience)));
  json::Parser parser;
  return json::decode<Launch>(TRY(parser.parse(reply))["ok"]);
}

Result<> check_submitted(const Submitted& submitted, std::string_view session_name) {
  if (submitted.outcome != Submission::blocked && submitted.outcome != Submission::withheld)
    return {};
  return fail(Code::blocked,
              "{0} is blocked ({1}), so {2}; answer with 'detach answer {0}' or 'detach keys {0} "
              "KEY...':\n{3}",
              session_name, submitted.kind,
              submitted.outcome == Submission::blocked ? "nothing was typed"
                                                       : "the text was typed without its Enter",
              submitted.question);
}

} // namespace detach::holder
