// The parts of the client and the holder that decide without a terminal.
#include "core/base/json_fields.hpp"
#include "core/platform/socket.hpp"
#include "core/protocol/attach/input_scanner.hpp"
#include "core/store/retained_log.hpp"
#include "tests/terminal/app.hpp"
#include "transports/pty/answer_order.hpp"
#include "transports/pty/line_follower.hpp"
#include "transports/pty/supervisor_link.hpp"
#include "transports/pty/typist.hpp"

#include <random>

namespace detach::test {
namespace {

using namespace holder;
using Kind = Input::Kind;

/// Scans the pieces in turn, joining the keys that a cut has parted.
std::vector<Input> scan_all(const std::vector<std::string_view>& pieces) {
  InputScanner scanner;
  std::vector<Input> all;
  for (const auto piece : pieces)
    for (auto& input : scanner.scan(piece)) {
      if (input.kind == Kind::keys && !all.empty() && all.back().kind == Kind::keys)
        all.back().bytes += input.bytes;
      else
        all.push_back(std::move(input));
    }
  return all;
}

constexpr auto samples = std::to_array<std::pair<std::string_view, Kind>>({
    {"plain é", Kind::keys},
    {"\x1b[A", Kind::keys},
    {"\x1bOP", Kind::keys},
    {"\x1bx", Kind::keys},
    {"\x1b]x", Kind::keys},
    {"\x1b\x1c", Kind::keys},
    {"\x1b[92;7u", Kind::keys},
    {"\x1b[92;6u", Kind::keys},
    {"\x1b[<0;3;4M", Kind::keys},
    {"\x1b[200~\x1c\x1b[92;5u\x1b[?1c\x1b\x1b[201~", Kind::keys},
    {"\x1c", Kind::detach},
    {"\x1b[92;5u", Kind::detach},
    {"\x1b[92;197:1u", Kind::detach},
    {"\x1b[1105::92;5u", Kind::detach},
    {"\x1b[27;5;92~", Kind::detach},
    {"\x1b[92;5:3u", Kind::report},
    {"\x1b[I", Kind::report},
    {"\x1b[12;40R", Kind::report},
    {"\x1b[?1u", Kind::report},
    {"\x1b[<35;3;4M", Kind::report},
    {"\x1bP>|kitty\x1b\\", Kind::report},
    {"\x1b]52;c;aGk=\a", Kind::report},
    {"\x1b_Gi=1;OK\x1b\\", Kind::report},
    {"\x1b]11;rgb:0/0/0\x1b\\", Kind::color},
    {"\x1b[?62;22c", Kind::fence},
});

Result<Keystrokes> run(std::string text, const Recipient& recipient) {
  return plan_keystrokes(protocol::Send{std::move(text), true}, recipient);
}

} // namespace

TEST_CASE("the scanner tells keys, the detach key and reports apart") {
  for (const auto& [bytes, kind] : samples) {
    INFO(visible(bytes));
    const auto found = scan_all({bytes});
    REQUIRE(found.size() == 1);
    CHECK(found.front().kind == kind);
  }
}

TEST_CASE("the scanner finds the same however its input is cut, and loses nothing") {
  for (unsigned seed = 1; seed <= 300; ++seed) {
    std::minstd_rand random{seed};
    std::string stream;
    for (int count = 0; count < 8; ++count)
      stream += samples[random() % samples.size()].first;
    std::vector<std::string_view> pieces;
    for (std::size_t at = 0; at < stream.size(); at += pieces.back().size())
      pieces.push_back(std::string_view{stream}.substr(at, 1 + random() % 5));
    INFO(visible(stream));
    const auto found = scan_all(pieces);
    REQUIRE((found == scan_all({stream})));
    std::string joined;
    for (const auto& input : found)
      joined += input.bytes;
    REQUIRE(joined == stream);
  }
}

TEST_CASE("an unfinished sequence neither hides the detach key nor grows without bound") {
  for (const auto* start : {"\x1b[1;", "\x1b]52;c;", "\x1bP1"})
    CHECK(scan_all({start, detach_key}).back().kind == Kind::detach);
  InputScanner scanner;
  CHECK(scanner.scan("\x1b").empty());
  CHECK((scanner.flush() == std::vector<Input>{{Kind::keys, "\x1b"}}));
  scanner.scan("\x1b]52;" + std::string(5 * limits::mib, 'x'));
  CHECK(scanner.held().empty());
}

TEST_CASE("Ctrl-Z is recognised in every encoding") {
  for (const auto* keys : {"a\x1a", "\x1b[A\x1b[122;5u", "\x1b[27;5;122~"})
    CHECK(has_suspend_key(keys));
  for (const auto* keys : {"z", "\x1b[122u", "\x1b[122;6u", "\x1b["})
    CHECK_FALSE(has_suspend_key(keys));
}

TEST_CASE("run presses Enter in the way that the program takes for a submission") {
  const vt::InputModes pastes{.bracketed_paste = true};
  const Keystrokes pasted{"\x1b[200~hi\x1b[201~\r"};
  CHECK((run("hi", {}) == Keystrokes{"hi\r"}));
  CHECK((run("hi", {.is_agent = true}) == Keystrokes{"hi", "\r"}));
  CHECK((run("hi", {pastes}) == pasted));
  CHECK((run("hi", {pastes, true, true}) == pasted));
  CHECK((run(":wq", {.modes = pastes, .on_alternate_screen = true}) == Keystrokes{":wq\r"}));
  CHECK((run("", {pastes}) == Keystrokes{"\r"}));
}

TEST_CASE("text that would be cut short or escape its paste is refused whole") {
  const Recipient by_lines{.edits_lines = true};
  const std::string longest(4095, 'x');
  CHECK(run(longest + '\n' + longest, by_lines).has_value());
  CHECK_FALSE(run("short\n" + longest + 'x', by_lines).has_value());
  CHECK(run(longest + 'x', {}).has_value());
  CHECK_FALSE(run("a\x1b[201~b", {{.bracketed_paste = true}}).has_value());
  CHECK_FALSE(run(std::string(limits::input_bytes + 1, 'x'), {}).has_value());
}

TEST_CASE("a follower gets each line once, when it has settled or left") {
  LineFollower follower{"seen\n"};
  CHECK(follower.sample("seen\nspin |\n").empty());
  CHECK(follower.sample("seen\nspin /\n").empty());
  CHECK(follower.sample("seen\ndone\n").empty());
  CHECK(follower.is_unsettled());
  CHECK(follower.sample("seen\ndone\n") == "done\n");
  CHECK_FALSE(follower.is_unsettled());
  CHECK(follower.sample("seen\n").empty());
  CHECK(follower.retire("seen\n").empty());
  CHECK(follower.retire("done\nbrief\n") == "brief\n");
  CHECK(follower.retire("brief\n") == "brief\n");
}

TEST_CASE("answers wait behind a viewer's until its fence returns or its time is up") {
  const Clock::time_point start{1h};
  AnswerOrder order;
  order.add_answer("a");
  order.add_question(1, start + 1s);
  order.add_answer("b");
  order.add_question(2, start + 2s);
  order.add_answer("c");
  CHECK(order.take_ready(start) == "a");
  order.fence_returned(3);
  CHECK(order.take_ready(start).empty());
  order.fence_returned(1);
  CHECK_FALSE(order.awaits(1));
  CHECK(order.take_ready(start) == "b");
  CHECK((order.deadline() == start + 2s));
  CHECK(order.take_ready(start + 2s) == "c");
  CHECK_FALSE(order.deadline().has_value());
}

TEST_CASE("the retained log reads as the output so far, and keeps its newest whole lines") {
  const Sandbox box;
  auto log = must(RetainedLog::open(box.root));
  log.append("one\n");
  must(log.flush("a long screen\n"));
  CHECK(read_retained_log(box.root) == "one\na long screen\n");
  log.append("two\n");
  must(log.close("short\n"));
  CHECK(read_retained_log(box.root) == "one\ntwo\nshort\n");

  auto continued = must(RetainedLog::open(box.root));
  CHECK(continued.read() == "one\ntwo\nshort\n");
  std::string all;
  for (int number = 0; all.size() < 3 * limits::log_segment_bytes; ++number) {
    const auto line = fmt::format("<{} {}>\n", number, std::string(1000, 'x'));
    // In two parts, as a wrapped line comes.
    continued.append(line.substr(0, 500));
    continued.append(line.substr(500));
    all += line;
  }
  must(continued.close(""));
  const auto kept = read_retained_log(box.root);
  CHECK(all.ends_with(kept));
  CHECK(kept.starts_with('<'));
  CHECK(kept.size() > limits::log_segment_bytes - limits::mib / 8);
  CHECK(kept.size() < 2 * limits::log_segment_bytes + limits::mib / 8);
}

TEST_CASE("a supervisor is told nothing twice, but a new one is told all") {
  SupervisorLink link{{}, {}};
  const auto told = [&](const Words& titles) {
    auto [ours, theirs] = must(os::socket_pair());
    link.adopt(Channel{std::move(ours)});
    for (const auto& title : titles)
      REQUIRE(link.publish({.title = title, .memo = "+memo"}));
    link.advance({});
    Channel supervisor{std::move(theirs)};
    must(supervisor.receive());
    Words heard;
    while (const auto line = must(supervisor.next_line())) {
      const auto observation = must(json::parse<Observation>(*line));
      heard.push_back(observation.title + observation.memo);
    }
    return join(heard, " ");
  };
  CHECK(told({"a", "a", "b", "b", "a"}) == "a+memo b a");
  CHECK(told({"a"}) == "a+memo");
}

} // namespace detach::test
