#include "cli/install/rootless.hpp"

#include "cli/command.hpp"
#include "core/base/version.hpp"
#include "core/store/programs.hpp"

#include <algorithm>

namespace detach::cli::install {
namespace {

namespace fs = std::filesystem;

Path spare_of(const Path& folder) {
  return folder.native() + ".tar";
}

Path target_of(const Path& link) {
  std::error_code ignored;
  return fs::read_symlink(link, ignored);
}

/// As the umask has it, since a prefix may be for all of a machine's users.
Result<> make_shared_folders(const Path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  return error ? Result<>{fail_with(error, "cannot create {}", folder.native())} : Result<>{};
}

/// Whether `link` led to an installation's `file` before its prefix was moved.
bool is_left_behind(const Path& link, const Path& file) {
  std::error_code ignored;
  return target_of(link).native().ends_with(("/lib/detach/current" / file).native()) &&
         !fs::exists(link, ignored);
}

/// The files that the shells and man must find in the prefix itself.
std::vector<Path> linked_files(const Payload& payload) {
  std::vector<Path> linked;
  for (const auto& [file, digest] : payload.files().value_or(std::map<Path, std::string>{}))
    if (file == "bin/detach" ||
        std::ranges::any_of(spelled("share/man/", "share/bash-", "share/zsh/", "share/fish/"),
                            [&](auto folder) { return file.native().starts_with(folder); }))
      linked.push_back(file);
  return linked;
}

} // namespace

std::optional<Rootless> Rootless::around(const Payload& payload) {
  const Rootless candidate{(payload.prefix / "../../../..").lexically_normal()};
  return payload.prefix.parent_path() == candidate.versions() ? std::optional{candidate}
                                                              : std::nullopt;
}

Result<> Rootless::take_in(const Payload& staged) const {
  TRY(within("the new version is damaged", staged.check_files()));
  TRY(within("the new version does not run", staged.check_programs()));
  // A running program knows only its physical path, and finds the prefix from that.
  if (std::error_code ignored; fs::canonical(root(), ignored) != root())
    return fail(Code::refused, "a link leads to {}; choose another --prefix", root().native());
  const auto new_links = TRY(missing_links(staged));
  const auto one_at_a_time = TRY(lock());
  const auto name = fmt::format("{}-{}", version, TRY(staged.id()));
  const Payload installed{versions() / name};
  const auto previous = root() / target_of(current());
  auto obsolete_links = linked_files({current()});
  for (const auto& file : linked_files(staged))
    std::erase(obsolete_links, file);

  const bool is_new = !os::exists(installed.prefix);
  const auto unfinished = root() / "spare.tmp";
  const auto switched = [&]() -> Result<> {
    TRY(make_shared_folders(versions()));
    TRY(output_of({"tar", "-cf", unfinished, "-C", staged.prefix, "."}, Environment::current()));
    TRY(os::sync_file_system(root()));
    TRY(os::move_file(unfinished, spare_of(installed.prefix)));
    TRY(is_new ? os::move_file(staged.prefix, installed.prefix) : installed.mend_from(staged));
    TRY(link(new_links));
    return os::replace_link(current(), Path{"versions"} / name);
  }();
  if (!switched) {
    unlink(new_links);
    best_effort(os::remove_tree(unfinished));
    if (is_new)
      for (const auto& part : {installed.prefix, spare_of(installed.prefix)})
        best_effort(os::remove_tree(part));
    return switched;
  }
  unlink(obsolete_links);
  // A command may just be starting from the previous one.
  prune({installed.prefix, previous});
  return print_line(printable(fmt::format("Installed detach {} as {}", name, command().native())));
}

std::optional<std::string> Rootless::origin() const {
  const auto text = os::read_file(root() / "origin").value_or("");
  return text.size() > 1 ? std::optional{text.substr(0, text.size() - 1)} : std::nullopt;
}

Result<> Rootless::check(const Payload& installed) {
  if (!installed.prefix.native().ends_with(TRY(installed.id())))
    return fail(Code::failed, "{} has been changed", installed.manifest().native());
  return installed.check_files();
}

Result<> Rootless::mend(const Payload& installed) const {
  const auto one_at_a_time = TRY(lock());
  const auto spare = spare_of(installed.prefix);
  const auto scratch = root() / "repair.tmp";
  const Payload unpacked{scratch / installed.prefix.filename()};
  auto outcome = [&]() -> Result<> {
    TRY(os::remove_tree(scratch));
    TRY(os::make_folders(unpacked.prefix));
    TRY(output_of({"tar", "-xpf", spare, "-C", unpacked.prefix}, Environment::current()));
    TRY(check(unpacked));
    return installed.mend_from(unpacked);
  }();
  best_effort(os::remove_tree(scratch));
  if (!outcome)
    outcome.error().message +=
        installed.target() ? "; run install.sh again" : "; run scripts/install again";
  return within(spare.native(), outcome);
}

Result<> Rootless::check_links() const {
  if (!os::is_folder(current()))
    return fail(Code::not_found, "{} leads nowhere", current().native());
  if (const auto missing = TRY(missing_links({current()})); !missing.empty())
    return fail(Code::not_found, "{} is missing", (prefix_ / missing.front()).native());
  return {};
}

Result<> Rootless::make_links() const {
  if (!os::is_folder(current()))
    TRY(os::replace_link(current(), "versions" / Payload::running().prefix.filename()));
  return link(TRY(missing_links({current()})));
}

Result<> Rootless::remove() const {
  const auto one_at_a_time = TRY(lock());
  for (const auto& folder : os::list_folder(versions()))
    unlink(linked_files({folder}));
  unlink({"bin/detach"});
  return os::remove_tree(root());
}

Result<os::Fd> Rootless::lock() const {
  return within("another installation is under way", os::try_lock(root() / "lock"));
}

bool Rootless::is_own_link(const Path& file) const {
  return target_of(prefix_ / file) == current() / file;
}

Result<std::vector<Path>> Rootless::missing_links(const Payload& payload) const {
  std::vector<Path> missing;
  for (const auto& file : linked_files(payload)) {
    if (!os::exists(prefix_ / file) || (!is_own_link(file) && is_left_behind(prefix_ / file, file)))
      missing.push_back(file);
    else if (!is_own_link(file))
      return fail(Code::refused, "{} is not from this installation; move it away",
                  (prefix_ / file).native());
  }
  return missing;
}

Result<> Rootless::link(const std::vector<Path>& files) const {
  for (const auto& file : files) {
    TRY(make_shared_folders((prefix_ / file).parent_path()));
    TRY(os::replace_link(prefix_ / file, current() / file));
  }
  return {};
}

void Rootless::unlink(const std::vector<Path>& files) const {
  for (const auto& file : files)
    if (is_own_link(file))
      best_effort(os::remove_tree(prefix_ / file));
}

void Rootless::prune(const std::vector<Path>& kept) const {
  // A holder starts its sibling after a crash.
  auto needed = prefixes_in_use();
  needed.insert(kept.begin(), kept.end());
  for (const auto& folder : os::list_folder(versions()))
    if (os::is_folder(folder) && !needed.contains(folder))
      for (const auto& part : {folder, spare_of(folder)})
        best_effort(os::remove_tree(part));
}

Path lasting_command() {
  const auto payload = Payload::running();
  if (const auto rootless = Rootless::around(payload))
    return rootless->command();
  // A global package is PREFIX/lib/node_modules/NAME, and npm links its command into PREFIX/bin.
  const auto package = payload.prefix.parent_path();
  const auto linked = (package / "../../../bin/detach").lexically_normal();
  std::error_code ignored;
  return payload.npm_package() && equivalent(linked, package / "bin/detach", ignored)
             ? linked
             : own_command();
}

} // namespace detach::cli::install
