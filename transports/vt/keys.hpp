// Named keys, encoded as a terminal would for the program's current modes.
#pragma once

#include "transports/vt/terminal.hpp"

namespace detach::vt {

/// Encodes "ctrl+c", "alt+x", "shift+tab", "up", "f5", "enter", "esc" or one character.
/// Gives nothing for a name that is not a key.
std::optional<std::string> encode_key(std::string_view name, const InputModes& modes);

} // namespace detach::vt
