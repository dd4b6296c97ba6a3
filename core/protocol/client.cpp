#include "core/protocol/client.hpp"

#include "core/os/socket.hpp"
#include "core/protocol/daemon_socket.hpp"

namespace detach {
namespace {

constexpr int attempts = 5;
constexpr Duration greeting_patience = 10s;

} // namespace

Result<os::Fd> Client::connect() const {
  return socket_ ? os::connect_to(*socket_) : connect_or_start_daemon(paths_);
}

Result<protocol::Hello> Client::greet() {
  return open(TRY(os::connect_to(socket())), std::nullopt);
}

Result<json::View> Client::exchange(const std::string& request, const CallOptions& options) {
  for (int attempt = 1;; ++attempt) {
    bool may_repeat = true;
    auto outcome = exchange_once(request, options, may_repeat);
    if (outcome || outcome.error().code != Code::disconnected)
      return outcome;
    if (!may_repeat || attempt == attempts)
      return fail(Code::disconnected,
                  "the connection to {} closed without an answer; see "
                  "'detach list' and 'detach daemon logs'",
                  socket().native());
  }
}

Result<json::View> Client::exchange_once(const std::string& request, const CallOptions& options,
                                         bool& may_repeat) {
  auto connection = TRY(connect());
  // The server greets before it reads on, so until then the request has had no effect.
  TRY(open(std::move(connection), request));
  may_repeat = options.repeatable;
  while (true) {
    const auto message = TRY(parser_.parse(TRY(read_line(options.patience))));
    if (const auto ok = message["ok"]; !ok.is_null())
      return ok;
    if (const auto error = message["error"]; !error.is_null())
      return Failure{TRY(json::decode<Error>(error))};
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
  const auto greeting = TRY(read_line(greeting_patience));
  return within(socket().native(), protocol::parse_hello(greeting));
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
    TRY(channel_.receive());
  }
}

} // namespace detach
