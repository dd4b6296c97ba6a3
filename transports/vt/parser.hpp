// Cuts a byte stream into whole characters and sequences, however it was split into reads.
//
// The tokens' bytes add up to the input, except for what would leave a viewer inside a sequence:
// abandoned and oversized sequences are dropped, and a control inside a sequence comes before it.
// A character cut short by the start of a sequence or of another character becomes U+FFFD.
#pragma once

#include "transports/vt/csi.hpp"

#include <string>
#include <string_view>

namespace detach::vt {

struct Token {
  enum class Kind : std::uint8_t {
    none,       ///< Bytes were held back or dropped.
    text,       ///< A run of printable ASCII.
    characters, ///< A run of other characters, in `codes`.
    control,
    escape,
    csi,    ///< Parsed in `Parser::csi()`.
    string, ///< OSC, DCS, APC, PM or SOS, with its introducer and terminator.
  };

  Kind kind = Kind::none;
  /// Both are valid until the next call to the parser.
  std::string_view bytes;
  std::u32string_view codes;
};

class Parser {
public:
  /// Takes the next token off `input`, which must not be empty.
  Token next(std::string_view& input);
  const Csi& csi() const { return csi_; }
  /// The start of a character or sequence whose rest has not come yet.
  std::string_view unfinished() const {
    return state_ == State::ground ? std::string_view{} : held_;
  }
  /// Gives back the memory of a long string that has ended.
  void trim();

private:
  enum class State : std::uint8_t { ground, character, escape, csi, string, string_escape };

  Token start_characters(std::string_view& input);
  Token start_sequence(std::string_view& input);
  Token continue_character(std::string_view& input);
  Token continue_sequence(std::string_view& input);
  Token continue_string(std::string_view& input);
  Token end_string(std::string_view& input);
  std::size_t parse_csi(std::string_view bytes);
  void begin(State state, std::string_view bytes);
  void hold(std::string_view bytes, std::size_t limit);
  Token finish(Token::Kind kind);

  State state_ = State::ground;
  bool oversized_ = false;
  bool bell_ends_string_ = false;
  std::string held_;
  Csi csi_;
  std::array<char32_t, 64> codes_{};
};

} // namespace detach::vt
