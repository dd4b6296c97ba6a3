// Recognises a program's questions, and answers those that the mirror can.
#pragma once

#include "transports/vt/emulator.hpp"
#include "transports/vt/terminal.hpp"

namespace detach::vt {

/// What takes the place of a sequence that asks something.
struct Interception {
  /// What else the sequence said, to be passed on.
  std::string remainder;
  /// Their offsets are not set.
  std::vector<Query> queries;
};

/// A quick test that rules out the sequences that programs draw with.
inline bool may_ask(const Token& token, const Csi& csi) {
  if (token.kind == Token::Kind::csi) {
    const char last = token.bytes.back();
    return last >= 'n' || last == 'c' || csi.name == command("?m") || csi.name == command("?S");
  }
  return token.kind == Token::Kind::string ||
         (token.kind == Token::Kind::escape && token.bytes == "\x1bZ");
}

/// Gives nothing unless the token is a question.
std::optional<Interception> intercept(const Emulator& emulator, const Token& token, const Csi& csi);

} // namespace detach::vt
