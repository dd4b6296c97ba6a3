// One end of a connection (docs/protocol.md): JSON lines, then frames once it is attached.
// Nothing here blocks; the owner waits until the socket is ready.
#pragma once

#include "core/base/limits.hpp"
#include "core/platform/fd.hpp"

namespace detach {

enum class FrameKind : char {
  // To the client.
  output = 'o',
  farewell = 'f',
  resync = 'r',
  end = 'e',
  borrow = 'a',
  give_back = 't',
  // From the client.
  keys = 'k',
  reply = 'p',
  size = 's',
  color = 'c',
  fence = 'n',
  probed = 'b',
  progress = 'g',
  lend = 'l',
  recall = 'u',
};

struct Frame {
  FrameKind kind;
  std::string_view payload;
};

class Channel {
public:
  Channel() = default;
  explicit Channel(os::Fd socket) : socket_(std::move(socket)) {}
  /// Goes on with a connection where another process left off.
  Channel(os::Fd socket, std::string unread, std::string unsent)
      : socket_(std::move(socket)), inbox_(std::move(unread)), outbox_(std::move(unsent)) {}

  int fd() const { return socket_.get(); }
  explicit operator bool() const { return static_cast<bool>(socket_); }
  /// What to poll for: input always, and room if anything is unsent.
  short events() const;

  /// Takes in some of what has arrived. `disconnected` once the peer has closed.
  Result<> receive(std::size_t at_most = 64 * limits::kib);
  /// Views last until the next `receive`.
  Result<std::optional<std::string_view>> next_line(std::size_t limit = limits::message_bytes);
  Result<std::optional<Frame>> next_frame();
  /// A descriptor that came with the bytes so far.
  os::Fd take_passenger() { return std::move(arrived_); }

  /// Spares a long reply the copies that growing would make.
  void make_room(std::size_t bytes) { outbox_.reserve(outbox_.size() + bytes); }
  void queue_line(std::string_view line);
  void queue_frame(FrameKind kind, std::string_view payload = {});
  /// Sends `descriptor` along with the next bytes that go out.
  void queue_passenger(os::Fd descriptor) { departing_ = std::move(descriptor); }
  /// Sends what fits, and says whether anything did.
  Result<bool> flush();
  void discard_unsent() { outbox_.resize(sent_); }
  std::size_t unsent() const { return outbox_.size() - sent_; }

  std::string_view unsent_bytes() const { return std::string_view{outbox_}.substr(sent_); }
  std::string_view unread() const { return std::string_view{inbox_}.substr(read_); }

private:
  os::Fd socket_;
  os::Fd arrived_;
  os::Fd departing_;
  std::string inbox_;
  std::size_t read_ = 0;
  /// How much of `unread()` is known to hold no line feed.
  std::size_t searched_ = 0;
  std::string outbox_;
  std::size_t sent_ = 0;
};

} // namespace detach
