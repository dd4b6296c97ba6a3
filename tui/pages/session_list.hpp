// The table of sessions under the headings of their groups. The selection is a session, not a row,
// so it stays when rows move.
#pragma once

#include "tui/model/list_cursor.hpp"
#include "tui/model/model.hpp"

namespace detach::tui {

class SessionList {
public:
  explicit SessionList(Model& model) : model_(model) {}

  /// Takes the sessions anew. If the selected one is gone, the one now in its place is selected.
  void update(std::string_view filter);
  bool press(const Key& key);
  void draw(Canvas& canvas, Rect place, const Line& title);

  /// It lasts until the sessions change.
  const Session* selected() const { return shown_.empty() ? nullptr : shown_[cursor_.index]; }
  /// The height at which it needs no scrolling.
  int full_height() const;

private:
  struct Row {
    /// Of the session, or of the first of the group that this row is the heading of.
    int index = 0;
    bool is_heading = false;
  };

  std::vector<Row> rows() const;
  Line heading(Group group, int width) const;

  Model& model_;
  std::vector<const Session*> shown_;
  ListCursor cursor_;
  /// In the last frame, by the number that a click on each gives.
  std::vector<SessionId> clickable_;
};

} // namespace detach::tui
