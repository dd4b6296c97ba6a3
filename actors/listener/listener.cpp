// The listener: starts an actor for each connection.
#include "actors/messages.hpp"
#include "core/platform/socket.hpp"

#include <poll.h>

namespace detach {
namespace {

/// While there are no descriptors to spare.
constexpr Duration accept_pause = 200ms;

class Listener : public Actor<Interface<>> {
public:
  static constexpr std::string_view kind = "listener";

  Listener(Origin origin, int socket) : Actor(origin), socket_(socket) {
    scope_.soon([this] { listen(); });
  }

private:
  void listen() {
    next_ = scope_.while_ready(socket_, POLLIN, [this] { accept(); });
  }

  void accept() {
    auto connection = os::accept_own_user(socket_);
    if (!connection) {
      log("{}", connection.error().message);
      next_ = scope_.after(accept_pause, [this] { listen(); });
    } else if (*connection) {
      spawn_connection(runtime_, std::move(*connection));
    }
  }

  int socket_;
  Subscription next_;
};

} // namespace

ListenerActor spawn_listener(Runtime runtime, int socket) {
  return spawn_actor<Listener>(runtime, socket);
}

} // namespace detach
