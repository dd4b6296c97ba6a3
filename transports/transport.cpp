#include "transports/transport.hpp"

#include "transports/pty/pty_transport.hpp"

namespace detach {

const Transport& transport_named(std::string_view) {
  static const PtyTransport pty;
  return pty;
}

} // namespace detach
