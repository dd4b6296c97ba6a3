// A pager for a session's retained log. Only the lines in view are laid out, so a key costs the
// same however long the log is.
#pragma once

#include "tui/model/desk.hpp"
#include "tui/model/editor.hpp"

namespace detach::tui {

class Log final : public Page {
public:
  Log(Desk& desk, const Session& session);

  bool press(const Key& key) override;
  void draw(Canvas& canvas, Rect area) override;
  std::vector<Hint> hints() const override;

private:
  /// A row on the screen: a line, and which of the parts that it wraps into.
  struct Place {
    int line = 0;
    int part = 0;

    auto operator<=>(const Place&) const = default;
  };

  void load(bool follow);
  void append(std::string_view text);
  int line_count() const { return static_cast<int>(lines_.size()); }
  std::vector<Line> rows_of(int line) const;
  Place moved(Place place, int rows) const;
  /// The top row when the end is in view.
  Place last_top() const;
  void scroll_to(Place top);
  bool press_in_search(const Key& key);
  /// Goes to the next line that matches, up (-1) or down (1), and around at the end.
  void find(int direction);

  SessionId id_;
  std::string label_;
  Pending stream_;
  bool is_loading_ = true;
  bool is_following_ = false;
  /// Styled.
  Words lines_;
  bool last_line_is_open_ = false;

  Size view_;
  /// Without it the view stays at the end.
  std::optional<Place> top_;
  std::optional<Editor> search_;
  std::string sought_;
  std::optional<int> found_;
};

} // namespace detach::tui
