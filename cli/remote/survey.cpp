#include "cli/remote/survey.hpp"

#include "cli/install/rootless.hpp"
#include "cli/remote/login.hpp"
#include "cli/remote/verbs.hpp"
#include "core/base/version.hpp"
#include "core/protocol/daemon_socket.hpp"

namespace detach::cli::remote {
namespace {

constexpr std::string_view missing = "missing";

std::string script_for(const std::string& folder) {
  return fmt::format(R"(program=$(PATH="$PATH:$HOME/.local/bin:$HOME/bin"; command -v detach) &&
  exec "$program" survey -- {}
echo {})",
                     shell_quote(from_home(folder)), missing);
}

Result<Survey> read_answer(const std::string& host, std::string_view answer,
                           std::string_view complaints) {
  if (answer.starts_with(missing))
    return fail(Code::failed, "detach is not installed on {0}; run 'detach hosts install {0}'",
                host);
  const auto lines = split(answer, '\n');
  json::Parser parser;
  if (lines.size() >= 2 && protocol::parse_hello(lines[0])) {
    const auto outcome = parser.parse(lines[1]).value_or(json::View{});
    if (const auto error = json::decode<Error>(outcome["error"]))
      return fail(Code::failed, "{}: {}", host, error->message);
    if (auto survey = json::decode<Survey>(outcome["ok"]))
      return survey;
  }
  return fail(Code::incompatible,
              "detach on {0} is of an incompatible version ({1}); run 'detach hosts install {0}'",
              host, last_words(answer.empty() ? complaints : lines.front()));
}

Result<Survey> survey_this_machine(Context& context) {
  std::error_code error;
  const auto asked = context.arguments.operand(0).value_or(".");
  const auto folder = std::filesystem::canonical(asked, error);
  if (error || !os::is_folder(folder))
    return fail(Code::not_found, "there is no folder {}; name one of that machine's", asked);
  replace_restricted_daemon(context.client.paths());
  TRY(context.client.call(protocol::List{}, {.repeatable = true}));
  return Survey{{install::lasting_command(), context.client.socket(), context.home(),
                 context.environment.get("SSH_AUTH_SOCK")},
                folder,
                {context.environment.entries(), os::current_inheritance()}};
}

} // namespace

Result<Survey> take_survey(const Ssh& ssh, const std::string& folder) {
  const auto finished = TRY(run_logged_in(ssh, script_for(folder), Streams{}.timeout));
  return read_answer(ssh.host(), finished.out, finished.err);
}

Result<> survey(Context& context) {
  const auto found = survey_this_machine(context);
  TRY(print_line(json::dump(protocol::Hello{.version = std::string{version}})));
  return print_line(found ? protocol::ok_line(*found) : protocol::error_line(found.error()));
}

} // namespace detach::cli::remote
