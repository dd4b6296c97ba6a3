#include "core/git/setup_command.hpp"

#include "core/base/toml.hpp"

#include <algorithm>

namespace detach {
namespace {

constexpr auto project_file = ".detach.toml";
/// Short enough to be read before it is approved.
constexpr std::size_t setup_bytes = 4 * limits::kib;

Result<std::optional<SetupCommand>> setup_in_config(const Git& git) {
  constexpr std::string_view file_label = "file:";
  const auto answer = git.run({"config", "-z", "--show-origin", "detach.setup"}).value_or("");
  const auto parts = split(answer, '\0');
  if (parts.empty())
    return std::nullopt;
  SetupCommand command{parts.size() > 1 ? std::string{parts[1]} : "", "git's environment"};
  if (parts[0].starts_with(file_label)) {
    // The config may include a file of the checkout.
    const Path own = TRY(git.line({"rev-parse", "--path-format=absolute", "--git-common-dir"}));
    std::error_code ignored;
    command.source = weakly_canonical(git.folder() / parts[0].substr(file_label.size()), ignored);
    command.is_repositorys =
        is_below(command.source, git.folder()) && !is_below(command.source, own);
  }
  return command;
}

Result<std::string> setup_in_toml(const std::string& text) {
  const auto table = TRY(parse_toml(text));
  for (const auto& entry : table.children)
    if (entry.key != "setup")
      return fail(Code::invalid, "line {}: '{}' is not known; the only key is 'setup'",
                  entry.first_line, entry.key);
  const auto* setup = table.find("setup");
  if (setup != nullptr && !setup->scalar)
    return fail(Code::invalid, "line {}: setup takes one string, as in setup = \"npm ci\"",
                setup->first_line);
  return setup != nullptr ? *setup->scalar : "";
}

Result<SetupCommand> setup_in_project(const Git& git) {
  const auto file = git.folder() / project_file;
  const bool is_bare = git.line({"rev-parse", "--is-bare-repository"}) == "true";
  const auto text =
      is_bare ? git.run({"cat-file", "blob", fmt::format("HEAD:{}", project_file)}).value_or("")
              : TRY(os::read_file_if_present(file));
  auto command = TRY(within(file.native(), setup_in_toml(text)));
  return SetupCommand{std::move(command), file, true};
}

} // namespace

Result<std::optional<SetupCommand>> find_setup_command(const Git& git) {
  auto command = TRY(setup_in_config(git));
  if (!command)
    command = TRY(setup_in_project(git));
  auto& text = command->text;
  text = std::string{trim(text)};
  if (text.empty())
    return std::nullopt;
  // What its user is shown must be all that runs.
  if (text.size() > setup_bytes || printable_lines(text) != text)
    return fail(Code::invalid,
                "the setup command in {} must be printable text of at most {} bytes; move the rest "
                "to a script",
                command->source.native(), setup_bytes);
  return command;
}

} // namespace detach
