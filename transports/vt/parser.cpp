// Tokens that lie whole in the input are read in place. The rest collect in a buffer.
#include "transports/vt/parser.hpp"

#include "transports/vt/unicode.hpp"

#include <cstring>

namespace detach::vt {
namespace {

using Kind = Token::Kind;

constexpr char escape = '\x1b';

constexpr bool in_range(char byte, int low, int high) {
  const int value = static_cast<unsigned char>(byte);
  return value >= low && value <= high;
}

constexpr bool cancels(char byte) {
  return byte == '\x18' || byte == '\x1a';
}

std::string_view take(std::string_view& input, std::size_t length) {
  const std::string_view taken(input.begin(), input.begin() + length);
  input.remove_prefix(length);
  return taken;
}

std::size_t printable_run(std::string_view input) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  std::size_t length = 0;
  for (std::uint64_t word = 0; length + sizeof word <= input.size(); length += sizeof word) {
    std::memcpy(&word, input.data() + length, sizeof word);
    // Only a byte outside 0x20..0x7e gets its top bit set by the subtraction or the addition.
    if (((word - ones * 0x20) | (word + ones)) & ones * 0x80)
      break;
  }
  while (length < input.size() && in_range(input[length], 0x20, 0x7e))
    ++length;
  return length;
}

} // namespace

Token Parser::next(std::string_view& input) {
  if (state_ == State::ground) [[likely]] {
    const char byte = input[0];
    if (in_range(byte, 0x20, 0x7e))
      return {.kind = Kind::text, .bytes = take(input, printable_run(input))};
    if (byte == escape)
      return start_sequence(input);
    if (in_range(byte, 0x80, 0xff))
      return start_characters(input);
    return {.kind = Kind::control, .bytes = take(input, 1)};
  }
  switch (state_) {
  case State::character:
    return continue_character(input);
  case State::string:
    return continue_string(input);
  case State::string_escape:
    return end_string(input);
  default:
    return continue_sequence(input);
  }
}

void Parser::trim() {
  if (state_ == State::ground)
    held_.clear();
  if (held_.size() <= limits::sequence_bytes && held_.capacity() > 16 * limits::sequence_bytes)
    held_.shrink_to_fit();
}

Token Parser::start_characters(std::string_view& input) {
  std::size_t count = 0;
  std::string_view rest = input;
  while (count < codes_.size() && !rest.empty() && in_range(rest[0], 0x80, 0xff)) {
    const Decoded decoded = decode_utf8(rest);
    if (decoded.status != Decoded::Status::valid && in_range(rest[0], 0xc2, 0xf4)) {
      if (count > 0)
        break;
      begin(State::character, take(input, decoded.length));
      return {};
    }
    codes_[count++] = decoded.code;
    const char* const bytes = rest.data();
    rest.remove_prefix(decoded.length);
    // Agents draw their rules and boxes with one character of three bytes, many times over.
    constexpr std::size_t repeated = 3;
    for (; decoded.length == repeated && count < codes_.size() && rest.size() >= repeated &&
           std::memcmp(rest.data(), bytes, repeated) == 0;
         rest.remove_prefix(repeated))
      codes_[count++] = decoded.code;
  }
  return {Kind::characters, take(input, input.size() - rest.size()), {codes_.data(), count}};
}

Token Parser::continue_character(std::string_view& input) {
  held_ += input[0];
  const Decoded decoded = decode_utf8(held_);
  if (decoded.status == Decoded::Status::invalid) {
    held_.pop_back();
    // What follows may be held back or taken out, which would leave a viewer inside a character.
    if (input[0] == escape || in_range(input[0], 0xc2, 0xf4))
      held_ = "\ufffd";
  } else {
    input.remove_prefix(1);
  }
  if (decoded.status == Decoded::Status::unfinished)
    return {};
  state_ = State::ground;
  codes_[0] = decoded.code;
  return {Kind::characters, held_, {codes_.data(), 1}};
}

Token Parser::start_sequence(std::string_view& input) {
  if (input.size() > 2 && input[1] == '[') {
    if (const std::size_t length = parse_csi(input.substr(0, limits::sequence_bytes)))
      return {.kind = Kind::csi, .bytes = take(input, length)};
  }
  begin(State::escape, take(input, 1));
  return {};
}

Token Parser::continue_sequence(std::string_view& input) {
  const char byte = input[0];
  if (byte == escape || cancels(byte) || in_range(byte, 0x80, 0xff)) {
    state_ = State::ground;
    return {};
  }
  if (!in_range(byte, 0x20, 0x7e))
    return {.kind = Kind::control, .bytes = take(input, 1)};

  hold(take(input, 1), limits::sequence_bytes);
  if (state_ == State::csi) {
    if (byte < 0x40)
      return {};
    parse_csi(held_);
    return finish(Kind::csi);
  }
  if (held_.size() == 2 && byte == '[') {
    state_ = State::csi;
  } else if (held_.size() == 2 && std::string_view("]P_^X").contains(byte)) {
    state_ = State::string;
    bell_ends_string_ = byte == ']';
  } else if (byte >= 0x30) {
    return finish(Kind::escape);
  }
  return {};
}

Token Parser::continue_string(std::string_view& input) {
  const auto* const stop = std::ranges::find_if(input, [this](char byte) {
    return byte == escape || cancels(byte) || (byte == '\a' && bell_ends_string_);
  });
  if (stop == input.end()) {
    hold(take(input, input.size()), limits::string_bytes);
    return {};
  }
  hold(take(input, stop - input.begin() + 1), limits::string_bytes);
  if (*stop == '\a')
    return finish(Kind::string);
  state_ = *stop == escape ? State::string_escape : State::ground;
  return {};
}

Token Parser::end_string(std::string_view& input) {
  if (input[0] != '\\') {
    begin(State::escape, "\x1b");
    return {};
  }
  hold(take(input, 1), limits::string_bytes);
  return finish(Kind::string);
}

/// Gives the length of the sequence that begins `bytes`, or 0 if it is cut short or interrupted.
std::size_t Parser::parse_csi(std::string_view bytes) {
  std::size_t at = 2;
  const auto next_in = [&](int low, int high) {
    return at < bytes.size() && in_range(bytes[at], low, high);
  };
  std::uint32_t name = next_in('<', '?') ? bytes[at++] : 0;
  csi_.size = 0;
  csi_.colons = 0;
  for (bool more = next_in('0', ';'); more;) {
    int value = 0;
    while (next_in('0', '9'))
      value = std::min(value * 10 + (bytes[at++] - '0'), limits::parameter_value);
    if (csi_.size < limits::parameters)
      csi_.values[csi_.size++] = static_cast<std::uint16_t>(value);
    more = next_in(':', ';');
    if (more && bytes[at++] == ':')
      csi_.colons |= std::uint64_t{1} << csi_.size;
  }
  if (next_in(0x20, 0x2f))
    name = name << 8 | bytes[at++];

  const bool malformed = next_in(0x20, 0x3f);
  while (next_in(0x20, 0x3f))
    ++at;
  if (!next_in(0x40, 0x7e))
    return 0;
  csi_.name = malformed ? 0 : name << 8 | bytes[at];
  return at + 1;
}

void Parser::begin(State state, std::string_view bytes) {
  state_ = state;
  oversized_ = false;
  held_ = bytes;
}

void Parser::hold(std::string_view bytes, std::size_t limit) {
  oversized_ = oversized_ || held_.size() + bytes.size() > limit;
  if (oversized_)
    held_.clear();
  else
    held_ += bytes;
}

Token Parser::finish(Kind kind) {
  state_ = State::ground;
  return oversized_ ? Token{} : Token{.kind = kind, .bytes = held_};
}

} // namespace detach::vt
