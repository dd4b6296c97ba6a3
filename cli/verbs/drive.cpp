// The headless verbs. None of them attaches, so nobody who is attached sees them come and go.
#include "cli/remote/streams.hpp"
#include "cli/verbs/starting.hpp"
#include "cli/verbs/verbs.hpp"
#include "core/base/encoding.hpp"
#include "core/protocol/agent_requests.hpp"
#include "core/protocol/terminal_requests.hpp"

#include <poll.h>
#include <unistd.h>

namespace detach::cli::verbs {
namespace {

constexpr Duration default_wait = 10s;
constexpr Duration holder_check_time = 1s;
/// So that a prompt which makes supervisors crash is not sent for ever.
constexpr int most_lost_supervisors = 100;
constexpr unsigned default_recent_lines = 100;

/// The other side keeps the time; this is for one that has stopped.
CallOptions patient(std::optional<Duration> timeout, bool repeatable) {
  return {.patience = timeout ? std::optional{*timeout + 3s} : std::nullopt,
          .repeatable = repeatable};
}

/// Sends a request that has a `timeout`, and again with the rest of that if the link drops.
template <class Request>
Result<json::View> await(Context& context, const protocol::Selector& session, Request request) {
  return remote::persist(context, request.timeout, [&](std::optional<Duration> left) {
    request.timeout = left;
    return context.client.call(session, request, patient(left, !context.link));
  });
}

Result<json::View> ask_once(Context& context, const protocol::Selector& session,
                            protocol::Ask request) {
  request.ticket = random_token();
  const auto began = Clock::now();
  const auto timeout = request.timeout;
  const int greetings = context.client.greetings();
  const auto attempt = [&](std::optional<Duration>) {
    request.waited = std::chrono::ceil<Duration>(Clock::now() - began);
    request.timeout =
        timeout.transform([&](Duration all) { return std::max(all - *request.waited, 0ms); });
    request.again = context.client.greetings() > greetings;
    return context.client.call(session, request, patient(request.timeout, false));
  };
  // A supervisor that crashes or is restarted is replaced, and the next knows the ticket.
  auto reply = remote::persist(context, timeout, attempt);
  for (int lost = 0; !reply && reply.error().code == Code::disconnected && !context.link &&
                     context.client.greetings() > greetings && lost < most_lost_supervisors;
       ++lost)
    reply = attempt({});
  return reply;
}

/// Waits however slowly the program reads, but not for a holder that is frozen. A holder shows that
/// it is not by items of progress. One of release 0.1.0 sends none, and is asked for its screen.
Result<> deliver(Context& context, const protocol::Selector& session,
                 const protocol::Send& request) {
  const auto reply = context.client.call(session, request);
  if (reply)
    return {};
  if (reply.error().code != Code::timed_out)
    return Failure{reply.error()};
  auto connection = context.client.take_channel();
  while (context.client.call(session, protocol::Read{}, {.patience = holder_check_time}) ||
         os::wait_for(connection.fd(), POLLIN, after(0ms))) {
    os::wait_for(connection.fd(), POLLIN, after(protocol::progress_interval));
    if (!connection.receive())
      break;
    json::Parser parser;
    while (const auto line = TRY(connection.next_line()))
      if (TRY(protocol::outcome_in(TRY(parser.parse(*line)))))
        return {};
  }
  return Failure{reply.error()};
}

Result<> type(Context& context, bool enter) {
  if (context.arguments.tail.empty() && !enter)
    return fail(Code::invalid, "there is no text to send; usage: detach send NAME TEXT...");
  protocol::Send request{TRY(Context::text(context.arguments.tail)), enter, true};
  // `echo ls | detach run s -` means one Enter.
  if (enter && context.arguments.tail == Words{"-"} && request.text.ends_with('\n'))
    request.text.resize(request.text.size() - (request.text.ends_with("\r\n") ? 2 : 1));
  return deliver(context, TRY(context.session()), request);
}

Result<> show_answer(const protocol::Answer& answer, bool quietly) {
  using protocol::Outcome;
  if (const auto& text = answer.reply ? answer.reply : answer.question; text && !quietly)
    TRY(print_line(printable_lines(*text)));
  switch (answer.outcome) {
  case Outcome::answered:
    return {};
  case Outcome::blocked:
    return fail(Code::blocked,
                "{0} is blocked ({1}){2}; answer with 'detach answer {0} yes|no|CHOICE'",
                answer.session_name, answer.blocked_on.value_or("input"),
                answer.submitted ? "" : ", so the prompt was not submitted");
  case Outcome::interrupted:
    return fail(Code::failed, "the turn was interrupted before it gave a reply");
  default:
    return fail(Code::failed, "the turn failed: {}", answer.error.value_or("no reason was given"));
  }
}

/// What `ask --json` prints at a timeout, which the protocol has as an error.
std::string describe_timeout(Context& context, const Error& error) {
  const bool was_submitted = error == protocol::ask_timed_out(true);
  const bool is_known = was_submitted || error == protocol::ask_timed_out(false);
  protocol::Answer answer{.session_name = printable(context.arguments.operands[0]),
                          .error = error.message};
  // Any other timeout is of a supervisor, a holder or a link that does not answer.
  if (const auto listing = is_known ? context.inspect() : Failure{error}) {
    answer.session_name = listing->record.session_name;
    answer.agent_session_id = listing->record.agent_session_id;
  }
  return json::encode(answer)
      .set("outcome", json::Value{name_of(error.code)})
      .set("submitted", is_known ? json::Value{was_submitted} : json::Value{})
      .dump();
}

} // namespace

Result<> send(Context& context) {
  return type(context, false);
}

Result<> run(Context& context) {
  return type(context, true);
}

Result<> keys(Context& context) {
  if (context.arguments.tail.empty())
    return fail(Code::invalid, "there is no key to press; usage: detach keys NAME KEY...");
  TRY(context.client.call(TRY(context.session()), protocol::Keys{context.arguments.tail, true}));
  return {};
}

Result<> read(Context& context) {
  const auto& arguments = context.arguments;
  protocol::Read request{arguments.has("ansi")};
  if (const auto count = arguments.operand(1); arguments.has("recent")) {
    request.recent = count ? parse_number<unsigned>(*count) : default_recent_lines;
    if (!request.recent)
      return fail(Code::invalid, "--recent takes a number of lines after NAME, not '{}'", *count);
    if (arguments.has("cursor"))
      return fail(Code::invalid, "--cursor counts from the top of the screen; drop --recent");
  } else if (count) {
    return fail(Code::invalid, "'{}' is one word too many; did you mean --recent?", *count);
  }
  const auto screen = TRY(json::decode<protocol::Text>(
      TRY(context.client.call(TRY(context.session()), request, {.repeatable = true}))));
  if (arguments.has("cursor") && !screen.cursor)
    return fail(Code::ended, "the session has ended, and has no cursor; drop --cursor");
  TRY(context.print_output(screen.text));
  if (const auto& cursor = screen.cursor; arguments.has("cursor"))
    return os::write_all(STDERR_FILENO, fmt::format("cursor {} {} {:d} {:d}\n", cursor->row,
                                                    cursor->column, cursor->visible, cursor->wrap));
  return {};
}

Result<> wait(Context& context) {
  const auto& arguments = context.arguments;
  const auto states = arguments.value("state");
  if (arguments.options.size() - arguments.options.count("timeout") != 1)
    return fail(Code::invalid,
                "wait takes exactly one of --match, --regex, --state and --attention");
  if (arguments.operand(1) && !arguments.has("attention"))
    return fail(Code::invalid, "'{}' is one word too many", arguments.operands[1]);
  const auto timeout = TRY(context.timeout(default_wait));
  const auto session = TRY(context.session());
  if (states) {
    const auto words = split(*states, ',');
    const protocol::AwaitState request{{words.begin(), words.end()}, timeout};
    const auto reply = TRY(await(context, session, request));
    return print_line(printable(reply["state"].text()));
  }
  if (arguments.has("attention")) {
    const auto kinds = arguments.operand(1).value_or("question,answer,error,limited,cut_off");
    const auto words = split(kinds, ',');
    const protocol::AwaitState request{{}, timeout, {words.begin(), words.end()}};
    return print_line(printable(TRY(await(context, session, request))["attention"].text()));
  }
  const protocol::Wait request{arguments.value("match"), arguments.value("regex"), timeout};
  const auto reply = TRY(await(context, session, request));
  return context.print_output(TRY(json::decode_bytes(reply["text"])) + '\n');
}

Result<> ask(Context& context) {
  const auto timeout = TRY(context.timeout(std::nullopt));
  const protocol::Ask request{TRY(Context::text({context.arguments.operands[1]})), timeout};
  const auto session = TRY(context.session());
  const auto outcome =
      call_awake(context, session, false, [&] { return ask_once(context, session, request); });
  const bool as_json = context.arguments.has("json");
  if (as_json && !outcome && outcome.error().code == Code::timed_out)
    TRY(print_line(describe_timeout(context, outcome.error())));
  const auto reply = TRY(outcome);
  if (as_json)
    TRY(print_line(reply.dump()));
  return show_answer(TRY(json::decode<protocol::Answer>(reply)), as_json);
}

Result<> report(Context& context) {
  TRY(context.client.call(TRY(context.session()), protocol::Report{context.arguments.operands[1]},
                          {.repeatable = true}));
  return {};
}

} // namespace detach::cli::verbs
