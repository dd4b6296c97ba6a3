// The holder's answers to requests and commands.
#include "core/platform/socket.hpp"
#include "core/protocol/attach/input_scanner.hpp"
#include "core/protocol/envelope.hpp"
#include "core/protocol/request_size.hpp"
#include "transports/pty/holder.hpp"

#include <csignal>

namespace detach::holder {
namespace {

/// How long the first output waits for a terminal that does not say what its colours are.
constexpr Duration probe_time = 200ms;

} // namespace

void Holder::accept_requests() {
  connections_.remove_if([&](Channel& connection) {
    return poll_.readable(connection.fd()) && take_request(connection);
  });
  while (poll_.readable(files_.listener())) {
    Channel connection{os::accept_own_user(files_.listener()).value_or(os::Fd{})};
    if (!connection)
      break;
    if (!take_request(connection))
      connections_.push_back(std::move(connection));
  }
}

/// False while the request is incomplete.
bool Holder::take_request(Channel& connection) {
  if (!connection.receive())
    return true;
  const auto line = connection.next_line();
  if (!line || !*line)
    return !line;
  auto passenger = connection.take_passenger();
  json::Parser parser;
  auto served = protocol::RequestSize{}.check(**line);
  const auto request = served ? parser.parse(**line).value_or(json::View{}) : json::View{};
  auto client = passenger ? Channel{std::move(passenger)} : std::move(connection);
  // Its client may have given up while this process was frozen.
  if (os::wait_for(client.fd(), 0, after(0ms)))
    return true;
  if (served)
    served = serve_request(client, request);
  if (!served)
    readers_.answer(std::move(client), protocol::error_line(served.error()));
  return true;
}

/// Takes `client` over unless it fails.
Result<> Holder::serve_request(Channel& client, json::View request) {
  using namespace protocol;
  if (const auto meant = request[meant_run_key].string(); meant && meant != run_.run_token)
    return fail(Code::ended, "that run of {} has ended, and nothing was typed",
                launch_.session_name);
  const auto op = request["op"].text();
  if (op == Attach::op)
    return attach(client, TRY(json::decode<Attach>(request)));
  if (op == Restart::op)
    return restart(client, TRY(json::decode<Restart>(request)));
  if (TypingRequest::is_one(op))
    return typing_.add(client, TRY(TypingRequest::decode(request)));

  if (op == Read::op) {
    const auto reply = ok_line(read(TRY(json::decode<Read>(request))));
    readers_.answer(std::move(client), reply);
  } else if (op == Wait::op) {
    const auto wait = TRY(json::decode<Wait>(request));
    readers_.wait(std::move(client), wait);
  } else if (op == Logs::op) {
    const auto logs = TRY(json::decode<Logs>(request));
    readers_.logs(std::move(client), logs, log_);
  } else if (op == Watch::op) {
    readers_.watch(std::move(client));
  } else if (op == Kick::op) {
    viewers_.dismiss_all({"kicked"});
    publish();
    readers_.answer(std::move(client), ok_line());
  } else if (op == Ping::op) {
    readers_.answer(std::move(client), ok_line(Pong{run_.run_token}));
  } else if (op == Recall::op) {
    readers_.answer(std::move(client), ok_line(launch_));
  } else if (op == StartDaemon::op) {
    TRY(SupervisorLink::start_supervisor(TRY(json::decode<StartDaemon>(request))));
    readers_.answer(std::move(client), ok_line());
  } else if (op == Supervise::op) {
    link_.adopt(std::move(client));
    publish();
  } else {
    return fail(Code::incompatible, "the holder of {} does not know '{}'", launch_.session_name,
                op);
  }
  return {};
}

void Holder::obey(std::string_view command) {
  json::Parser parser;
  const auto body = parser.parse(command).value_or(json::View{});
  const auto op = body["op"].text();
  if (op == Terminate::op) {
    terminate(json::decode<Terminate>(body).value_or(Terminate{}));
  } else if (op == Goodbye::op) {
    link_.expect_departure();
  } else if (op == Remember::op) {
    observed_.memo = json::decode<Remember>(body).value_or(Remember{}).memo;
  } else if (op == Viewed::op) {
    note_viewers(json::decode<Viewed>(body).value_or(Viewed{}));
  } else if (op == Look::op) {
    observed_.look = json::decode<Look>(body).value_or(Look{}).number;
    publish();
  } else if (op == protocol::Send::op) {
    const auto request = json::decode<protocol::Send>(body).value_or(protocol::Send{});
    if (const auto strokes = plan_keystrokes(request, recipient()))
      best_effort(type(*strokes));
  }
}

void Holder::note_viewers(const Viewed& news) {
  if (news.ssh_auth_sock)
    files_.use_ssh_agent(*news.ssh_auth_sock);
  // tmux does not say who has left, so they count until all have.
  if (news.clients == 0)
    observed_.viewed_from.clear();
  if (news.inside)
    observed_.viewed_from.push_back(*news.inside);
  if (news.clients > tmux_clients_)
    observed_.attached_at = now();
  tmux_clients_ = news.clients.value_or(tmux_clients_);
  publish();
}

void Holder::terminate(const Terminate& command) {
  // Only here is it certain that no key is on its way to the agent.
  const bool is_in_use = command.park_since && (observed_.input_at > *command.park_since ||
                                                clients() > 0 || !typing_.empty());
  if (!is_in_use) {
    if (command.park_since)
      keeper_listener_ =
          os::listen_at(launch_.paths.keeper_socket(launch_.session_name)).value_or(os::Fd{});
    ending_.parked = command.park_since.has_value();
    ending_.stopped = !ending_.parked;
    observed_.terminating = true;
    hold_output_until_.reset();
    program_.end(SIGTERM, command.grace);
  }
  publish();
}

Result<> Holder::attach(Channel& client, const protocol::Attach& request) {
  TRY(protocol::check_size(request.size));
  if (request.alone)
    viewers_.dismiss_all({"kicked"});
  if (!request.read_only)
    resize({request.size, request.pixels});
  if (!request.read_only && request.ssh_auth_sock)
    files_.use_ssh_agent(*request.ssh_auth_sock);
  if (hold_output_until_)
    hold_output_until_ = after(probe_time);
  client.queue_line(protocol::ok_line(protocol::Attached{launch_.session_name}));
  viewers_.add(std::move(client), request);
  observed_.attached_at = now();
  publish();
  return {};
}

protocol::Text Holder::read(const protocol::Read& request) const {
  if (request.recent)
    return protocol::text_of(terminal_.recent_lines(*request.recent), request.ansi);
  auto rows = terminal_.screen_rows(request.ansi);
  while (!rows.empty() && rows.back().empty())
    rows.pop_back();
  const auto cursor = terminal_.cursor();
  return {rows.empty() ? "" : join(rows, "\n") + '\n',
          protocol::Cursor{cursor.row + 1, cursor.column + 1, cursor.visible, cursor.wrap_pending}};
}

Traffic Holder::traffic() const {
  return {input_.backlog(), os::unread_input(program_.terminal_slave()), output_bytes_};
}

Recipient Holder::recipient() const {
  // An agent that was typed into a shell shows itself by reporting its state.
  const bool reports = !status().empty() && !status().contains("state=clear");
  return {terminal_.input_modes(), launch_.is_agent || reports, terminal_.on_alternate_screen(),
          program_.edits_lines(), os::is_raw(program_.terminal())};
}

/// An agent that is killed or suspended in a shell leaves its last report standing.
std::string_view Holder::status() const {
  return status_group_ == program_.foreground_group() ? observed_.status : std::string_view{};
}

void Holder::note_prompt() {
  observed_.prompted_at = now();
  if (net_)
    net_->note_prompt(*observed_.prompted_at);
}

Result<InputQueue::Ticket> Holder::type(const Keystrokes& strokes) {
  TRY(check_backlog(input_.backlog(), strokes.bytes.size()));
  if (has_suspend_key(strokes.bytes))
    program_.continue_after_suspend();
  observed_.input_at = now();
  shutdown_until_.reset();
  mark_changed();
  input_.push(strokes.bytes);
  const auto ticket = input_.push(strokes.then, pause_before_enter);
  input_.write_to(program_.terminal());
  return ticket;
}

} // namespace detach::holder
