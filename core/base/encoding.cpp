#include "core/base/encoding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>

#include <sys/random.h>
#include <tomcrypt.h>

namespace detach {
namespace {

/// LibTomCrypt aborts on a null pointer, which an empty view may hold.
const std::uint8_t* octets(std::string_view bytes) {
  return reinterpret_cast<const std::uint8_t*>(bytes.empty() ? "" : bytes.data());
}

std::uint8_t* room_in(std::string& buffer) {
  return reinterpret_cast<std::uint8_t*>(buffer.data());
}

} // namespace

std::string sha256_hex(std::string_view bytes) {
  hash_state state;
  sha256_init(&state);
  sha256_process(&state, octets(bytes), bytes.size());
  std::array<std::uint8_t, 32> digest{};
  sha256_done(&state, digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0'); // It writes a final NUL.
  unsigned long length = text.size();
  base64_encode(octets(bytes), bytes.size(), room_in(text), &length);
  text.resize(length);
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  // The library's lenient decoder skips any byte at all, so the strict one gets a tidied text.
  std::string padded{text};
  std::erase_if(padded, [](unsigned char byte) { return std::isspace(byte) != 0; });
  padded.resize((padded.size() + 3) / 4 * 4, '=');
  std::string bytes(padded.size() / 4 * 3, '\0');
  unsigned long length = bytes.size();
  if (base64_strict_decode(octets(padded), padded.size(), room_in(bytes), &length) != CRYPT_OK)
    return std::nullopt;
  bytes.resize(length);
  return bytes;
}

std::string random_token() {
  std::array<std::uint8_t, 16> bits{};
  // Not arc4random_buf, which glibc lacks before 2.36. That too aborts if the kernel refuses.
  if (getentropy(bits.data(), bits.size()) != 0)
    std::abort();
  return fmt::format("{:02x}", fmt::join(bits, ""));
}

std::string random_uuid() {
  const auto hex = random_token();
  return fmt::format("{}-{}-4{}-a{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(13, 3),
                     hex.substr(17, 3), hex.substr(20));
}

bool is_uuid(std::string_view text) {
  return std::ranges::equal(text, std::string_view{"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"},
                            [](unsigned char byte, char shape) {
                              return shape == '-' ? byte == '-' : std::isxdigit(byte) != 0;
                            });
}

} // namespace detach
