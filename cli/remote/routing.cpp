#include "cli/remote/routing.hpp"

#include "cli/remote/hosts.hpp"
#include "cli/remote/link.hpp"
#include "cli/remote/login.hpp"

#include <algorithm>

#include <unistd.h>

namespace detach::cli::remote {
namespace {

std::vector<std::string*> names_in(const Command& command, Arguments& arguments) {
  std::vector<std::string*> names;
  // Each of several names has a machine of its own (cli/batch.cpp).
  const bool is_batch = command.usage.contains("FILTERS") && arguments.operands.size() > 1;
  if (command.usage.contains("NAME") && !arguments.operands.empty() && !is_batch)
    names.push_back(&arguments.operands.front());
  // The first name says which machine all are on.
  if (command.usage.ends_with("NAME...") && !names.empty() && names.front()->contains(':'))
    for (auto& operand : std::span{arguments.operands}.subspan(1))
      names.push_back(&operand);
  for (auto& [option, value] : arguments.options)
    if (option == "name" || option == "session")
      names.push_back(&value);
  return names;
}

Words spell_out(const Context& context, const Command& command) {
  Words words;
  if (context.provider)
    words.emplace_back(name_of(*context.provider));
  words.emplace_back(command.name);
  for (const auto& option : command.syntax.options)
    for (const auto& value : context.arguments.values(option.name))
      words.push_back(fmt::format("--{}{}", option.name, option.value.empty() ? "" : '=' + value));
  words.emplace_back("--");
  for (const auto* rest : {&context.arguments.operands, &context.arguments.tail})
    words.insert(words.end(), rest->begin(), rest->end());
  return words;
}

} // namespace

Result<std::optional<std::string>> take_destination(const Command& command, Arguments& arguments,
                                                    const Paths& paths) {
  auto host = arguments.value("host");
  if (host)
    TRY(check_host(*host));
  for (auto* name : names_in(command, arguments)) {
    if (!name->contains(':'))
      continue;
    auto known = TRY(load_hosts(paths));
    known.emplace_back(host.value_or(std::string{this_host}));
    const auto named = take_host(*name, known);
    if (named && host && named != host)
      return fail(Code::invalid, "this is for both {} and {}; name one host", *host, *named);
    host = named ? named : host;
  }
  return host == this_host ? std::nullopt : host;
}

bool is_about_the_machine(const Command& command) {
  constexpr auto verbs = spelled("adopt", "daemon", "diff", "discard", "doctor", "export", "hosts",
                                 "import", "merge", "repair", "restart", "restore", "scan", "setup",
                                 "shell-init", "survey", "uninstall", "watch");
  return std::ranges::count(verbs, command.name) > 0;
}

Result<> run_there(const Context& context, const Command& command) {
  const auto program = TRY(context.link->whereabouts()).program;
  auto line = "exec " + shell_quote(program.native());
  if (context.cwd)
    line += " --cwd " + shell_quote(from_home(*context.cwd));
  for (const auto& word : spell_out(context, command))
    line += ' ' + shell_quote(word);
  if (isatty(STDIN_FILENO) != 1 || isatty(STDOUT_FILENO) != 1) {
    const auto [status, out, err] = TRY(run_logged_in(context.link->ssh(), line, std::nullopt));
    TRY(print(printable_lines(out)));
    best_effort(os::write_all(STDERR_FILENO, printable_lines(err)));
    _exit(status);
  }
  // It may have a question to ask.
  const auto& far = context.link->ssh();
  const auto ssh = far.command(for_login_shell(line), far.config(), true);
  if (chdir(ssh.folder.c_str()) == 0)
    execve(ssh.arguments.front().c_str(), os::c_strings(ssh.arguments).data(),
           os::c_strings(ssh.environment.entries()).data());
  return fail_errno("cannot run ssh");
}

} // namespace detach::cli::remote
