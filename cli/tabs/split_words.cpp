#include "cli/tabs/split_words.hpp"

namespace detach::cli {

Result<Words> split_words(std::string_view text) {
  Words words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char byte = text[index];
    if (quote == 0 && std::string_view{" \t\r\n"}.contains(byte)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true))
      words.emplace_back();
    const bool escapes =
        byte == '\\' && index + 1 < text.size() &&
        (quote == 0 || (quote == '"' && std::string_view{"$`\"\\"}.contains(text[index + 1])));
    if (escapes)
      words.back() += text[++index];
    else if (quote == 0 && (byte == '\'' || byte == '"'))
      quote = byte;
    else if (quote != 0 && byte == quote)
      quote = 0;
    else
      words.back() += byte;
  }
  if (quote != 0)
    return fail(Code::invalid, "a {} is never closed", quote);
  return words;
}

} // namespace detach::cli
