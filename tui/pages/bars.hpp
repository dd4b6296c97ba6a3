// The lines above and below every page.
#pragma once

#include "tui/model/desk.hpp"

namespace detach::tui {

/// The counts, and the power state or a host that cannot be reached.
void draw_header(Canvas& canvas, Rect row, const Desk& desk);
/// The keys that apply, and a notice. One that is too long for `row` covers the rows above it.
void draw_footer(Canvas& canvas, Rect row, const Desk& desk, const std::vector<Hint>& hints);

} // namespace detach::tui
