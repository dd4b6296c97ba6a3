// During a flood, appending is a copy into a recycled block. Compression waits for `compact`.
#include "transports/vt/history.hpp"

#include <zstd.h>

#include <algorithm>
#include <memory>
#include <utility>

namespace detach::vt {
namespace {

/// Less is not worth the pages that compressing would touch.
constexpr std::size_t smallest_compressed_bytes = 8 << 10;

} // namespace

std::string History::Block::text() const {
  if (!compressed)
    return data;
  std::string text(text_bytes, '\n');
  ZSTD_decompress(text.data(), text.size(), data.data(), data.size());
  return text;
}

void History::append(std::string_view rows, std::size_t line_ends) {
  if (rows.empty())
    return;
  open_ = rows.back() != '\n';
  if (max_lines_ == 0)
    return;
  if (blocks_.empty() || blocks_.back().text_bytes + rows.size() > limits::history_block_bytes)
    start_block();
  Block& block = blocks_.back();
  if (block.compressed) {
    block.data = block.text();
    block.compressed = false;
  }
  block.data += rows;
  block.text_bytes += rows.size();
  block.line_ends += line_ends;
  stored_bytes_ += rows.size();
  stored_lines_ += line_ends;
  counted_lines_ = std::min(counted_lines_ + line_ends, max_lines_);
}

void History::start_block() {
  std::string recycled;
  // The first line that counts may begin in the block with the newline before it.
  while (!blocks_.empty() &&
         (stored_lines_ - blocks_.front().line_ends > counted_lines_ ||
          stored_bytes_ + limits::history_block_bytes > limits::history_bytes)) {
    stored_lines_ -= blocks_.front().line_ends;
    stored_bytes_ -= blocks_.front().text_bytes;
    recycled = std::move(blocks_.front().data);
    blocks_.pop_front();
  }
  counted_lines_ = std::min(counted_lines_, stored_lines_);
  recycled.clear();
  if (!blocks_.empty())
    recycled.reserve(limits::history_block_bytes);
  blocks_.push_back({.data = std::move(recycled)});
}

void History::clear() {
  blocks_.clear();
  counted_lines_ = stored_lines_ = stored_bytes_ = 0;
}

void History::compact() {
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(nullptr, ZSTD_freeCCtx);
  std::string packed;
  for (Block& block : blocks_) {
    if (!block.compressed && block.text_bytes >= smallest_compressed_bytes) {
      if (!context)
        context.reset(ZSTD_createCCtx());
      if (!context)
        return;
      packed.resize(ZSTD_compressBound(block.text_bytes));
      const std::size_t size =
          ZSTD_compressCCtx(context.get(), packed.data(), packed.size(), block.data.data(),
                            block.data.size(), ZSTD_CLEVEL_DEFAULT);
      block.compressed = ZSTD_isError(size) == 0;
      if (block.compressed)
        block.data.assign(packed, 0, size);
    }
    block.data.shrink_to_fit();
  }
}

std::string History::last_lines(std::size_t count, std::size_t max_bytes) const {
  count = std::min(count, counted_lines_);
  auto first = blocks_.end();
  std::size_t bytes = 0;
  for (std::size_t lines = 0; first != blocks_.begin() && lines <= count && bytes < max_bytes;) {
    --first;
    lines += first->line_ends;
    bytes += first->text_bytes;
  }
  std::string text;
  text.reserve(bytes);
  for (; first != blocks_.end(); ++first)
    text += first->text();
  text.erase(0, text.size() - last_lines_of(text, count).size());
  return text;
}

std::string History::take_last_lines(std::size_t count) {
  std::string taken = last_lines(count, limits::recalled_bytes);
  if (taken.empty())
    return taken;
  const std::size_t taken_lines = std::ranges::count(taken, '\n');
  counted_lines_ -= taken_lines;
  stored_lines_ -= taken_lines;
  stored_bytes_ -= taken.size();

  std::size_t excess = taken.size();
  for (; !blocks_.empty() && blocks_.back().text_bytes <= excess; blocks_.pop_back())
    excess -= blocks_.back().text_bytes;
  open_ = false;
  if (!blocks_.empty()) {
    std::string rest = blocks_.back().text();
    rest.resize(rest.size() - excess);
    open_ = !rest.ends_with('\n');
    const std::size_t bytes = rest.size();
    const std::size_t line_ends = std::ranges::count(rest, '\n');
    blocks_.back() = {.data = std::move(rest), .text_bytes = bytes, .line_ends = line_ends};
  }
  return taken;
}

std::string_view last_lines_of(std::string_view text, std::size_t count) {
  for (std::size_t start = text.size(); start > 0; --start) {
    if (text[start - 1] == '\n' && count-- == 0)
      return text.substr(start);
  }
  return text;
}

} // namespace detach::vt
