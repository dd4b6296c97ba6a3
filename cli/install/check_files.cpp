#include "cli/install/changes.hpp"
#include "cli/install/checks.hpp"
#include "cli/install/rootless.hpp"
#include "cli/install/system.hpp"
#include "core/base/version.hpp"
#include "core/platform/socket.hpp"
#include "core/session/wording.hpp"
#include "core/store/programs.hpp"
#include "providers/catalog.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace detach::cli::install {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t too_little_space = 16 * limits::mib;
constexpr std::uintmax_t little_space = 1024 * limits::mib;

std::string first_of(const std::vector<Path>& paths) {
  return paths.size() == 1 ? paths[0].native()
                           : fmt::format("{} and {} more", paths[0].native(), paths.size() - 1);
}

std::string reinstall(const Payload& payload) {
  if (payload.is_build_folder())
    return "build it again";
  if (payload.npm_package())
    return "install the package again, with 'npm install -g ./FILE.tgz'";
  return payload.is_packaged() ? "install the package again, with 'sudo dpkg -i FILE.deb'"
                               : "install it again";
}

Check integrity(const Payload& payload) {
  const Check check{"integrity", "Files", true, payload.prefix};
  if (payload.is_build_folder())
    return check.is(Verdict::unknown, "a build folder, which has no digests");
  const auto rootless = Rootless::around(payload);
  const auto intact = rootless ? Rootless::check(payload) : payload.check_files();
  if (intact)
    return check.passes("all match their digests");
  if (rootless)
    return check.needs_repair(intact.error().message, [=] { return rootless->mend(payload); });
  return check.fails(intact.error().message, reinstall(payload));
}

/// What supervisors and holders run in an npm installation.
Check copies(const Paths& paths) {
  const Check check{"copies", "Copies", false, program_copies(paths)};
  if (const auto damaged = damaged_copies(paths); !damaged.empty())
    return check.needs_repair("changed: " + first_of(damaged), [=]() -> Result<> {
      for (const auto& copy : damaged)
        TRY(os::remove_tree(copy));
      TRY(copy_programs(paths));
      return {};
    });
  if (const auto copied = copy_programs(paths); !copied)
    return check.fails(
        copied.error().message,
        "until that is mended, run 'detach restart --all' right after npm updates detach");
  return check.passes("sessions run from outside npm's folder");
}

Check programs(const Payload& payload) {
  const Check check{"cli", "Programs", true, payload.program("detach")};
  if (const auto running = payload.check_programs(); !running)
    return check.fails(running.error().message,
                       Rootless::around(payload) ? "run 'detach repair'" : reinstall(payload));
  return check.passes(fmt::format("detach, detachd and detach-holder are {}", version));
}

Check command_in_path(const Payload& payload, const Environment& environment) {
  const auto own = lasting_command();
  const Check check{"cli_path", "PATH", false, own};
  if (const auto rootless = Rootless::around(payload))
    if (const auto linked = rootless->check_links(); !linked)
      return check.needs_repair(linked.error().message, [=] { return rootless->make_links(); });
  const auto found = os::find_program("detach", environment, "/");
  if (std::error_code ignored; found && equivalent(*found, own, ignored))
    return check.passes(found->native());
  return check.fails(found ? fmt::format("{} comes first", found->native())
                           : "detach is not in PATH",
                     fmt::format("put {} first in PATH", own.parent_path().native()));
}

Check units(const Context& context) {
  const Check check{"units", "User units", false, Ledger::file(context.client.paths())};
  const auto ledger = Ledger::load(context.client.paths());
  if (!ledger)
    return check.fails(ledger.error().message, "then run 'detach setup'");
  Words intact;
  std::vector<Change> damaged;
  std::vector<Path> files;
  for (const auto& change : ledger->changes) {
    if (change.kind != Change::Kind::unit)
      continue;
    if (change.is_in_place()) {
      intact.push_back(change.path.filename());
    } else {
      damaged.push_back(change);
      files.push_back(change.path);
    }
  }
  if (damaged.empty())
    return check.passes(intact.empty() ? "none; 'detach setup' offers them" : join(intact, ", "));
  return check.needs_repair("missing or changed: " + first_of(files),
                            [damaged, environment = context.environment]() -> Result<> {
                              for (const auto& unit : damaged)
                                TRY(unit.make(environment));
                              reload_units(environment);
                              return {};
                            });
}

/// Deeper down are copies of the agents' files, which keep their own modes.
std::vector<Path> private_paths(const Paths& paths) {
  std::vector<Path> all{paths.state_root / "", paths.run().parent_path()};
  const auto add_with_entries = [&](const Path& folder) {
    const auto entries = os::list_folder(folder);
    all.push_back(folder);
    all.insert(all.end(), entries.begin(), entries.end());
  };
  add_with_entries(paths.run());
  for (const auto& provider : known_providers()) {
    all.insert(all.end(), {paths.sessions(provider).parent_path(), paths.sessions(provider)});
    for (const auto& session : os::list_folder(paths.sessions(provider)))
      add_with_entries(session);
  }
  return all;
}

Check permissions(const Paths& paths) {
  const Check check{"permissions", "Permissions", true, paths.state_root};
  std::vector<Path> wrong;
  for (const auto& path : private_paths(paths)) {
    struct stat status{};
    // tmux sets the mode of its own socket.
    if (lstat(path.c_str(), &status) != 0 || S_ISLNK(status.st_mode) ||
        path.native().starts_with(paths.tmux_socket().native()))
      continue;
    if (status.st_uid != geteuid())
      return check.fails(fmt::format("{} belongs to another user", path.native()),
                         "give it back with chown, or set DETACH_STATE_ROOT");
    if ((status.st_mode & 0777U) != (S_ISDIR(status.st_mode) ? 0700U : 0600U))
      wrong.push_back(path);
  }
  if (wrong.empty())
    return check.passes("the state is yours alone");
  return check.needs_repair("wrong mode: " + first_of(wrong), [wrong]() -> Result<> {
    for (const auto& path : wrong)
      if (chmod(path.c_str(), os::is_folder(path) ? 0700 : 0600) != 0)
        return fail_errno("cannot change the mode of {}", path.native());
    return {};
  });
}

bool is_stale(const Path& socket) {
  const auto connection = os::connect_to(socket);
  return !connection && connection.error().code == Code::not_found;
}

Check sockets(const Paths& paths) {
  const Check check{"socket", "Sockets", false, paths.daemon_socket()};
  std::vector<Path> stale;
  for (const auto& file : os::list_folder(paths.run()))
    if ((file.extension() == ".holder" || file.extension() == ".keeper") && is_stale(file))
      stale.push_back(file);
  // A stopped supervisor leaves its socket, and the next replaces it. Anything else is in the way.
  if (std::error_code ignored;
      os::exists(paths.daemon_socket()) && !fs::is_socket(paths.daemon_socket(), ignored))
    stale.push_back(paths.daemon_socket());
  if (stale.empty())
    return check.passes("none is stale");
  return check.needs_repair("nothing listens at " + first_of(stale), [stale]() -> Result<> {
    for (const auto& socket : stale)
      if (is_stale(socket))
        TRY(os::remove_tree(socket));
    return {};
  });
}

Check disk(const Paths& paths) {
  const Check check{"disk", "Disk space", true, paths.state_root};
  auto folder = paths.state_root;
  while (!os::exists(folder) && folder.has_relative_path())
    folder = folder.parent_path();
  std::error_code error;
  const auto free = fs::space(folder, error).available;
  if (error)
    return check.is(Verdict::unknown, error.message());
  const auto finding = human_size(static_cast<std::int64_t>(free)) + " free";
  if (free >= little_space)
    return check.passes(finding);
  return check.is(free < too_little_space ? Verdict::error : Verdict::warning, finding,
                  "checkpoints need room; see 'detach storage' and 'detach cleanup'");
}

} // namespace

Checks check_files(const Context& context) {
  const auto payload = Payload::running();
  const auto& paths = context.client.paths();
  Checks checks{
      integrity(payload), programs(payload),  command_in_path(payload, context.environment),
      units(context),     permissions(paths), sockets(paths),
      disk(paths)};
  if (payload.npm_package())
    checks.push_back(copies(paths));
  return checks;
}

} // namespace detach::cli::install
