// The lines that left the screen, as styled text in blocks that can be compressed.
#pragma once

#include "transports/vt/limits.hpp"

#include <deque>
#include <string>
#include <string_view>

namespace detach::vt {

class History {
public:
  explicit History(std::size_t max_lines) : max_lines_(max_lines) {}

  /// Takes the styled text of whole rows, which has `line_ends` newlines.
  void append(std::string_view rows, std::size_t line_ends);
  void clear();
  /// Compresses the blocks and gives back spare memory.
  void compact();

  /// Whether the last line goes on in the top row of the screen.
  bool is_open() const { return open_; }
  std::size_t bytes() const { return stored_bytes_; }
  /// The last `count` ended lines and any open one. Past about `max_bytes`, the start is left out.
  std::string last_lines(std::size_t count, std::size_t max_bytes = limits::history_bytes) const;
  /// Removes the last lines, up to about `limits::recalled_bytes`, and gives them.
  std::string take_last_lines(std::size_t count);

private:
  /// Begins and ends between rows, where no style is open.
  struct Block {
    std::string data;
    std::size_t text_bytes = 0;
    std::size_t line_ends = 0;
    bool compressed = false;

    std::string text() const;
  };

  void start_block();

  std::deque<Block> blocks_;
  std::size_t max_lines_;
  /// Blocks go whole, so they may hold more lines than those that count.
  std::size_t counted_lines_ = 0;
  std::size_t stored_lines_ = 0;
  std::size_t stored_bytes_ = 0;
  bool open_ = false;
};

/// The end of `text`: its last `count` ended lines and what follows them.
std::string_view last_lines_of(std::string_view text, std::size_t count);

} // namespace detach::vt
