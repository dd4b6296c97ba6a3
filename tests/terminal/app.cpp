#include "tests/terminal/app.hpp"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/stat.h>

namespace detach::test {

App::App(const Sandbox& box, std::string name, Words options)
    : box_(box), name_(std::move(name)), folder_(box.root / name_) {
  must(os::make_folders(folder_));
  mkfifo((folder_ / "orders").c_str(), 0600);
  orders_ = must(os::open_file(folder_ / "orders", O_RDWR));
  options.insert(options.begin(), {"spawn", name_});
  options.insert(options.end(), {"--", "python3", "-IS",
                                 Path{DETACH_SOURCE_DIR} / "tests/terminal/app.py", folder_});
  box.ok(options);
  print("");
}

void App::print(std::string_view text, std::size_t times) {
  order("print", times, text);
  finish();
}

void App::order(std::string_view verb, std::size_t number, std::string_view text) {
  const std::vector<unsigned char> bytes{text.begin(), text.end()};
  must(os::write_all(orders_.get(),
                     fmt::format("{} {} {:02x}\n", verb, number, fmt::join(bytes, ""))));
  ++ordered_;
}

void App::finish() const {
  REQUIRE(
      eventually([this] { return contents(folder_ / "done").size() == ordered_; }, 4 * patience));
}

void App::settle(const std::string& mark) {
  print(mark);
  box_.ok({"wait", name_, "--match", mark, "--timeout", "60s"});
}

Terminal App::attach(TerminalOptions options, const Words& flags) const {
  Words command{"detach", "attach", name_};
  command.insert(command.end(), flags.begin(), flags.end());
  const bool answers_at_once = options.answer_delay == 0ms;
  Terminal terminal{box_, command, std::move(options)};
  REQUIRE(eventually([&] { return terminal.received().contains("\x1b[c"); }));
  if (answers_at_once)
    terminal.await_reading();
  // A tmux client attaches a moment after its terminal has.
  if (Sandbox::transport() == "tmux")
    REQUIRE(eventually(
        [&] { return terminal.mode(1049) && box_.record(name_).number("clients") > 0; }));
  return terminal;
}

std::size_t App::input_size() const {
  return os::exists(folder_ / "input") ? std::filesystem::file_size(folder_ / "input") : 0;
}

std::string App::input_up_to(std::string_view ending) const {
  CHECK(eventually([&] { return input().ends_with(ending); }));
  return visible(input());
}

bool App::comes_to_size(std::string_view size) const {
  // tmux keeps a row for its bar.
  const auto sides = split(size, 'x');
  const int rows =
      parse_number<int>(sides[1]).value() -
      (Sandbox::transport() == "tmux" && box_.record(name_).number("clients") > 0 ? 1 : 0);
  return eventually([&] { return sizes().ends_with(fmt::format("{}x{} ", sides[0], rows)); });
}

void leave(Terminal& terminal) {
  terminal.type(std::string{detach_key} +
                "x"); // So that the client does not linger for a second tap.
  CHECK(terminal.wait() == 0);
}

std::string numbered(int first, int last, std::string_view ending) {
  std::string text;
  for (int number = first; number <= last; ++number)
    text += fmt::format("{}{}", number, ending);
  return text;
}

} // namespace detach::test
