#include "tui/shell/screen.hpp"

#include "core/base/environment.hpp"
#include "core/base/limits.hpp"
#include "core/platform/pty.hpp"

#include <algorithm>
#include <clocale>
#include <csignal>
#include <cwchar>

#include <curses.h>
#include <unistd.h>

namespace detach::tui {
namespace {

/// Clicks, their SGR form, and bracketed pastes.
constexpr std::string_view modes_on = "\x1b[?1000h\x1b[?1006h\x1b[?2004h";
constexpr std::string_view modes_off = "\x1b[?1000l\x1b[?1006l\x1b[?2004l";
constexpr std::array fatal_signals{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};
std::array<struct sigaction, fatal_signals.size()> earlier_handlers;

void give_back() {
  for (std::size_t index = 0; index < fatal_signals.size(); ++index)
    sigaction(fatal_signals[index], &earlier_handlers[index], nullptr);
  best_effort(os::write_all(STDOUT_FILENO, modes_off));
  endwin();
}

/// endwin is not safe in a handler, but the program is lost anyway, and the terminal need not be.
void die(int signal) {
  give_back();
  raise(signal);
}

struct Pen {
  Style style;
  attr_t attributes = A_NORMAL;
  int pair = 0;
};

Pen pen_for(const Style& style, int colors) {
  constexpr auto attributes = std::to_array<std::pair<Attribute, attr_t>>({{bold, A_BOLD},
                                                                           {faint, A_DIM},
                                                                           {italic, A_ITALIC},
                                                                           {underline, A_UNDERLINE},
                                                                           {reverse, A_REVERSE}});
  Pen pen{style};
  for (const auto& [ours, theirs] : attributes)
    pen.attributes |= style.attributes & ours ? theirs : 0;
  // Among eight colours, a subtle tint would become a glaring block.
  const bool is_tint = colors < 256 && style.background.value >= 16;
  const int foreground = nearest_color(style.foreground, colors);
  const int background = is_tint ? -1 : nearest_color(style.background, colors);
  if (foreground >= 0 || background >= 0)
    pen.pair = std::max(alloc_pair(foreground, background), 0);
  return pen;
}

void show_row(int y, const Line& row, int colors) {
  std::vector<cchar_t> characters;
  characters.reserve(row.width());
  Pen pen;
  for (int x = 0; x < row.width(); ++x) {
    const auto& cell = row.cells[x];
    if (cell.style != pen.style)
      pen = pen_for(cell.style, colors);
    std::array<wchar_t, 4> codes{};
    std::ranges::copy(cell.codes, codes.begin());
    const int width = x + 1 < row.width() && row.cells[x + 1].is_continuation() ? 2 : 1;
    // ncurses counts columns by the C library, which may not know a recent character.
    if (wcwidth(codes[0]) == width)
      x += width - 1;
    else
      codes = {cell.is_continuation() ? L' ' : L'\uFFFD'};
    setcchar(&characters.emplace_back(), codes.data(), pen.attributes, 0, &pen.pair);
  }
  mvwadd_wchnstr(stdscr, y, 0, characters.data(), static_cast<int>(characters.size()));
}

} // namespace

Result<std::unique_ptr<Screen>> Screen::open() {
  if (isatty(STDIN_FILENO) != 1 || isatty(STDOUT_FILENO) != 1)
    return fail(Code::refused, "this needs a terminal; from a script, use 'detach list --json'");
  if (setlocale(LC_CTYPE, "C.UTF-8") == nullptr) // macOS may have only the second.
    setlocale(LC_CTYPE, "en_US.UTF-8");
  auto* terminal = newterm(nullptr, stdout, stdin);
  if (terminal != nullptr && tigetstr("cup") != nullptr)
    return std::make_unique<Screen>(terminal);
  if (terminal != nullptr) {
    endwin();
    delscreen(terminal);
  }
  return fail(Code::refused,
              "terminfo has no way to move the cursor for TERM='{}'; try TERM=xterm-256color",
              Environment::current().get("TERM").value_or(""));
}

Screen::Screen(screen* terminal) : terminal_(terminal), keyboard_(std::in_place) {
  struct sigaction handler{};
  handler.sa_handler = die;
  for (std::size_t index = 0; index < fatal_signals.size(); ++index)
    sigaction(fatal_signals[index], &handler, &earlier_handlers[index]);
  if (!Environment::current().get("NO_COLOR") && has_colors() && start_color() == OK &&
      use_default_colors() == OK)
    colors_ = COLORS;
  typeahead(-1);
  fit();
  if (colors_ >= 256)
    keyboard_->ask_for_background();
}

Screen::~Screen() {
  keyboard_.reset();
  give_back();
  delscreen(terminal_);
  // ncurses leaves handlers behind that would turn these into an exit with status 1.
  for (const int number : {SIGINT, SIGTERM})
    std::signal(number, SIG_DFL);
}

void Screen::fit() {
  const auto size = os::terminal_size(STDOUT_FILENO).value_or(Size{});
  size_ = {std::min(size.columns, limits::screen_side), std::min(size.rows, limits::screen_side)};
  resize_term(size_.rows, size_.columns);
  clearok(curscr, true);
  best_effort(os::write_all(STDOUT_FILENO, modes_on));
}

void Screen::show(const Canvas& canvas) const {
  for (int y = 0; const auto& row : canvas.rows())
    show_row(y++, row, colors_);
  const auto cursor = canvas.cursor.value_or(Point{});
  wmove(stdscr, cursor.y, cursor.x);
  if (!canvas.cursor)
    curs_set(0);
  wrefresh(stdscr);
  if (canvas.cursor)
    curs_set(1);
}

} // namespace detach::tui
