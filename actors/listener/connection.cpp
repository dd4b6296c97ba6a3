// One client: reads its request, asks the actor that routes.hpp names, and writes the response.
#include "actors/listener/first_providers.hpp"
#include "actors/listener/routes.hpp"
#include "core/base/version.hpp"
#include "core/platform/abilities.hpp"
#include "core/platform/socket.hpp"
#include "core/protocol/request_size.hpp"
#include "history/serve.hpp"

#include <poll.h>
#include <unistd.h>

namespace detach {
namespace {

/// A subscriber that lets this much pile up is dropped.
constexpr std::size_t backlog_bytes = 64 * limits::mib;
/// A request waits this long in all for an actor that is being restarted.
constexpr Duration restart_pause = 20ms;
constexpr int most_restart_pauses = 100;

class Connection : public Actor<msg::Connection> {
public:
  static constexpr std::string_view kind = "connection";

  Connection(Origin origin, os::Fd socket) : Actor(origin), channel_(std::move(socket)) {
    scope_.soon([this] { read(); });
  }

  void handle(const msg::Items& items) {
    if (!is_answered_)
      queue(items.lines);
    write();
  }

private:
  void read() {
    const auto complete = take_request();
    if (!complete)
      finish(protocol::error_line(complete.error()));
    else if (*complete)
      write();
    else
      ready_ = scope_.when_ready(channel_.fd(), POLLIN, [this] { read(); });
  }

  /// False while more must arrive.
  Result<bool> take_request() {
    TRY(channel_.receive());
    if (!greeted_) {
      const auto greeting = TRY(channel_.next_line(limits::handshake_bytes));
      if (!greeting)
        return false;
      takes_any_provider_ = TRY(protocol::parse_hello(*greeting)).any_provider;
      greeted_ = true;
      channel_.queue_line(
          json::dump(protocol::Hello{.version = std::string{version}, .pid = getpid()}));
      TRY(channel_.flush());
    }
    TRY(size_.check(channel_.unread()));
    const auto line = TRY(channel_.next_line());
    if (!line)
      return false;
    line_ = *line;
    json::Parser parser;
    const auto body = TRY(within("bad request", parser.parse(line_)));
    // Such a request may have come through ssh, which passes a close on as the end of input only.
    leaving_ = body["ticket"].is_null() ? short{0} : os::peer_stopped_sending;
    TRY(dispatch(body));
    return true;
  }

  Result<> dispatch(json::View body) {
    const auto op = body["op"].string();
    if (!op)
      return fail(Code::invalid, R"(bad request: expected an object with an "op")");
    std::optional<Result<>> outcome;
    std::apply([&, this](auto... routes) { ((outcome = this->follow(routes, *op, body)) || ...); },
               Routes{});
    if (outcome)
      return within("bad request", *outcome);
    if (body["name"].is_null() && body["cwd"].is_null())
      return fail(Code::invalid, "'{}' is not a request of this release, or lacks a name", *op);
    return fail(Code::incompatible, "'{}' is not a request of this release", *op);
  }

  /// Nothing if the route is another request's.
  template <class Request, class Message, class Receiver>
  std::optional<Result<>> follow(Route<Request, Message, Receiver>, std::string_view op,
                                 json::View body) {
    if (op != Request::op)
      return std::nullopt;
    auto decoded = json::decode<Request>(body);
    auto selector = json::decode<protocol::Selector>(body);
    if (!decoded || !selector)
      return Failure{decoded ? selector.error() : decoded.error()};
    msg::Resolve which{*selector, {}, std::same_as<Request, protocol::Inspect>};
    if constexpr (std::same_as<Request, protocol::Attach>)
      which.inside = decoded->inside;
    Message message{std::move(*decoded), std::move(*selector), self()};
    if constexpr (std::same_as<Receiver, SessionActor>)
      ask_session(std::move(message), std::move(which));
    else
      when_up<Receiver>([this, message = std::move(message)](const Receiver& receiver) mutable {
        ask(receiver, std::move(message));
      });
    return Result<>{};
  }

  template <class Request>
  std::optional<Result<>> follow(HistoryRoute<Request>, std::string_view op, json::View body) {
    if (op != Request::op)
      return std::nullopt;
    if (const auto decoded = json::decode<Request>(body); !decoded)
      return Failure{decoded.error()};
    hand_to_history();
    return Result<>{};
  }

  void hand_to_history() {
    // The worker has a descriptor of its own, since this actor may end before it does.
    const auto client = std::make_shared<os::Fd>(os::duplicate(channel_.fd()));
    scope_.offload(
        {Lane::launching},
        [paths = paths_, line = line_, client] {
          const auto socket = std::move(*client);
          return history::hand_over(paths, line, socket.get());
        },
        [this](const Result<>& handed) {
          handed ? quit() : finish(protocol::error_line(handed.error()));
        });
  }

  template <class Receiver>
  void when_up(const std::function<void(const Receiver&)>& then, int pauses = 0) {
    if (const auto receiver = find<Receiver>(); receiver || pauses == most_restart_pauses)
      then(receiver);
    else
      scope_.later(restart_pause, [=, this] { when_up(then, pauses + 1); });
  }

  template <class Message>
  void ask_session(Message message, const msg::Resolve& which) {
    // Shared, since a prompt of megabytes would be copied with each callback.
    const auto held = std::make_shared<Message>(std::move(message));
    when_up<RegistryActor>([=, this](const RegistryActor& registry) {
      request(registry, which, no_timeout, [=, this](const Result<SessionActor>& session) {
        session ? ask(*session, std::move(*held)) : finish(protocol::error_line(session.error()));
      });
    });
  }

  template <class Receiver, class Message>
  void ask(const Receiver& receiver, Message message) {
    using Response = Message::Response;
    request(receiver, std::move(message), no_timeout, [this](Result<Response> response) {
      if (!response)
        finish(protocol::error_line(response.error()));
      else if constexpr (std::is_void_v<Response>)
        finish(protocol::ok_line());
      else
        respond(*response);
    });
  }

  void respond(const auto& body) { finish(protocol::ok_line(body)); }

  void respond(const msg::TerminalResponse& response) {
    std::visit([this](const auto& one) { respond(one); }, response);
  }

  void respond(const msg::Lines& lines) {
    channel_.make_room(lines.items.size() + lines.outcome.size() + 2);
    if (!lines.items.empty())
      queue(lines.items);
    finish(lines.outcome);
  }

  void respond(const msg::HandOver& hand_over) {
    ready_.reset();
    auto client = os::duplicate(channel_.fd());
    if (!client) {
      finish(protocol::error_line(fail_errno("detachd cannot pass the request on")));
      return;
    }
    if (!os::abilities().keeps_sockets_in_transit)
      in_transit_ = os::duplicate(client.get());
    hand_over.holder->queue_passenger(std::move(client));
    channel_ = std::move(*hand_over.holder);
    takes_any_provider_ = true;
    finish(hand_over.request ? *hand_over.request : line_);
  }

  void queue(std::string_view lines) {
    if (takes_any_provider_)
      channel_.queue_line(lines);
    else
      channel_.queue_line(with_first_providers(lines));
  }

  void finish(std::string_view last_line) {
    queue(last_line);
    is_answered_ = true;
    write();
  }

  void write() {
    const bool is_open = channel_.flush() && !os::wait_for(channel_.fd(), leaving_, after(0ms));
    const bool is_done = is_answered_ && channel_.unsent() == 0 && !in_transit_;
    if (!is_open || channel_.unsent() > backlog_bytes || is_done)
      quit();
    else // With no events to wait for, this waits for the client to hang up.
      ready_ = scope_.when_ready(channel_.fd(), channel_.unsent() > 0 ? short{POLLOUT} : leaving_,
                                 [this] { write(); });
  }

  Channel channel_;
  /// The client's connection, kept until the holder shows by hanging up that it has its own copy.
  os::Fd in_transit_;
  protocol::RequestSize size_;
  /// As the client sent it, so that a holder also gets the members of later releases.
  std::string line_;
  bool greeted_ = false;
  bool takes_any_provider_ = false;
  bool is_answered_ = false;
  /// What shows that the client has gone, besides a hang-up.
  short leaving_ = 0;
  Subscription ready_;
};

} // namespace

ConnectionActor spawn_connection(Runtime runtime, os::Fd socket) {
  return spawn_actor<Connection>(runtime, std::move(socket));
}

} // namespace detach
