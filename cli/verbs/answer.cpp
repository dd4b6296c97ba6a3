// `answer`: shows the question at which a session stops, or answers it.
#include "cli/verbs/verbs.hpp"
#include "core/protocol/answer_request.hpp"
#include "core/session/wording.hpp"

namespace detach::cli::verbs {
namespace {

Result<> show_question(Context& context) {
  const auto record = TRY(context.inspect()).record;
  const auto& question = record.question;
  if (!question)
    return fail(Code::refused, "{} is {} and asks no question", printable(record.session_name),
                name_of(record.state));
  if (context.arguments.has("json"))
    return print_line(json::dump(*question));
  TRY(print_line(spell_question(*question)));
  const auto name = shell_quote(printable(context.arguments.operands.front()));
  if (question->choices.empty())
    remark(fmt::format(
        "this dialog cannot be read, unless it is yet to be drawn; use 'detach keys {} KEY...'",
        name));
  else
    remark(fmt::format("answer with 'detach answer {} --question {} yes|no|CHOICE'", name,
                       printable(question->id)));
  return {};
}

} // namespace

Result<> answer(Context& context) {
  const auto& arguments = context.arguments;
  protocol::Choose request{{arguments.operands.begin() + 1, arguments.operands.end()},
                           std::nullopt,
                           arguments.value("question")};
  if (const auto text = arguments.value("text"))
    request.text = TRY(Context::text({*text}));
  if (request.choices.empty() && !request.text && !request.question)
    return show_question(context);

  // The supervisor gives up by itself, long before this.
  const auto reply = context.client.call(TRY(context.session()), request, {.patience = 2min});
  if (!reply && reply.error().code == Code::disconnected)
    return fail(Code::disconnected, "{}; it may have been answered, so look before you try again",
                reply.error().message);
  const auto chosen = TRY(json::decode<protocol::Chosen>(TRY(reply)));
  const auto name = printable(chosen.session_name);
  if (arguments.has("json"))
    TRY(print_line(reply->dump()));
  if (!chosen.closed)
    return fail(Code::timed_out,
                "{0} got the answer, but still shows the dialog; see 'detach read {0}'", name);
  if (arguments.has("json"))
    return {};
  const auto words = request.text ? "with your text" : join(chosen.chosen, ", ");
  return print_line(
      fmt::format("Answered {}: {}", name, words.empty() ? "no, by Esc" : printable(words)));
}

} // namespace detach::cli::verbs
