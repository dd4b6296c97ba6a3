#include "core/protocol/terminal_requests.hpp"

namespace detach::protocol {

Result<> check_size(Size size) {
  const auto fits = [](int side) { return side >= 1 && side <= limits::screen_side; };
  if (fits(size.columns) && fits(size.rows))
    return {};
  return fail(Code::invalid, "the size {}x{} is out of range; each side goes from 1 to {}",
              size.columns, size.rows, limits::screen_side);
}

Text text_of(std::string_view styled, bool ansi) {
  return {ansi ? std::string{styled} : strip_styles(styled)};
}

} // namespace detach::protocol
