#include "cli/install/payload.hpp"

#include "core/base/encoding.hpp"
#include "core/base/version.hpp"
#include "core/platform/process.hpp"
#include "core/store/programs.hpp"

#include <algorithm>

#include <unistd.h>

namespace detach::cli::install {
namespace {

constexpr std::size_t digest_digits = 64;
constexpr std::size_t largest_file = 1024 * limits::mib;
constexpr Duration program_patience = 60s;

bool is_intact(const Path& prefix, const Path& file, const std::string& digest) {
  const auto path = prefix / file;
  const auto content = os::read_file(path, largest_file);
  return content && sha256_hex(*content) == digest &&
         (file.parent_path() != "bin" || access(path.c_str(), X_OK) == 0);
}

} // namespace

Payload Payload::running() {
  return {os::sibling_program("detach").parent_path().parent_path()};
}

std::optional<std::string> Payload::npm_package() const {
  return is_from_npm(prefix) ? std::optional{prefix.parent_path().filename().native()}
                             : std::nullopt;
}

std::optional<std::string> Payload::target() const {
  const auto text = os::read_file(prefix / "share/detach/target");
  return text ? std::optional{std::string{trim(*text)}} : std::nullopt;
}

Result<std::map<Path, std::string>> Payload::files() const {
  const auto text = TRY(os::read_file(manifest()));
  std::map<Path, std::string> digests;
  for (const auto line : split(text, '\n')) {
    const Path file = line.substr(std::min(line.size(), digest_digits + 2));
    // `uninstall` deletes what is listed, so nothing may lead out of the prefix.
    if (line.find("  ") != digest_digits || !file.has_filename() || file.is_absolute() ||
        std::ranges::count(file, Path{".."}) > 0)
      return fail(Code::invalid, "{} is damaged", manifest().native());
    digests.emplace(file, line.substr(0, digest_digits));
  }
  if (!digests.contains("bin/detach"))
    return fail(Code::invalid, "{} is incomplete", manifest().native());
  return digests;
}

Result<std::string> Payload::id() const {
  return sha256_hex(TRY(os::read_file(manifest()))).substr(0, 12);
}

Result<> Payload::check_files() const {
  Words damaged;
  for (const auto& [file, digest] : TRY(files())) {
    // Minimal systems tell dpkg to leave the documentation out.
    const bool is_spared =
        is_packaged() && !os::exists(prefix / file) &&
        (file.native().starts_with("share/man/") || file.native().starts_with("share/doc/"));
    if (!is_spared && !is_intact(prefix, file, digest))
      damaged.push_back(file);
  }
  if (!damaged.empty())
    return fail(Code::failed, "missing or changed: {}", join(damaged, ", "));
  return {};
}

Result<> Payload::check_programs() const {
  for (const auto* name : {"detach", "detachd", "detach-holder"}) {
    const auto printed = TRY(output_of({program(name), "--version"}, Environment::current()));
    if (printed.substr(0, printed.find(':')) != fmt::format("{} {}", name, version))
      return fail(Code::incompatible, "{} is not of release {}: it says '{:.60}'", name, version,
                  printed);
  }
  return {};
}

Result<> Payload::mend_from(const Payload& intact) const {
  const auto take = [&](const Path& file) -> Result<> {
    TRY(os::make_folders((prefix / file).parent_path()));
    return os::move_file(intact.prefix / file, prefix / file);
  };
  for (const auto& [file, digest] : TRY(intact.files()))
    if (!is_intact(prefix, file, digest))
      TRY(take(file));
  return take(manifest().lexically_relative(prefix));
}

Result<std::string> output_of(Words command, const Environment& environment) {
  const auto name = command.front();
  command.front() = TRY(os::find_program(name, environment, "/"));
  const auto ran = TRY(os::run({command, environment}, "", program_patience));
  if (ran.status != 0)
    return fail(Code::failed, "{} ended with status {}{}{:.300}", name, ran.status,
                ran.complaint().empty() ? "" : ": ", printable(ran.complaint()));
  return std::string{trim(ran.output)};
}

} // namespace detach::cli::install
