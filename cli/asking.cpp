#include "cli/asking.hpp"

#include <unistd.h>

namespace detach::cli {

Result<Context> local_context() {
  auto environment = Environment::current();
  Client client{TRY(Paths::from(environment)), environment.get("DETACH_SOCKET")};
  return Context{std::move(client), std::move(environment)};
}

std::optional<std::string> read_answer() {
  std::string line;
  // Byte by byte, to leave the next answer for the next question.
  for (char byte = 0; read(STDIN_FILENO, &byte, 1) == 1; line += byte)
    if (byte == '\n')
      return std::string{trim(line)};
  return std::nullopt;
}

} // namespace detach::cli
