// Where rows go when they leave the main screen: into history, and once into the retired text.
#pragma once

#include "transports/vt/history.hpp"
#include "transports/vt/styled_writer.hpp"

namespace detach::vt {

struct Scrollback {
  History history;
  /// What the caller has yet to collect as `Effects::retired`.
  std::string retired;

  void retire(Row& row, const Links& links) {
    row.finish_graphemes();
    const std::size_t start = retired.size();
    StyledWriter writer(retired, links);
    writer.write_row(row);
    history.append(std::string_view(retired).substr(start), row.wrapped() ? 0 : 1);
    if (row.reported() > 0) {
      retired.resize(start);
      writer.write_row(row, row.reported());
    }
  }

  /// Ends the line that went on in `top_row`, if one did.
  void end_open_line(const Row& top_row) {
    if (!history.is_open())
      return;
    history.append("\n", 1);
    if (top_row.reported() != Row::whole)
      retired += '\n';
  }
};

} // namespace detach::vt
