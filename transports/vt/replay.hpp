// Bytes that bring a viewer's terminal into the mirror's state, and out of it again.
#pragma once

#include "transports/vt/emulator.hpp"
#include "transports/vt/terminal.hpp"

namespace detach::vt {

std::string make_snapshot(const Emulator& emulator, const SnapshotOptions& options);
std::string make_preview(const Emulator& emulator, int viewer_rows);
std::string make_farewell(const Emulator& emulator);

/// Replaces the tab stops of a screen that is `columns` wide. It moves the cursor along its row.
std::string tab_stop_sequence(const TabStops& stops, int columns);

} // namespace detach::vt
