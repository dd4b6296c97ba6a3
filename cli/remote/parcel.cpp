#include "cli/remote/parcel.hpp"

#include "cli/command.hpp"
#include "cli/install/rootless.hpp"
#include "cli/remote/ssh.hpp"
#include "core/base/encoding.hpp"
#include "core/base/version.hpp"

#include <cstdlib>

#include <fcntl.h>

namespace detach::cli::remote {
namespace {

using install::Payload;
using install::Rootless;

constexpr std::size_t largest_archive = 1024 * limits::mib;

/// A private folder that goes when this does.
class ParcelFolder {
public:
  explicit ParcelFolder(Path made) : path(std::move(made)) {}
  ParcelFolder(const ParcelFolder&) = delete;
  ParcelFolder& operator=(const ParcelFolder&) = delete;
  ~ParcelFolder() { best_effort(os::remove_tree(path)); }

  const Path path;
};

/// In the foreground, so that Ctrl-C ends a download too.
Result<> run_tool(Words words, Environment environment) {
  words.front() = TRY(os::find_program(words.front(), environment, "/"));
  // macOS's tar would add a file for each file's attributes.
  environment.set("COPYFILE_DISABLE", "1");
  const auto ran = TRY(
      run_in_foreground({words, environment, TRY(current_folder())}, {.timeout = std::nullopt}));
  if (ran.status != 0)
    return fail(Code::failed, "{}", script_complaint(ran.err));
  return {};
}

std::optional<Payload> own_payload_for(const std::string& target) {
  const auto running = Payload::running();
  // The npm package has a folder for each target.
  const Payload own{running.npm_package() ? running.prefix.parent_path() / target : running.prefix};
  return own.target() == target ? std::optional{own} : std::nullopt;
}

/// Only the files of the manifest, so that the host gets what the archive had.
Result<> repack(const Payload& payload, const std::string& target, const Path& folder,
                const Environment& environment) {
  TRY(within("this installation is damaged (see 'detach doctor')", payload.check_files()));
  const Path name = fmt::format("detach-{}-{}", version, target);
  const auto archive = name.native() + ".tar.gz";
  Words tar{"tar", "-czf", folder / archive,
            "-C",  folder, name / payload.manifest().lexically_relative(payload.prefix)};
  for (const auto& [file, digest] : TRY(payload.files()))
    tar.push_back(name / file);
  TRY(os::replace_link(folder / name, payload.prefix));
  TRY(run_tool(tar, environment));
  TRY(os::remove_tree(folder / name));
  const auto digest = sha256_hex(TRY(os::read_file(folder / archive, largest_archive)));
  return os::replace_file(folder / "SHA256SUMS", fmt::format("{}  {}\n", digest, archive),
                          os::Durability::until_reboot);
}

/// An address may hold a password.
std::string without_login(std::string source) {
  const auto scheme = source.find("://");
  if (scheme == std::string::npos)
    return source;
  const auto host = scheme + 3;
  const auto at = source.rfind('@', source.find('/', host));
  return at != std::string::npos && at >= host ? source.erase(host, at + 1 - host) : source;
}

/// Puts the archive and SHA256SUMS into `folder`, and says where they came from.
Result<std::string> obtain(const std::string& target, std::optional<std::string> from,
                           const Path& folder, const Environment& environment) {
  if (const auto own = own_payload_for(target); own && !from) {
    TRY(repack(*own, target, folder, environment));
    return own->prefix.native();
  }
  if (const auto rootless = Rootless::around(Payload::running()); rootless && !from)
    from = rootless->origin();
  if (!from)
    return fail(Code::not_found,
                "this installation has no archive for {}; name a release with --from URL|FOLDER",
                target);
  TRY(run_tool({"sh", folder / "install.sh", "--fetch", target, folder, *from}, environment));
  return without_login(*from);
}

} // namespace

std::string_view install_script() {
  return
#include "packaging/install.sh.inc"
      ;
}

std::string script_complaint(std::string_view errors) {
  Words lines;
  for (auto line : split(last_lines(trim(errors), 2), '\n')) {
    for (const std::string_view speaker : {"install.sh: ", "detach: "})
      if (line.starts_with(speaker))
        line.remove_prefix(speaker.size());
    lines.emplace_back(cut_to_bytes(trim(line), 500));
  }
  return join(lines, "; ");
}

Result<Parcel> make_parcel(const std::string& target, const std::optional<std::string>& from,
                           const Environment& environment) {
  auto name = (TRY(current_folder()) / environment.get("TMPDIR").value_or("/tmp") / "detach.XXXXXX")
                  .native();
  if (mkdtemp(name.data()) == nullptr)
    return fail_errno("cannot create {}", name);
  const ParcelFolder scratch{name};
  const auto folder = scratch.path / "parcel";
  const auto file = scratch.path / "parcel.tar";
  TRY(os::make_folders(folder));
  TRY(os::replace_file(folder / "install.sh", install_script(), os::Durability::until_reboot));
  auto source = TRY(obtain(target, from, folder, environment));
  TRY(run_tool({"tar", "-cf", file, "-C", folder, "."}, environment));
  return Parcel{TRY(os::open_file(file, O_RDONLY)), std::move(source)};
}

} // namespace detach::cli::remote
