// hosts install: install.sh runs there, on an archive that comes through the user's ssh.
#include "cli/remote/hosts.hpp"
#include "cli/remote/link.hpp"
#include "cli/remote/login.hpp"
#include "cli/remote/parcel.hpp"
#include "cli/remote/verbs.hpp"
#include "core/platform/memory_file.hpp"

namespace detach::cli::remote {
namespace {

constexpr std::string_view unpack_and_install = R"(folder=$(mktemp -d) || exit 1
trap 'rm -rf "$folder"' EXIT
trap 'exit 1' HUP INT PIPE TERM
(cd "$folder" && tar -xof -) && sh "$folder/install.sh" --sent "$folder")";

struct Installed {
  std::string host;
  std::string target;
  std::string version;
  std::string build;
  Path path;
  std::string source;

  static void fields(auto& self, auto&& field) {
    field("host", self.host);
    field("target", self.target);
    field("version", self.version);
    field("build", self.build);
    field("path", self.path);
    field("source", self.source);
  }
};

/// What `script` prints there. It is no login shell's, since those may read standard input.
Result<std::string> output_there(const Ssh& ssh, std::string_view script, const Streams& streams) {
  const auto [status, out, err] = TRY(ssh.run(for_any_shell(marked(script)), streams));
  const auto start = past_mark(out);
  if (!start)
    return fail(Code::refused, "the login on {} runs no commands ({})", ssh.host(),
                last_words(out + err));
  if (status != 0)
    return fail(Code::failed, "{}: {}", ssh.host(),
                script_complaint(err.substr(past_mark(err).value_or(0))));
  return std::string{trim(std::string_view{out}.substr(*start))};
}

Result<std::string> target_of(const Ssh& ssh) {
  const auto script = TRY(os::memory_file(install_script()));
  auto out = TRY(output_there(ssh, "sh -s -- --target", {.input = script.get()}));
  // It becomes part of a path and of a pattern here.
  for (const auto* known : {"linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64"})
    if (out == known)
      return out;
  return fail(Code::failed, "{} does not say what system it is ({})", ssh.host(), last_words(out));
}

/// From "Installed detach VERSION-BUILD as PATH".
Result<> read_receipt(std::string_view said, Installed& installed) {
  constexpr std::string_view opening = "Installed detach ";
  constexpr std::string_view middle = " as ";
  const auto name_end = said.find(middle);
  const auto dash = said.rfind('-', name_end);
  if (!said.starts_with(opening) || name_end == std::string_view::npos ||
      dash == std::string_view::npos)
    return fail(Code::failed, "{} does not confirm the installation ({})", installed.host,
                last_words(said));
  installed.version = said.substr(opening.size(), dash - opening.size());
  installed.build = said.substr(dash + 1, name_end - dash - 1);
  installed.path = said.substr(name_end + middle.size());
  return {};
}

} // namespace

Result<> install_on_host(const Context& context, const std::string& host) {
  TRY(check_host(host));
  if (host == this_host)
    return fail(Code::invalid, "'{}' is this machine; update it with install.sh", host);
  const auto link = context.on(host).link;
  Installed installed{host, TRY(target_of(link->ssh()))};
  const auto parcel =
      TRY(make_parcel(installed.target, context.arguments.value("from"), context.environment));
  installed.source = parcel.source;
  TRY(read_receipt(TRY(output_there(link->ssh(), unpack_and_install,
                                    {.input = parcel.content.get(), .timeout = std::nullopt})),
                   installed));

  const auto found = TRY(within("detach is installed there, but does not answer", link->renew()));
  if (found.program != installed.path)
    remark(fmt::format("{} comes first in the PATH of {}, so --host goes on using that",
                       found.program.native(), host));
  if (context.arguments.has("json"))
    return print_line(json::dump(installed));
  return print_line(printable_lines(fmt::format(
      "Installed detach {0}-{1} on {2} ({3}) as {4}\n"
      "'detach hosts add {2}' shows its sessions here, and 'detach --host {2} restart --all' "
      "updates live ones.",
      installed.version, installed.build, host, installed.target, installed.path.native())));
}

} // namespace detach::cli::remote
