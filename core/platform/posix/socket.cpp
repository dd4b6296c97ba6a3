#include "core/platform/socket.hpp"

#include "core/platform/own_process.hpp"
#include "core/platform/posix/native.hpp"

#include <cstring>

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

namespace detach::os {
namespace {

/// A path too long for `sun_path` is reached through an alias of its folder.
struct Address {
  sockaddr_un raw{.sun_family = AF_UNIX};
  FolderAlias folder;

  const sockaddr* generic() const { return reinterpret_cast<const sockaddr*>(&raw); }
};

Result<Address> address_of(const Path& path) {
  Address address;
  auto spelling = path.native();
  if (spelling.size() > socket_path_bytes) {
    address.folder = TRY(alias_folder(path.parent_path()));
    spelling = address.folder.path / path.filename();
  }
  if (spelling.size() > socket_path_bytes)
    return fail(Code::invalid, "the name of the socket {} is too long", path.native());
  spelling.copy(address.raw.sun_path, socket_path_bytes);
  return address;
}

Fd new_socket() {
  return native::prepared_socket(Fd{socket(AF_UNIX, native::stream_socket_type, 0)});
}

struct alignas(cmsghdr) ControlBuffer {
  std::array<char, CMSG_SPACE(sizeof(int))> bytes{};
};

} // namespace

Result<Fd> listen_at(const Path& path) {
  const auto address = TRY(address_of(path));
  auto listener = new_socket();
  unlink(path.c_str());
  // On Linux, the mode of a socket that is not yet bound becomes that of its file.
  const bool is_born_private = listener && fchmod(listener.get(), 0600) == 0;
  if (!listener || bind(listener.get(), address.generic(), sizeof address.raw) != 0 ||
      (!is_born_private && chmod(path.c_str(), 0600) != 0) ||
      listen(listener.get(), SOMAXCONN) != 0)
    return fail_errno("cannot listen at {}", path.native());
  return listener;
}

Result<Fd> connect_to(const Path& path) {
  const auto address = TRY(address_of(path));
  auto connection = new_socket();
  if (!connection || connect(connection.get(), address.generic(), sizeof address.raw) != 0) {
    if (errno == ECONNREFUSED)
      return fail(Code::not_found, "nothing listens at {}", path.native());
    return fail_errno("cannot connect to {}", path.native());
  }
  if (!peer_is_own_user(connection.get()))
    return fail(Code::refused, "{} is served by another user", path.native());
  return connection;
}

Result<Fd> accept_own_user(int listener) {
  while (true) {
    auto connection = native::accept_connection(listener);
    if (!connection && errno == ECONNABORTED)
      continue;
    if (!connection && errno != EAGAIN)
      return fail_errno("cannot accept a connection");
    if (!connection || peer_is_own_user(connection.get()))
      return connection;
  }
}

Result<std::pair<Fd, Fd>> socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, native::stream_socket_type, 0, ends.data()) != 0)
    return fail_errno("cannot make a socket pair");
  return std::pair{native::prepared_socket(Fd{ends[0]}), native::prepared_socket(Fd{ends[1]})};
}

Result<std::size_t> send_some(int socket, std::string_view bytes, const Fd& passenger) {
  iovec data{const_cast<char*>(bytes.data()), bytes.size()};
  msghdr message{.msg_iov = &data, .msg_iovlen = 1};
  ControlBuffer control;
  if (passenger) {
    message.msg_control = control.bytes.data();
    message.msg_controllen = control.bytes.size();
    auto* header = reinterpret_cast<cmsghdr*>(control.bytes.data());
    header->cmsg_len = CMSG_LEN(sizeof(int));
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    const int number = passenger.get();
    std::memcpy(CMSG_DATA(header), &number, sizeof number);
  }
  const auto sent = sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
  if (sent >= 0)
    return sent;
  // macOS says EMSGSIZE when the buffer has no room for the passenger.
  if (errno == EAGAIN || errno == EINTR || (passenger && errno == EMSGSIZE))
    return 0;
  return fail(Code::disconnected, "the connection was closed");
}

Result<std::size_t> receive_some(int socket, std::string& bytes, std::size_t limit, Fd& passenger) {
  std::array<char, 64 * limits::kib> buffer;
  iovec data{buffer.data(), std::min(limit, buffer.size())};
  ControlBuffer control;
  msghdr message{.msg_iov = &data,
                 .msg_iovlen = 1,
                 .msg_control = control.bytes.data(),
                 .msg_controllen = CMSG_LEN(sizeof(int))};
  const auto count = recvmsg(socket, &message, native::receive_flags | MSG_DONTWAIT);
  if (count < 0 && (errno == EAGAIN || errno == EINTR))
    return 0;
  if (count <= 0)
    return fail(Code::disconnected, "the connection was closed");
  if (const auto* header = CMSG_FIRSTHDR(&message); header && header->cmsg_type == SCM_RIGHTS) {
    int number = -1;
    std::memcpy(&number, CMSG_DATA(header), sizeof number);
    passenger = native::receive_flags != 0 ? Fd{number} : adopt(number);
  }
  bytes.append(buffer.data(), count);
  return count;
}

} // namespace detach::os
