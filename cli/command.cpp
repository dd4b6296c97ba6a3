#include "cli/command.hpp"

#include "cli/remote/hosts.hpp"
#include "cli/remote/link.hpp"
#include "cli/remote/streams.hpp"
#include "cli/views.hpp"
#include "core/platform/system.hpp"

#include <unistd.h>

namespace detach::cli {

Context Context::on(const std::string& host, bool may_prompt) const {
  const auto& paths = client.paths();
  if (host == remote::this_host)
    return {{paths, std::nullopt}, environment, arguments, provider};
  const auto way = std::make_shared<remote::Link>(paths, host, environment, may_prompt);
  Route route{host, [way](bool afresh) { return way->connect(afresh); }};
  return {{paths, std::nullopt, std::move(route)}, environment, arguments, provider, way};
}

Result<Path> Context::folder() const {
  if (link)
    return cwd ? TRY(link->survey(*cwd))->folder : TRY(link->whereabouts()).home;
  return cwd ? (TRY(current_folder()) / *cwd).lexically_normal() : current_folder();
}

std::string Context::home() const {
  if (link)
    return link->whereabouts().value_or(remote::Whereabouts{}).home;
  return environment.get("HOME").value_or("");
}

Result<protocol::Selector> Context::session() const {
  if (const auto name = arguments.operand(0))
    return protocol::Selector{name, provider};
  return protocol::Selector{{}, provider, TRY(folder())};
}

Result<protocol::Listing> Context::inspect() {
  return json::decode<protocol::Listing>(
      TRY(client.call(TRY(session()), protocol::Inspect{}, {.repeatable = true})));
}

Result<std::vector<protocol::Listing>> Context::list() {
  std::vector<protocol::Listing> sessions;
  sessions.reserve(10'000); // Pages that stay untouched cost nothing, and growing does.
  const auto collect = [&](json::View item) {
    return json::decode_into(item, sessions.emplace_back());
  };
  TRY(client.call(protocol::List{provider}, {.repeatable = true, .on_item = collect}));
  return sessions;
}

Result<std::optional<Duration>> Context::timeout(std::optional<Duration> otherwise) const {
  const auto given = arguments.value("timeout");
  if (given == "none")
    return std::nullopt;
  return given ? TRY(within("--timeout", parse_duration(*given))) : otherwise;
}

Result<std::string> Context::text(const Words& words) {
  if (words == Words{"-"})
    return within("standard input", os::read_all(STDIN_FILENO, limits::input_bytes));
  return join(words, " ");
}

bool Context::uses_color() const {
  return isatty(STDOUT_FILENO) == 1 && !environment.get("NO_COLOR") &&
         environment.get("TERM") != "dumb";
}

Result<> Context::print_output(std::string_view text) const {
  return client.may_be_far() ? print(remote::harmless(text, arguments.has("ansi"))) : print(text);
}

ViewStyle style_of(const Context& context) {
  const auto terminal = os::terminal_size(STDOUT_FILENO);
  return {.color = context.uses_color(),
          .columns = terminal ? std::optional{terminal->columns} : std::nullopt,
          .home = context.home(),
          .now = now(),
          .is_terminal = isatty(STDOUT_FILENO) == 1};
}

Result<Path> current_folder() {
  std::error_code error;
  auto folder = std::filesystem::current_path(error);
  if (error == std::errc::no_such_file_or_directory)
    return fail(Code::not_found, "the current folder has been deleted; change to another");
  if (error)
    return fail_with(error, "cannot tell the current folder");
  return folder;
}

Result<> print(std::string_view text) {
  return within("standard output", os::write_all(STDOUT_FILENO, text));
}

void remark(std::string_view text) {
  best_effort(
      os::write_all(STDERR_FILENO, fmt::format("{}: {}\n", os::invoked_name(), printable(text))));
}

Result<> confirm(const Context& context, std::string_view question) {
  if (context.arguments.has("force"))
    return {};
  if (isatty(STDIN_FILENO) != 1)
    return fail(Code::refused, "there is no terminal to confirm on; pass --force");
  best_effort(os::write_all(STDERR_FILENO, printable(question) + " [y/N] "));
  std::array<char, 64> line{};
  const auto count = read(STDIN_FILENO, line.data(), line.size());
  const auto answer = trim({line.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))});
  if (answer == "y" || answer == "Y" || answer == "yes")
    return {};
  return fail(Code::refused, "not confirmed, so nothing was changed");
}

} // namespace detach::cli
