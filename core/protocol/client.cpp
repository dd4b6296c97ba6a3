#include "core/protocol/client.hpp"

#include "core/platform/process.hpp"
#include "core/platform/socket.hpp"
#include "core/protocol/daemon_socket.hpp"

namespace detach {
namespace {

constexpr int attempts = 5;
constexpr int banner_lines = 1000;
/// Little at a time, since a short-lived process pays for each page that it touches.
constexpr std::size_t read_bytes = 16 * limits::kib;
constexpr Duration greeting_patience = 10s;

} // namespace

Result<os::Fd> Client::connect() const {
  if (route_)
    return route_->connect(false);
  return socket_ ? os::connect_to(*socket_) : connect_or_start_daemon(paths_);
}

Result<protocol::Hello> Client::greet() {
  return route_ ? reach(std::nullopt) : open(TRY(os::connect_to(socket())), std::nullopt);
}

Result<bool> Client::is_forwarded() const {
  if (!socket_)
    return false;
  auto witness = another();
  const auto pid = TRY(witness.greet()).pid;
  // A listener's pid is that of whoever bound it, which may be the supervisor's starter.
  const auto listener = os::find_process(os::peer_pid(witness.channel_.fd()));
  return listener && listener->id.pid != pid && !listener->name.starts_with("detach");
}

Failure Client::no_answer() const {
  if (route_)
    return fail(Code::disconnected,
                "the link to {0} closed without an answer; see 'detach --host {0} list'",
                route_->host);
  return fail(Code::disconnected,
              "the connection to {} closed without an answer; see "
              "'detach list' and 'detach daemon logs'",
              socket().native());
}

Result<protocol::Hello> Client::reach(std::optional<std::string_view> along) {
  for (int attempt = 1; attempt <= attempts; ++attempt) {
    auto hello = open(TRY(route_ ? route_->connect(attempt > 1) : connect()), along);
    if (!hello && hello.error().code == Code::timed_out && route_)
      return fail(Code::disconnected, "{} is unreachable (no answer in {})", route_->host,
                  format_duration(greeting_patience));
    if (hello || hello.error().code != Code::disconnected)
      return hello;
  }
  return no_answer();
}

Result<json::View> Client::exchange(const std::string& request, const CallOptions& options) {
  // The server greets before it reads on, so a request that got no greeting has had no effect:
  // unless a network lost the greeting.
  const bool goes_ahead = options.repeatable || !may_be_far();
  for (int attempt = 1; attempt <= attempts; ++attempt) {
    if (std::exchange(sent_ahead_, {}) != request) {
      TRY(reach(goes_ahead ? std::optional<std::string_view>{request} : std::nullopt));
      if (!goes_ahead)
        channel_.queue_line(request);
    }
    bool may_repeat = options.repeatable;
    auto outcome = await_outcome(options, may_repeat);
    if (outcome || outcome.error().code != Code::disconnected)
      return outcome;
    if (!may_repeat)
      break;
  }
  return no_answer();
}

Result<json::View> Client::await_outcome(const CallOptions& options, bool& may_repeat) {
  while (true) {
    const auto message = TRY(parser_.parse(TRY(read_line(options.patience))));
    if (const auto body = TRY(protocol::outcome_in(message)))
      return *body;
    if (const auto item = message["item"]; !item.is_null() && options.on_item) {
      may_repeat = false;
      TRY(options.on_item(item));
    }
  }
}

Result<protocol::Hello> Client::open(os::Fd connection, std::optional<std::string_view> request) {
  channel_ = Channel{std::move(connection)};
  channel_.queue_line(json::dump(protocol::Hello{}));
  if (request)
    channel_.queue_line(*request);
  auto greeting = TRY(read_line(greeting_patience));
  // A relay is started by the user's shell, whose start-up files may print something first.
  for (int skipped = 0; route_ && !greeting.starts_with('{') && skipped < banner_lines; ++skipped)
    greeting = TRY(read_line(greeting_patience));
  auto hello = protocol::parse_hello(greeting);
  greetings_ += hello ? 1 : 0;
  return within(route_ ? "incompatible version on " + route_->host : socket().native(), hello);
}

Result<std::string_view> Client::read_line(std::optional<Duration> patience) {
  while (true) {
    if (const auto line = TRY(channel_.next_line()))
      return *line;
    // A peer that refuses a long request stops reading it, and its reason is still to be read.
    best_effort(channel_.flush());
    if (!os::wait_for(channel_.fd(), channel_.events(), after(patience)))
      return fail(Code::timed_out, "no answer in {}; the supervisor or the holder may be stopped",
                  format_duration(patience.value_or(0s)));
    TRY(channel_.receive(read_bytes));
  }
}

} // namespace detach
