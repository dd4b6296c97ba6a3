// Reads and writes SGR parameters.
#include "transports/vt/style.hpp"

#include <array>
#include <charconv>

namespace detach::vt {
namespace {

struct Attribute {
  int on;
  int off;
};

/// In the order of the bits of `Style::attributes`.
constexpr auto attributes = std::to_array<Attribute>({
    {1, 22},  // bold
    {2, 22},  // faint
    {3, 23},  // italic
    {5, 25},  // blink
    {6, 25},  // rapid blink
    {7, 27},  // inverse
    {8, 28},  // hidden
    {9, 29},  // struck out
    {53, 55}, // overlined
});

constexpr int foreground_code = 38;
constexpr int background_code = 48;
constexpr int underline_color_code = 58;

/// Reads the colour that parameter `at` introduces, and gives the index of its last parameter.
int read_color(Color& color, const Csi& csi, int at) {
  const auto byte = [&](int index) { return csi[index] & 0xff; };
  if (csi[at + 1] == 5) {
    color = Color(Color::Kind::indexed, byte(at + 2));
    return at + 2;
  }
  if (csi[at + 1] != 2)
    return at + 1;
  const bool names_color_space = csi.follows_colon(at + 4) && csi.follows_colon(at + 5);
  const int red = at + (names_color_space ? 3 : 2);
  color = Color(Color::Kind::rgb, byte(red) << 16 | byte(red + 1) << 8 | byte(red + 2));
  return red + 2;
}

void apply_basic_code(Style& style, int code) {
  const int digit = code % 10;
  const int decade = code - digit;
  if (digit < 8 && (decade == 30 || decade == 90)) {
    style.foreground = Color(Color::Kind::basic, digit + (decade == 90 ? 8 : 0));
  } else if (digit < 8 && (decade == 40 || decade == 100)) {
    style.background = Color(Color::Kind::basic, digit + (decade == 100 ? 8 : 0));
  } else {
    for (std::size_t bit = 0; bit < attributes.size(); ++bit) {
      if (code == attributes[bit].on)
        style.attributes |= 1U << bit;
      else if (code == attributes[bit].off)
        style.attributes &= ~(1U << bit);
    }
  }
}

/// Collects parameters on the stack, as appending each to a string would be slow.
class Parameters {
public:
  void add(char separator, int value) {
    text_.at(size_++) = separator;
    size_ =
        std::to_chars(text_.data() + size_, text_.data() + text_.size(), value).ptr - text_.data();
  }

  void add_color(int code, Color color) {
    if (color.kind() == Color::Kind::unset)
      return;
    const int value = color.value();
    if (color.kind() == Color::Kind::basic) {
      add(';', code - 8 + (value < 8 ? value : value - 8 + 60));
      return;
    }
    // A terminal that lacks underline colours skips the colon form, but misreads the other.
    const char separator = code == underline_color_code ? ':' : ';';
    add(';', code);
    if (color.kind() == Color::Kind::indexed) {
      add(separator, 5);
      add(separator, value);
      return;
    }
    add(separator, 2);
    if (separator == ':')
      text_.at(size_++) = ':';
    for (const int shift : {16, 8, 0})
      add(separator, value >> shift & 0xff);
  }

  std::string_view text() const { return {text_.data(), size_}; }

private:
  std::array<char, 96> text_{};
  std::size_t size_ = 0;
};

} // namespace

void apply_sgr(Style& style, const Csi& csi) {
  for (int at = 0; at < std::max(1, csi.size); ++at) {
    switch (const int code = csi[at]) {
    case 0:
      style = Style{.link = style.link,
                    .attributes = static_cast<std::uint16_t>(style.attributes & Style::protection)};
      break;
    case 4:
      style.underline = csi.follows_colon(at + 1) && csi[at + 1] <= 5 ? csi[at + 1] : 1;
      break;
    case 21:
      style.underline = 2;
      break;
    case 24:
      style.underline = 0;
      break;
    case foreground_code:
      at = read_color(style.foreground, csi, at);
      break;
    case background_code:
      at = read_color(style.background, csi, at);
      break;
    case underline_color_code:
      at = read_color(style.underline_color, csi, at);
      break;
    case 39:
      style.foreground = {};
      break;
    case 49:
      style.background = {};
      break;
    case 59:
      style.underline_color = {};
      break;
    default:
      apply_basic_code(style, code);
    }
    while (csi.follows_colon(at + 1))
      ++at;
  }
}

void append_sgr_parameters(std::string& out, const Style& style) {
  Parameters parameters;
  for (std::size_t bit = 0; bit < attributes.size() && style.attributes >> bit != 0; ++bit) {
    if (style.attributes >> bit & 1)
      parameters.add(';', attributes[bit].on);
  }
  if (style.underline > 0)
    parameters.add(';', 4);
  if (style.underline > 1)
    parameters.add(':', style.underline);
  parameters.add_color(foreground_code, style.foreground);
  parameters.add_color(background_code, style.background);
  parameters.add_color(underline_color_code, style.underline_color);
  out += parameters.text();
}

} // namespace detach::vt
