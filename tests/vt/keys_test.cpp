// Each key under each keyboard protocol.
#include "tests/vt/mirror.hpp"
#include "transports/vt/keys.hpp"

namespace detach::vt::test {
namespace {

/// Checks keys in the modes that the sequence `setup` brings about.
void check_keys(std::string_view setup,
                const std::vector<std::pair<std::string, std::string>>& keys) {
  const InputModes modes = Mirror({10, 2}, setup).terminal.input_modes();
  for (const auto& key : keys) {
    INFO(key.first);
    CHECK(visible(encode_key(key.first, modes).value_or("no key")) == visible(key.second));
  }
}

} // namespace

TEST_CASE("legacy keys") {
  check_keys("", {{"a", "a"},
                  {"A", "A"},
                  {"é", "é"},
                  {"+", "+"},
                  {"alt++", "\033+"},
                  {"ctrl+c", "\003"},
                  {"Ctrl+C", "\003"},
                  {"ctrl+space", {'\0'}},
                  {"ctrl+\\", "\034"},
                  {"alt+x", "\033x"},
                  {"ctrl+alt+a", "\033\001"},
                  {"enter", "\r"},
                  {"shift+enter", "\r"},
                  {"esc", "\033"},
                  {"backspace", "\177"},
                  {"shift+tab", "\033[Z"},
                  {"up", "\033[A"},
                  {"ctrl+left", "\033[1;5D"},
                  {"f1", "\033OP"},
                  {"f5", "\033[15~"},
                  {"shift+delete", "\033[3;2~"}});
}

TEST_CASE("application cursor keys") {
  check_keys("\033[?1h", {{"up", "\033OA"}, {"home", "\033OH"}, {"shift+up", "\033[1;2A"}});
}

TEST_CASE("modifyOtherKeys") {
  check_keys("\033[>4;1m", {{"ctrl+c", "\003"}, {"ctrl+enter", "\033[27;5;13~"}});
  check_keys("\033[>4;2m", {{"ctrl+c", "\033[27;5;99~"},
                            {"shift+enter", "\033[27;2;13~"},
                            {"shift+tab", "\033[Z"},
                            {"A", "A"},
                            {"enter", "\r"}});
}

TEST_CASE("kitty keys") {
  check_keys("\033[?1h\033[>4;2m\033[>5u", {{"ctrl+c", "\033[99;5u"},
                                            {"esc", "\033[27u"},
                                            {"enter", "\r"},
                                            {"A", "A"},
                                            {"shift+enter", "\033[13;2u"},
                                            {"shift+tab", "\033[9;2u"},
                                            {"up", "\033[A"},
                                            {"f3", "\033[13~"}});
  check_keys("\033[>8u", {{"a", "\033[97u"}, {"A", "\033[97;2u"}, {"enter", "\033[13u"}});
  check_keys("\033[>24u", {{"A", "\033[97;2;65u"}});
  check_keys("\033[>1u\033[?1049h", {{"esc", "\033"}});
}

TEST_CASE("other names are not keys") {
  for (const char* name : {"", "hello", "ctrl+", "hyper+a", "f13", "\xff"})
    CHECK(!encode_key(name, {}));
}

} // namespace detach::vt::test
